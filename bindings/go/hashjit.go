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
static int compress(const hashjit_hash* hash, uint8_t* state, size_t state_size, const uint8_t* blocks, size_t count) {
  return hashjit_compress(hash, state, state_size, blocks, count);
}
static int compress_many(const hashjit_hash* hash, uint8_t* states, size_t state_size, const uint8_t* blocks,
                         size_t blocks_each, size_t count) {
  return hashjit_compress_many(hash, states, state_size, blocks, blocks_each, count);
}
static int xof(const hashjit_hash* hash, const uint8_t* data, size_t size, uint8_t* out, size_t out_size) {
  return hashjit_xof(hash, data, size, out, out_size);
}
*/
import "C"

import (
	"context"
	"fmt"
	"strings"
)

// Hash is a compiled hash function. Any number of goroutines may share it.
type Hash struct {
	handle                           *C.hashjit_hash
	spec                             string
	digestSize, blockSize, stateSize int

	// What streams need.
	iv            []byte
	bufferRoom    int    // in whole blocks
	midstateLimit uint64 // the longest message that a midstate in Go may stand for
	leastRest     int    // the bytes that must wait in the buffer, where the mode marks its last block
	streamBytes   int    // in C

	// Only WithContext sets these.
	ctx   context.Context
	plain *Hash // the same function with no context
}

// Compile takes a spec such as "sha256,rounds=90", and options that are empty or like "backend=avx2,threads=0".
// Portable code runs until the work done repays compiling, unless they say "compile=eager".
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
	return newHash(handle, hashBytes+specByteBytes*len(spec))
}

// newHash takes over a handle, which holds about so many bytes in C.
func newHash(handle *C.hashjit_hash, bytes int) (*Hash, error) {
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
	freeWhenDropped(h, bytes, func(h *Hash) { C.hashjit_free(h.handle) })
	if err := h.prepareStreams(); err != nil {
		return nil, err
	}
	return h, nil
}

// Spec returns the canonical text.
func (h *Hash) Spec() string { return h.spec }

// DigestSize returns a digest's bytes.
func (h *Hash) DigestSize() int { return h.digestSize }

// BlockSize returns a block's bytes.
func (h *Hash) BlockSize() int { return h.blockSize }

// StateSize returns a state's bytes.
func (h *Hash) StateSize() int { return h.stateSize }

// Digest hashes one message.
func (h *Hash) Digest(data []byte) ([]byte, error) {
	out := make([]byte, h.digestSize)
	if err := shortCall(h, func() C.int { return C.digest(h.handle, pointer(data), size(data), pointer(out)) }); err != nil {
		return nil, err
	}
	return out, nil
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

// Compress takes whole blocks onto a state, in place and with no padding.
func (h *Hash) Compress(state, blocks []byte) error {
	count := len(blocks) / h.blockSize
	if err := requireWhole(blocks, count, h.blockSize, "blocks"); err != nil {
		return err
	}
	return call(h, func() C.int {
		return C.compress(h.handle, pointer(state), size(state), pointer(blocks), C.size_t(count))
	})
}

// CompressMany is Compress for states that lie back to back, which share the blocks equally.
func (h *Hash) CompressMany(states, blocks []byte) error {
	count := len(states) / h.stateSize
	if err := requireWhole(states, count, h.stateSize, "states"); err != nil {
		return err
	}
	each := share(len(blocks)/h.blockSize, count)
	if err := requireWhole(blocks, count*each, h.blockSize, "blocks"); err != nil {
		return fmt.Errorf("%w, and each state needs equally many", err)
	}
	return call(h, func() C.int {
		return C.compress_many(h.handle, pointer(states), C.size_t(h.stateSize), pointer(blocks), C.size_t(each),
			C.size_t(count))
	})
}

func (h *Hash) digests(count int, write func(out *C.uint8_t) C.int) ([]byte, error) {
	return output(h, count, h.digestSize, write)
}
