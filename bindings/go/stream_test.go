package hashjit_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"hash"
	"math/rand"
	"testing"

	"hashjit"
)

// Each kind of mode and size of state, and a block that fills the buffer.
var streamSpecs = []string{"sha256", "md5", "sha512/224", "sha3-256", "shake128", "blake2b", "blake2s", "blake3",
	"blake3,digest_bits=512", "keccak256,rate_words=24"}

func newStream(h *hashjit.Hash) *hashjit.Stream { return h.Stream().(*hashjit.Stream) }

func TestAStreamAgreesWithDigestWhereverItLives(t *testing.T) {
	data, choose := random(4000), rand.New(rand.NewSource(1))
	for _, spec := range streamSpecs {
		h := compile(t, spec)
		for round := 0; round < 100; round++ {
			stream, unit := newStream(h), []int{1, 8, h.BlockSize()}[round%3]
			for step, length := 0, 0; step < 12; step++ {
				equal(t, stream.Sum(nil), ok(h.Digest(data[:length])))
				switch choose.Intn(30) {
				case 0:
					stream.Reset()
					length = 0
				case 1:
					saved := ok(stream.MarshalBinary())
					stream.Write(data[:5])
					check(t, stream.UnmarshalBinary(saved))
				}
				size := choose.Intn(330/unit+1) * unit
				stream.Write(data[length:][:size])
				length += size
			}
		}
	}
}

func TestEvenASmallWriteAfterSqueezingPanics(t *testing.T) {
	h := compile(t, "shake128")
	streams := []*hashjit.Stream{newStream(h), newStream(h)}
	check(t, streams[0].Squeeze(make([]byte, 1)))
	check(t, hashjit.SqueezeMany(streams[1:], make([]byte, 1)))
	for _, stream := range streams {
		func() {
			defer func() {
				if recover() == nil {
					t.Error("the stream took more input")
				}
			}()
			stream.Write([]byte{1})
		}()
	}
}

func TestAStreamServesHMAC(t *testing.T) {
	mac := hmac.New(compile(t, "sha256").Stream, random(100))
	for _, size := range []int{3, 300, 0} {
		mac.Write(random(size))
		equal(t, mac.Sum(nil), standardHMAC(random(100), random(size)))
		mac.Reset()
	}
}

func beside(b *testing.B, name string, standard, ours func()) {
	for i, job := range []func(){standard, ours} {
		job() // compiles the kernels
		b.Run(name+"/"+[]string{"standard", "hashjit"}[i], func(b *testing.B) {
			for i := 0; i < b.N; i++ {
				job()
			}
		})
	}
}

func eager(b *testing.B, spec string) *hashjit.Hash {
	return ok(hashjit.Compile(spec, "compile=eager"))
}

// A new stream, its writes and a sum. Go keeps a stream on the stack unless it passes through an interface.
func BenchmarkStreams(b *testing.B) {
	h, wide, out := eager(b, "sha256"), eager(b, "sha512"), make([]byte, 0, 64)
	for _, each := range []struct{ size, write int }{
		{32, 32}, {200, 200}, {1 << 10, 1 << 10}, {8 << 10, 8 << 10}, {1 << 20, 1 << 20}, {8 << 10, 16}, {8 << 10, 256},
	} {
		data, name := random(each.size), fmt.Sprint(each.size, "by", each.write)
		feed := func(start func() hash.Hash) func() {
			return func() { writeAndSum(start(), data, each.write, out) }
		}
		beside(b, "sha256/"+name, feed(sha256.New), feed(h.Stream))
		beside(b, "sha512/"+name, feed(sha512.New), feed(wide.Stream))
		if each.size != each.write {
			continue
		}
		beside(b, "stack/"+name, func() {
			stream := sha256.New()
			stream.Write(data)
			stream.Sum(out)
		}, func() {
			stream := h.Stream()
			stream.Write(data)
			stream.Sum(out)
		})
	}
}

//go:noinline
func writeAndSum(stream hash.Hash, data []byte, write int, out []byte) {
	for ; len(data) > 0; data = data[write:] {
		stream.Write(data[:write])
	}
	stream.Sum(out)
}

func BenchmarkSingleCalls(b *testing.B) {
	h := eager(b, "sha256")
	for _, size := range []int{32, 8 << 10} {
		data := random(size)
		beside(b, fmt.Sprint("Digest/", size), func() { sha256.Sum256(data) }, func() { ok(h.Digest(data)) })
		beside(b, fmt.Sprint("HMAC/", size), func() { standardHMAC(data[:32], data) }, func() { ok(h.HMAC(data[:32], data)) })
		beside(b, fmt.Sprint("hmac.New/", size), func() { writeAndSum(hmac.New(sha256.New, data[:32]), data, size, nil) },
			func() { writeAndSum(hmac.New(h.Stream, data[:32]), data, size, nil) })
	}
}
