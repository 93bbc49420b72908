// Package hashjit compiles a hash spec to machine code, and runs digests, batches, chains, trees and proofs on
// it. Its calls mean what they do in C. A Group lets the goroutines of a server share lanes. The package
// hashjit/sha256 replaces crypto/sha256.
package hashjit

/*
#cgo pkg-config: hashjit
#include <hashjit/hashjit.h>

static int digest(const hashjit_hash* hash, const uint8_t* data, size_t size, uint8_t* out) {
  return hashjit_digest(hash, data, size, out);
}
static int digest_fixed(const hashjit_hash* hash, const uint8_t* data, size_t size, size_t count, uint8_t* out) {
  return hashjit_digest_fixed(hash, data, size, count, out);
}
static int digest_packed(const hashjit_hash* hash, const uint8_t* data, const uint64_t* offsets, size_t count,
                         uint8_t* out) {
  return hashjit_digest_packed(hash, data, offsets, count, out);
}
static int xof(const hashjit_hash* hash, const uint8_t* data, size_t size, uint8_t* out, size_t out_size) {
  return hashjit_xof(hash, data, size, out, out_size);
}
*/
import "C"

import (
	"fmt"
	"strings"
)

// Hash is a compiled hash function. Any number of goroutines may share it.
type Hash struct {
	handle                           *C.hashjit_hash
	spec                             string
	digestSize, blockSize, stateSize int
	streamBytes                      int // in C
}

// Compile takes a spec such as "sha256,rounds=90", and options that are empty or like "backend=avx2,threads=0".
// With "compile=lazy", portable code runs until the work done repays compiling.
func Compile(spec, options string) (*Hash, error) {
	specText, err := cString(spec)
	if err != nil {
		return nil, err
	}
	optionsText, err := cString(options)
	if err != nil {
		return nil, err
	}
	var handle *C.hashjit_hash
	if err := call(nil, func() C.int { return C.hashjit_compile(specText, optionsText, &handle) }); err != nil {
		return nil, err
	}
	h := &Hash{
		handle:      handle,
		spec:        C.GoString(C.hashjit_spec(handle)),
		digestSize:  int(C.hashjit_digest_size(handle)),
		blockSize:   int(C.hashjit_block_size(handle)),
		stateSize:   int(C.hashjit_state_size(handle)),
		streamBytes: streamBytes,
	}
	if strings.HasPrefix(h.spec, "blake3") {
		h.streamBytes += subtreesBytes
	}
	freeWhenDropped(h, hashBytes+specByteBytes*len(spec), func(h *Hash) { C.hashjit_free(h.handle) })
	return h, nil
}

// Spec returns the canonical text.
func (h *Hash) Spec() string { return h.spec }

// DigestSize returns a digest's bytes.
func (h *Hash) DigestSize() int { return h.digestSize }

// BlockSize returns a block's bytes.
func (h *Hash) BlockSize() int { return h.blockSize }

// Digest hashes one message.
func (h *Hash) Digest(data []byte) ([]byte, error) {
	return h.digests(1, func(out *C.uint8_t) C.int { return C.digest(h.handle, pointer(data), size(data), out) })
}

// DigestFixed hashes messages of one size that lie back to back, and returns their digests back to back.
func (h *Hash) DigestFixed(data []byte, size int) ([]byte, error) {
	if size < 1 || len(data)%size != 0 {
		return nil, fmt.Errorf("hashjit: %d bytes aren't whole messages of %d", len(data), size)
	}
	count := len(data) / size
	return h.digests(count, func(out *C.uint8_t) C.int {
		return C.digest_fixed(h.handle, pointer(data), C.size_t(size), C.size_t(count), out)
	})
}

// DigestPacked hashes data[offsets[i]:offsets[i+1]] for each i, and returns the digests back to back.
func (h *Hash) DigestPacked(data []byte, offsets []uint64) ([]byte, error) {
	if len(offsets) == 0 {
		return []byte{}, nil
	}
	count := len(offsets) - 1
	if offsets[count] > uint64(len(data)) { // The library refuses offsets that fall.
		return nil, fmt.Errorf("hashjit: the last offset, %d, is beyond the data's %d bytes", offsets[count], len(data))
	}
	return h.digests(count, func(out *C.uint8_t) C.int {
		return C.digest_packed(h.handle, pointer(data), numbers(offsets), C.size_t(count), out)
	})
}

// DigestMany hashes messages of any lengths. It copies them, which DigestFixed and DigestPacked don't.
func (h *Hash) DigestMany(messages [][]byte) ([][]byte, error) {
	return h.inPacks(messages, h.digestSize, func(p *pack, out *C.uint8_t) C.int {
		return C.digest_packed(h.handle, pointer(p.data), numbers(p.offsets), p.count(), out)
	})
}

// XOF returns any amount of one message's output, from a sponge or BLAKE3.
func (h *Hash) XOF(data []byte, outSize int) ([]byte, error) {
	return output(h, 1, outSize, func(out *C.uint8_t) C.int {
		return C.xof(h.handle, pointer(data), size(data), out, C.size_t(outSize))
	})
}

// Chain works in place: value i, one digest long, is hashed iterations[i] times.
func (h *Hash) Chain(values []byte, iterations []uint64) error {
	if err := requireWhole(values, len(iterations), h.digestSize, "values"); err != nil {
		return err
	}
	return call(h, func() C.int {
		return C.hashjit_chain(h.handle, pointer(values), numbers(iterations), size(iterations))
	})
}

func (h *Hash) digests(count int, write func(out *C.uint8_t) C.int) ([]byte, error) {
	return output(h, count, h.digestSize, write)
}
