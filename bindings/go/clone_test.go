//go:build go1.25

package hashjit_test

import (
	"crypto/sha3"
	"hash"
	"io"
	"testing"

	"hashjit"
)

func TestACloneGoesOnByItself(t *testing.T) {
	var hashes []*hashjit.Hash
	for _, spec := range streamSpecs {
		hashes = append(hashes, compile(t, spec))
	}
	for _, each := range boundHashes {
		hashes = append(hashes, ok(compile(t, each.spec).Bind(each.arguments)))
	}
	for _, h := range hashes {
		for _, size := range []int{1, 500, 2000} {
			data := random(size + 300)
			stream := h.Stream()
			stream.Write(data[:size-1])
			stream.Write(data[size-1 : size])
			clone, err := stream.(hash.Cloner).Clone()
			check(t, err)
			clone.Write(data[size:])
			equal(t, stream.Sum(nil), ok(h.Digest(data[:size])))
			equal(t, clone.Sum(nil), ok(h.Digest(data)))
		}
	}
}

func TestAStreamStaysOnTheStack(t *testing.T) {
	h, data, out := compile(t, "sha256"), random(500), make([]byte, 0, 32)
	count := testing.AllocsPerRun(10, func() {
		stream := h.Stream()
		stream.Write(data)
		stream.Sum(out)
	})
	if count != 0 {
		t.Errorf("a stream allocates %v times", count)
	}
}

func TestAShakeStreamIsAnXOF(t *testing.T) {
	xof := compile(t, "shake128").Stream().(hash.XOF)
	for _, message := range [][]byte{random(200), nil} {
		xof.Write(message)
		equal(t, ok(io.ReadAll(io.LimitReader(xof, 2000))), sha3.SumSHAKE128(message, 2000))
		xof.Reset()
	}
	if count, err := compile(t, "sha256").Stream().(io.Reader).Read(make([]byte, 1)); count != 0 || err == nil {
		t.Error("SHA-256 gave long output")
	}
}

func TestStreamsAreSqueezedTogether(t *testing.T) {
	cshake := compile(t, "cshake128")
	streams, standard := make([]*hashjit.Stream, 20), make([]*sha3.SHAKE, 20)
	for i := range streams {
		custom := counting(0, 1+i)
		streams[i], standard[i] = newStream(ok(cshake.Bind(hashjit.Arguments{"custom": custom}))), sha3.NewCSHAKE128(nil, custom)
		streams[i].Write(random(20 * i))
		standard[i].Write(random(20 * i))
	}
	for _, size := range []int{0, 5, 500} {
		out, wanted := make([]byte, size*len(streams)), make([]byte, size*len(streams))
		check(t, hashjit.SqueezeMany(streams, out))
		for i, stream := range standard {
			stream.Read(wanted[i*size:][:size])
		}
		equal(t, out, wanted)
	}
	check(t, hashjit.SqueezeMany(nil, nil))
}

// The job is three blocks from each of 16 streams.
func BenchmarkSqueezeMany(b *testing.B) {
	const count, size = 16, 3 * 168
	h, out := eager(b, "shake128"), make([]byte, count*size)
	streams, standard := make([]*hashjit.Stream, count), make([]*sha3.SHAKE, count)
	for i := range streams {
		streams[i], standard[i] = newStream(h), sha3.NewSHAKE128()
	}
	beside(b, "16", func() {
		for i, stream := range standard {
			stream.Read(out[i*size:][:size])
		}
	}, func() { must(hashjit.SqueezeMany(streams, out)) })
}
