// Streams of any spec, as hash.Hash.

package hashjit

/*
#include <hashjit/hashjit.h>

static int update(hashjit_stream* stream, const uint8_t* data, size_t size) {
  return hashjit_stream_update(stream, data, size);
}
static int import_state(const hashjit_hash* hash, const uint8_t* saved, size_t size, hashjit_stream** out) {
  return hashjit_stream_import(hash, saved, size, out);
}
*/
import "C"

import (
	"hash"
	"runtime"
)

// Stream is a message that arrives in pieces. One goroutine at a time may use it.
type Stream struct {
	hash   *Hash
	handle *C.hashjit_stream
}

// Stream returns a *Stream as a hash.Hash, so that hmac.New and the like take this method. That interface has no
// room for errors, so it panics where memory runs out or a named backend's kernel fails its check.
func (h *Hash) Stream() hash.Hash { return h.newStream() }

func (h *Hash) newStream() *Stream {
	h = h.withoutContext()
	var handle *C.hashjit_stream
	must(call(h, func() C.int { return C.hashjit_stream_new(h.handle, &handle) }))
	return adoptStream(h, handle)
}

func adoptStream(h *Hash, handle *C.hashjit_stream) *Stream {
	s := &Stream{h, handle}
	runtime.SetFinalizer(s, (*Stream).free) // freeWhenDropped would cost each stream a closure.
	hold(h.streamBytes)
	return s
}

func (s *Stream) free() {
	C.hashjit_stream_free(s.handle)
	release(s.hash.streamBytes)
}

// Size returns a digest's bytes.
func (s *Stream) Size() int { return s.hash.digestSize }

// BlockSize returns a block's bytes.
func (s *Stream) BlockSize() int { return s.hash.blockSize }

// Reset starts a new message.
func (s *Stream) Reset() { must(call(s, func() C.int { return C.hashjit_stream_reset(s.handle) })) }

// Write adds to the message. It never returns an error.
func (s *Stream) Write(data []byte) (int, error) {
	must(call(s, func() C.int {
		return C.update(s.handle, pointer(data), size(data))
	}))
	return len(data), nil
}

// Sum appends the digest of the message so far. The message may go on.
func (s *Stream) Sum(prefix []byte) []byte {
	out := append(prefix, make([]byte, s.Size())...)
	must(call(s, func() C.int { return C.hashjit_stream_digest(s.handle, pointer(out[len(prefix):])) }))
	return out
}

// Squeeze fills out with the next bytes of what XOF gives. Write then panics until Reset.
func (s *Stream) Squeeze(out []byte) error {
	return call(s, func() C.int { return C.hashjit_stream_squeeze(s.handle, pointer(out), size(out)) })
}

// Read is Squeeze as an io.Reader, which makes the stream of a sponge or of BLAKE3 a hash.XOF.
func (s *Stream) Read(out []byte) (int, error) {
	if err := s.Squeeze(out); err != nil {
		return 0, err
	}
	return len(out), nil
}

// Midstate returns the state after whole blocks, for a layout's `midstate`.
func (s *Stream) Midstate() ([]byte, error) {
	return output(s, 1, s.hash.stateSize, func(out *C.uint8_t) C.int {
		return C.hashjit_stream_midstate(s.handle, out, C.size_t(s.hash.stateSize))
	})
}

// MarshalBinary returns a saved state, which any machine's hashjit can read.
func (s *Stream) MarshalBinary() ([]byte, error) {
	saved := make([]byte, C.hashjit_stream_saved_size(s.handle))
	used := size(saved)
	if err := call(s, func() C.int { return C.hashjit_stream_export(s.handle, pointer(saved), &used) }); err != nil {
		return nil, err
	}
	return saved[:used], nil
}

// UnmarshalBinary goes on from a saved state of the same function.
func (s *Stream) UnmarshalBinary(saved []byte) error {
	var handle *C.hashjit_stream
	err := call(s, func() C.int {
		return C.import_state(s.hash.handle, pointer(saved), size(saved), &handle)
	})
	if err == nil {
		C.hashjit_stream_free(s.handle)
		s.handle = handle
	}
	return err
}
