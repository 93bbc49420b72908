package hashjit_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"runtime"
	"testing"

	"hashjit"
)

// counting returns bytes that go up by one.
func counting(from byte, size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = from + byte(i)
	}
	return data
}

// The answers are from NIST's samples for KMAC, and from the authors of the others.
var boundHashes = []struct {
	spec      string
	arguments hashjit.Arguments
	message   []byte
	digest    string
}{
	{"siphash", hashjit.Arguments{"key": counting(0, 16)}, counting(0, 15), "e545be4961ca29a1"},
	{"kmac128", hashjit.Arguments{"key": counting(0x40, 32), "custom": []byte("My Tagged Application")}, counting(0, 4),
		"3b1fba963cd8b0b59e8c1a6d71888b7143651af8ba0a7070c0979e2811324aa5"},
	{"kmac256", hashjit.Arguments{"key": counting(0x40, 32), "custom": []byte("My Tagged Application")}, counting(0, 4),
		"20c570c31346f703c9ac36c61c03cb64c3970d0cfc787e9b79599d273a68d2f7" +
			"f69d4cc3de9d104a351689f27cf6f5951f0103f33f4f24871024d9c27773a8dd"},
	{"blake2s", hashjit.Arguments{"key": counting(0, 32), "salt": nil}, nil,
		"48a8997da407876b3d79c0d92325ad3b89cbb754d86ab71aee047ad345fd2c49"},
	{"blake3", hashjit.Arguments{"key": []byte("whats the Elvish word for friend")}, nil,
		"92b2b75604ed3c761f9d6f62392c8a9227ad0ea3f09573e783f1498a4ed60d26"},
	{"sha256", hashjit.Arguments{"hmac_key": random(100)}, random(9), hex.EncodeToString(standardHMAC(random(100), random(9)))},
}

func TestBoundHashesGiveThePublishedAnswers(t *testing.T) {
	for _, each := range boundHashes {
		h, wanted := ok(compile(t, each.spec).Bind(each.arguments)), ok(hex.DecodeString(each.digest))
		runtime.GC() // The bound hash outlives the one that it came from.
		equal(t, ok(h.Digest(each.message)), wanted)
		equal(t, ok(h.DigestMany([][]byte{random(300), each.message}))[1], wanted)
		equal(t, ok(ok(h.WithContext(context.Background())).Digest(each.message)), wanted)
	}
}

func TestABoundHashKeepsItsKeyInStreamsAndWriters(t *testing.T) {
	data := random(200_000)
	for _, each := range boundHashes {
		plain := compile(t, each.spec)
		h := ok(ok(plain.WithContext(context.Background())).Bind(each.arguments))
		reference := ok(plain.Bind(each.arguments))
		stream, writer := h.Stream(), hashjit.NewGroup(h).Writer()
		for _, size := range []int{0, 10, 193, 3000, len(data), 1} {
			message := data[:size]
			for _, piece := range [][]byte{message[:size/3], message[size/3:]} {
				stream.Write(piece)
				writer.Write(piece)
			}
			equal(t, stream.Sum(nil), ok(reference.Digest(message)))
			equal(t, writer.Sum(nil), ok(reference.Digest(message)))
			stream.Reset()
			writer.Reset()
		}
	}
}

func TestABoundStreamNeitherGivesNorTakesAState(t *testing.T) {
	plain := compile(t, "blake2s")
	h, saved := ok(plain.Bind(hashjit.Arguments{"key": random(32)})), ok(newStream(plain).MarshalBinary())
	stream := newStream(h)
	stream.Write(random(64))
	if _, err := stream.Midstate(); err == nil {
		t.Error("the stream gave its midstate")
	}
	if _, err := stream.MarshalBinary(); err == nil {
		t.Error("the stream saved its state")
	}
	if stream.UnmarshalBinary(saved) == nil {
		t.Error("the stream took a state that has no key")
	}
	equal(t, stream.Sum(nil), ok(h.Digest(random(64))))
}

func TestBindingKeepsTheContextAndTheCallersBytes(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	key := random(32)
	h := ok(ok(compile(t, "sha256").WithContext(ctx)).Bind(hashjit.Arguments{"hmac_key": key}))
	equal(t, key, random(32))
	key[0]++
	equal(t, ok(h.Digest(nil)), standardHMAC(random(32), nil))
	cancel()
	if _, err := h.Digest(nil); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	equal(t, ok(ok(compile(t, "sha256").Bind(nil)).Digest(nil)), sha())
}

// A new key and its first message, and then a message under a key that is ready.
func BenchmarkBind(b *testing.B) {
	h, key, data, out := eager(b, "sha256"), random(32), random(32), make([]byte, 0, 32)
	arguments := hashjit.Arguments{"hmac_key": key}
	beside(b, "new", func() { standardHMAC(key, data) }, func() { ok(ok(h.Bind(arguments)).Digest(data)) })
	mac, bound := hmac.New(sha256.New, key), ok(h.Bind(arguments))
	beside(b, "ready", func() {
		mac.Reset()
		writeAndSum(mac, data, len(data), out)
	}, func() { ok(bound.Digest(data)) })
}
