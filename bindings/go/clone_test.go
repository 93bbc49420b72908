//go:build go1.25

package hashjit_test

import (
	"bytes"
	"crypto/sha3"
	"hash"
	"io"
	"testing"
)

func TestACloneGoesOnByItself(t *testing.T) {
	stream := compile(t, "sha256").Stream()
	stream.Write([]byte("a"))
	clone, err := stream.(hash.Cloner).Clone()
	check(t, err)
	clone.Write([]byte("bc"))
	if !bytes.Equal(stream.Sum(nil), chained([]byte("a"), 1)) || !bytes.Equal(clone.Sum(nil), chained([]byte("abc"), 1)) {
		t.Fatal("wrong digest")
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
