package hashjit_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"testing"
	"testing/iotest"
	"time"

	"hashjit"
)

func TestProofsFromAnySource(t *testing.T) {
	h, start := compile(t, "sha256"), random(32)
	proof := ok(h.Prove(start, 1000, 4, nil))
	seeker := bytes.NewReader(join([]byte("skipped"), proof))
	seeker.Seek(7, io.SeekStart)
	pipe, sender, err := os.Pipe() // It has a Seek, which fails.
	check(t, err)
	defer pipe.Close()
	check(t, h.ProveTo(sender, start, 1000, 4, nil))
	sender.Close()
	for _, result := range []hashjit.ProofResult{
		ok(h.Verify(proof, nil)),
		ok(h.VerifyFrom(seeker, nil)),
		ok(h.VerifyFrom(pipe, nil)),
		ok(h.VerifyFrom(iotest.DataErrReader(iotest.OneByteReader(bytes.NewReader(proof))), nil)),
	} {
		equal(t, join(result.Start, result.End), join(start, chained(start, 1000)))
		if result.Iterations != 1000 || result.Segments != 4 || !result.Finished || result.Spec != h.Spec() {
			t.Errorf("%+v", result)
		}
	}
	claim := ok(h.ScanProof(bytes.NewReader(proof)))
	equal(t, join(claim.Start, claim.End), join(start, chained(start, 1000)))
	if claim.Iterations != 1000 || claim.Segments != 4 || !claim.Finished || string(proof[claim.ResumeAt:]) != "end\n" {
		t.Errorf("%+v", claim)
	}
}

func TestAWrongProofIsAnErrorThatNamesItsSegment(t *testing.T) {
	h, start := compile(t, "sha256"), random(32)
	checkpoint := []byte(hex.EncodeToString(chained(start, 500)))
	proof := bytes.Replace(ok(h.Prove(start, 1000, 4, nil)), checkpoint, bytes.Repeat([]byte("0"), 64), 1)
	result, err := h.Verify(proof, nil)
	if !errors.Is(err, hashjit.ErrCheckFailed) || result.BadSegment != 2 || result.BadLine == 0 || result.Iterations != 250 {
		t.Errorf("%+v, %v", result, err)
	}
	if _, err := h.Verify(proof, &hashjit.ProofOptions{MaxIterations: 999}); err == nil || errors.Is(err, hashjit.ErrCheckFailed) {
		t.Errorf("a proof over the limit gave %v", err)
	}
}

func TestSegmentsWithMixins(t *testing.T) {
	h, start := compile(t, "sha256"), random(32)
	var segments []hashjit.ProofSegment
	value := start
	for _, mixin := range [][]byte{sha(), nil, sha(start)} {
		value = sha(chained(value, 9), mixin)
		segments = append(segments, hashjit.ProofSegment{Iterations: 10, Checkpoint: value, Mixin: mixin})
	}
	equal(t, ok(h.VerifySegments(start, segments, nil)).End, value)
	segments[2].Mixin = nil
	if result, err := h.VerifySegments(start, segments, nil); !errors.Is(err, hashjit.ErrCheckFailed) || result.BadSegment != 3 {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestACancelledProofGoesOn(t *testing.T) {
	h, start, stop := compile(t, "sha256"), random(32), errors.New("stop")
	text, err := h.Prove(start, 1e12, 1, &hashjit.ProofOptions{KeepWork: true, Progress: func(done, total uint64) error {
		if done == 0 || total != 1e12 {
			return nil
		}
		return stop
	}})
	if err != stop {
		t.Fatal(err)
	}
	part := ok(h.Verify(text, &hashjit.ProofOptions{Partial: true}))
	rest := ok(h.Prove(part.End, 0, 1, &hashjit.ProofOptions{Resume: true, Duration: time.Millisecond}))
	if whole := ok(h.Verify(join(text[:part.ResumeAt], rest), nil)); part.Finished || whole.Iterations <= part.Iterations {
		t.Errorf("%+v, then %+v", part, whole)
	}
}

// failsOnce gives nothing, then its text with its error, and from then on only the end.
type failsOnce struct {
	text  []byte
	err   error
	reads int
}

func (f *failsOnce) Read(room []byte) (int, error) {
	switch f.reads++; f.reads {
	case 1:
		return 0, nil
	case 2:
		return copy(room, f.text), f.err
	}
	return 0, io.EOF
}

func TestCallbacksFailAsThemselves(t *testing.T) {
	h, broken := compile(t, "sha256"), errors.New("broken")
	if _, err := h.VerifyFrom(&failsOnce{text: ok(h.Prove(random(32), 10, 1, nil)), err: broken}, nil); err != broken {
		t.Errorf("an error that came with bytes gave %v", err)
	}
	if _, err := h.VerifyFrom(iotest.ErrReader(broken), nil); err != broken {
		t.Error(err)
	}
	reader, writer := io.Pipe()
	reader.CloseWithError(broken)
	if err := h.ProveTo(writer, random(32), 10, 1, nil); err != broken {
		t.Error(err)
	}
	defer func() {
		if panicked := recover(); panicked != broken {
			t.Error(panicked)
		}
	}()
	h.Prove(random(32), 1e6, 1, &hashjit.ProofOptions{Progress: func(_, _ uint64) error { panic(broken) }})
}
