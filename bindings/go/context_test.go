package hashjit_test

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	"hashjit"
)

const endless = 1e13

func TestAContextStopsALongCall(t *testing.T) {
	plain, start := compile(t, "sha256"), random(32)
	value, forever := join(start), []uint64{endless}
	goOn := &hashjit.ProofOptions{Progress: func(_, _ uint64) error { return nil }}
	second := func(_ any, err error) error { return err }
	for name, call := range map[string]func(h *hashjit.Hash) error{
		"chain":         func(h *hashjit.Hash) error { return h.Chain(value, forever) },
		"pbkdf2":        func(h *hashjit.Hash) error { return second(h.PBKDF2(start, start, endless, 32)) },
		"proof":         func(h *hashjit.Hash) error { return second(h.Prove(start, endless, 1, nil)) },
		"watched proof": func(h *hashjit.Hash) error { return second(h.Prove(start, endless, 1, goOn)) },
		"search": func(h *hashjit.Hash) error {
			layout, err := h.Layout("counter=dec")
			if err == nil {
				_, _, err = layout.Search(zeroBytes(32), 0, endless)
			}
			return err
		},
		"layout": func(h *hashjit.Hash) error {
			layout, err := h.Layout("digest,digest")
			if err != nil {
				return err
			}
			runtime.GC() // Only the layout holds the hash now.
			return layout.Chain(hashjit.Jobs{}, value, forever)
		},
	} {
		ctx, cancel := context.WithTimeout(context.Background(), 50*time.Millisecond)
		if err := call(ok(plain.WithContext(ctx))); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: %v", name, err)
		}
		cancel()
		equal(t, value, start)
	}
}

func TestADoneContextRefusesAllButStreams(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	h, long := ok(compile(t, "sha256").WithContext(ctx)), bytes.Repeat([]byte("a"), 8<<20)
	tree := ok(h.MerkleTree(hashjit.TreeSSZ, random(64), nil, nil))
	equal(t, ok(h.Digest(long)), sha(long))
	cancel()
	if _, err := h.DigestMany([][]byte{nil}); !errors.Is(err, context.Canceled) {
		t.Errorf("a batch: %v", err)
	}
	if err := tree.Update(0, random(32)); !errors.Is(err, context.Canceled) {
		t.Errorf("a tree: %v", err)
	}
	stream := h.Stream()
	stream.Write(long)
	equal(t, stream.Sum(nil), sha(long))
	equal(t, ok(ok(h.WithContext(context.Background())).Digest(long)), sha(long))
}
