//go:build go1.25

package hashjit_test

import (
	"crypto/sha3"
	"hash"
	"io"
	"testing"
)

func TestACloneGoesOnByItself(t *testing.T) {
	for _, spec := range streamSpecs {
		for _, size := range []int{1, 500, 2000} {
			h, data := compile(t, spec), random(size+300)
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
