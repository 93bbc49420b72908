package sha256_test

import (
	"bytes"
	"crypto/hmac"
	standard "crypto/sha256"
	"encoding"
	"fmt"
	"hash"
	"math/rand"
	"testing"

	"hashjit/sha256"
)

var pairs = []struct{ ours, theirs func() hash.Hash }{{sha256.New, standard.New}, {sha256.New224, standard.New224}}

func random(size int) []byte {
	data := make([]byte, size)
	rand.New(rand.NewSource(1)).Read(data)
	return data
}

func marshal(t *testing.T, h hash.Hash) []byte {
	saved, err := h.(encoding.BinaryMarshaler).MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

func TestSums(t *testing.T) {
	for size := 0; size < 300; size++ {
		data := random(size)
		if sha256.Sum256(data) != standard.Sum256(data) || sha256.Sum224(data) != standard.Sum224(data) {
			t.Fatalf("%d bytes", size)
		}
	}
}

// cgo refuses some pointers into objects that hold Go pointers.
func TestBytesBesidePointers(t *testing.T) {
	mixed := &struct {
		other *int
		data  [100]byte
	}{other: new(int)}
	h := sha256.New()
	h.Write(mixed.data[:])
	expected := standard.Sum256(mixed.data[:])
	if sha256.Sum256(mixed.data[:]) != expected || !bytes.Equal(h.Sum(nil), expected[:]) {
		t.Fatal("wrong digest")
	}
}

func TestStreamsKeepStepWithTheStandardOnes(t *testing.T) {
	for _, pair := range pairs {
		ours, theirs := pair.ours(), pair.theirs()
		if ours.Size() != theirs.Size() || ours.BlockSize() != theirs.BlockSize() {
			t.Fatal("wrong sizes")
		}
		for step := 0; step < 600; step++ {
			piece := random(step % 200)
			if written, err := ours.Write(piece); written != len(piece) || err != nil {
				t.Fatal(written, err)
			}
			theirs.Write(piece)
			if !bytes.Equal(ours.Sum([]byte("a")), theirs.Sum([]byte("a"))) || !bytes.Equal(marshal(t, ours), marshal(t, theirs)) {
				t.Fatalf("step %d", step)
			}
			if step%7 == 0 {
				ours = pair.ours()
				if err := ours.(encoding.BinaryUnmarshaler).UnmarshalBinary(marshal(t, theirs)); err != nil {
					t.Fatal(err)
				}
			}
			if step%151 == 0 {
				ours.Reset()
				theirs.Reset()
			}
		}
		if !hmac.Equal(hmac.New(pair.ours, random(99)).Sum(nil), hmac.New(pair.theirs, random(99)).Sum(nil)) {
			t.Fatal("wrong HMAC")
		}
	}
}

func TestBadStatesAreRefused(t *testing.T) {
	good := marshal(t, sha256.New())
	for _, saved := range [][]byte{nil, good[:len(good)-1], append(good, 0), marshal(t, sha256.New224())} {
		if sha256.New().(encoding.BinaryUnmarshaler).UnmarshalBinary(saved) == nil {
			t.Errorf("took %x", saved)
		}
	}
}

func BenchmarkSum256(b *testing.B) {
	for _, size := range []int{8, 1 << 10, 8 << 10, 1 << 20} {
		data := random(size)
		run := func(name string, sum func([]byte) [32]byte) {
			sum(data)
			b.Run(fmt.Sprint(size, "/", name), func(b *testing.B) {
				for i := 0; i < b.N; i++ {
					sum(data)
				}
			})
		}
		run("standard", standard.Sum256)
		run("hashjit", sha256.Sum256)
	}
}
