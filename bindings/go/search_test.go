package hashjit_test

import (
	"crypto/sha256"
	"encoding"
	"strconv"
	"testing"

	"hashjit"
)

// zeroBytes asks for a SHA-256 digest that starts with so many.
func zeroBytes(count int) hashjit.Search {
	wanted := hashjit.Search{Mask: make([]byte, 32), Target: make([]byte, 32)}
	for i := 0; i < count; i++ {
		wanted.Mask[i] = 0xff
	}
	return wanted
}

// standardSearch hashes each counter's digits after the prefix, from a midstate, until a digest starts with two
// zero bytes.
func standardSearch(prefix []byte, first uint64) uint64 {
	stream := sha256.New()
	stream.Write(prefix)
	midstate, restorer := ok(stream.(encoding.BinaryMarshaler).MarshalBinary()), stream.(encoding.BinaryUnmarshaler)
	digits, digest := make([]byte, 0, 20), make([]byte, 0, 32)
	for counter := first; ; counter++ {
		must(restorer.UnmarshalBinary(midstate))
		stream.Write(strconv.AppendUint(digits, counter, 10))
		if digest = stream.Sum(digest[:0]); digest[0]|digest[1] == 0 {
			return counter
		}
	}
}

// decimalSearch returns the layout and the search that do the same, for a prefix of 70 bytes.
func decimalSearch(h *hashjit.Hash, prefix []byte) (*hashjit.Layout, hashjit.Search) {
	stream, wanted := newStream(h), zeroBytes(2)
	stream.Write(prefix[:64])
	wanted.Midstates, wanted.Input = ok(stream.Midstate()), prefix[64:]
	return ok(h.Layout("midstate=64,input=6,counter=dec")), wanted
}

func TestASearchFindsTheLowestCounter(t *testing.T) {
	prefix := random(70)
	layout, wanted := decimalSearch(ok(hashjit.Compile("sha256", "threads=0")), prefix)
	lowest := standardSearch(prefix, 0)
	next := standardSearch(prefix, lowest+1)
	for _, each := range []struct {
		first, count, counter uint64
		found                 bool
	}{{0, 1 << 40, lowest, true}, {lowest + 1, next - lowest, next, true}, {0, lowest, 0, false}, {lowest, 0, 0, false}} {
		counter, found, err := layout.Search(wanted, each.first, each.count)
		if err != nil || found != each.found || (found && counter != each.counter) {
			t.Errorf("%+v: got %d, %v, %v", each, counter, found, err)
		}
	}
}

// The job is the first 16 hits, which take about a million counters.
func BenchmarkSearch(b *testing.B) {
	prefix := random(70)
	layout, wanted := decimalSearch(eager(b, "sha256"), prefix)
	hits := func(search func(first uint64) uint64) func() {
		return func() {
			for i, first := 0, uint64(0); i < 16; i++ {
				first = search(first) + 1
			}
		}
	}
	beside(b, "16", hits(func(first uint64) uint64 { return standardSearch(prefix, first) }), hits(func(first uint64) uint64 {
		counter, _, err := layout.Search(wanted, first, 1<<40)
		must(err)
		return counter
	}))
}
