// Streams of any spec, as hash.Hash.
//
// A stream in C needs a finalizer, which costs as much as four short digests. So a stream keeps its midstate and
// its latest bytes in Go, and moves to C only for what those can't do: a tree's second chunk, long output, a
// saved state or a Group's batch. Either way, small writes wait in the buffer and make no call to C. A bound hash
// gives out no midstate, so its stream moves once the buffer overflows, and Go never holds a keyed state.

package hashjit

/*
#include <hashjit/hashjit.h>
#include <stdlib.h>

// A call from Go is costly, so these two take the stream's buffer and the caller's bytes together.
static int compress_both(const hashjit_hash* hash, uint8_t* state, size_t state_size, const uint8_t* first,
                         size_t first_count, const uint8_t* second, size_t second_count) {
  const int status = first_count ? hashjit_compress(hash, state, state_size, first, first_count) : HASHJIT_OK;
  return status || !second_count ? status : hashjit_compress(hash, state, state_size, second, second_count);
}
static int update_both(hashjit_stream* stream, const uint8_t* first, size_t first_size, const uint8_t* second,
                       size_t second_size) {
  const int status = hashjit_stream_update(stream, first, first_size);
  return status ? status : hashjit_stream_update(stream, second, second_size);
}

static int resume_digest(const hashjit_hash* hash, const uint8_t* state, size_t state_size, uint64_t hashed,
                         const uint8_t* rest, size_t size, uint8_t* out) {
  if (hashed == 0) return hashjit_digest(hash, rest, size, out);
  return hashjit_resume_digest(hash, state, state_size, hashed, rest, size, out);
}
static int resume_stream(const hashjit_hash* hash, const uint8_t* state, size_t state_size, uint64_t hashed,
                         const uint8_t* rest, size_t size, hashjit_stream** out) {
  if (hashed != 0) return hashjit_resume_stream(hash, state, state_size, hashed, rest, size, out);
  int status = hashjit_stream_new(hash, out);
  if (status == HASHJIT_OK) status = hashjit_stream_update(*out, rest, size);
  if (status != HASHJIT_OK) hashjit_stream_free(*out);
  return status;
}
// Go may not pass an array of its own pointers, so C makes that in `outs`.
static int squeeze_many(hashjit_stream* const* streams, uint8_t** outs, uint8_t* out, size_t size, size_t count) {
  for (size_t i = 0; i < count; ++i) outs[i] = out ? out + i * size : NULL;
  return hashjit_stream_squeeze_many(streams, outs, size, count);
}
static int import_state(const hashjit_hash* hash, const uint8_t* saved, size_t size, hashjit_stream** out) {
  return hashjit_stream_import(hash, saved, size, out);
}
static int initial_state(const hashjit_hash* hash, uint8_t* out) {
  hashjit_stream* stream;
  int status = hashjit_stream_new(hash, &stream);
  if (status == HASHJIT_OK) status = hashjit_stream_midstate(stream, out, hashjit_state_size(hash));
  hashjit_stream_free(stream);
  return status;
}
*/
import "C"

import (
	"fmt"
	"hash"
	"runtime"
	"unsafe"
)

const bufferSize = 192 // holds a block of any standard hash

// Stream is a message that arrives in pieces. One goroutine at a time may use it.
type Stream struct {
	hash      *Hash
	inC       *cStream // has the bytes before the buffer's, once the stream has moved
	hashed    uint64   // the bytes that the midstate stands for, until then
	held      int      // the bytes in the buffer
	squeezing bool
	wide      []byte // the midstate, where `narrow` can't hold it
	narrow    [64]byte
	buffer    [bufferSize]byte
}

type cStream struct {
	handle *C.hashjit_stream
	bytes  int
}

func (h *Hash) prepareStreams() (err error) {
	if h.bufferRoom = bufferSize / h.blockSize * h.blockSize; h.bufferRoom != 0 {
		var leastRest C.size_t
		h.midstateLimit = uint64(C.hashjit_midstate_limit(h.handle, &leastRest))
		h.leastRest = int(leastRest)
	}
	if h.midstateLimit == 0 {
		return nil
	}
	h.iv, err = output(h, 1, h.stateSize, func(out *C.uint8_t) C.int { return C.initial_state(h.handle, out) })
	return err
}

// Stream returns a *Stream as a hash.Hash, so that hmac.New and the like take this method. That interface has no
// room for errors, so it panics where memory runs out or a named backend's kernel fails its check.
func (h *Hash) Stream() hash.Hash { return h.newStream() }

func (h *Hash) newStream() *Stream { return &Stream{hash: h.withoutContext()} }

// Size returns a digest's bytes.
func (s *Stream) Size() int { return s.hash.digestSize }

// BlockSize returns a block's bytes.
func (s *Stream) BlockSize() int { return s.hash.blockSize }

// Reset wipes the message, and starts a new one.
func (s *Stream) Reset() {
	if c := s.inC; c != nil {
		must(call(c, func() C.int { return C.hashjit_stream_reset(c.handle) }))
	}
	s.wipe()
}

// wipe forgets the part of the message that lies in Go.
func (s *Stream) wipe() {
	wipe(s.wide)
	s.narrow, s.buffer = [len(s.narrow)]byte{}, [bufferSize]byte{}
	s.hashed, s.held, s.squeezing = 0, 0, false
}

// Write adds to the message. It never returns an error.
func (s *Stream) Write(data []byte) (int, error) {
	switch held := s.held + len(data); {
	case held <= s.hash.bufferRoom && !s.squeezing:
		copy(s.buffer[s.held:], data)
		s.held = held
	case s.inC == nil && s.hashed+uint64(held) <= s.hash.midstateLimit:
		s.compress(data)
	default:
		must(s.moveToC(data))
	}
	return len(data), nil
}

// compress hashes the whole blocks of the buffer and the data, and keeps the rest.
func (s *Stream) compress(data []byte) {
	h := s.hash
	if s.hashed == 0 && h.stateSize > len(s.narrow) {
		s.wide = append(s.wide[:0], h.iv...)
	} else if s.hashed == 0 {
		copy(s.narrow[:], h.iv)
	}
	buffered := (s.held + h.blockSize - 1) / h.blockSize
	data = data[copy(s.buffer[s.held:buffered*h.blockSize], data):]
	direct, state := (len(data)-h.leastRest)/h.blockSize, s.ownState()
	must(shortCall(h, func() C.int { // A failure comes before the state changes.
		return C.compress_both(h.handle, pointer(state), size(state), pointer(s.buffer[:]), C.size_t(buffered),
			pointer(data), C.size_t(direct))
	}))
	s.hashed += uint64((buffered + direct) * h.blockSize)
	s.held = copy(s.buffer[:], data[direct*h.blockSize:])
}

// ownState means nothing until some bytes are hashed.
func (s *Stream) ownState() []byte {
	if s.hash.stateSize > len(s.narrow) {
		return s.wide
	}
	return s.narrow[:s.hash.stateSize]
}

// moveToC leaves the whole message in C, with `more` after it.
func (s *Stream) moveToC(more []byte) error {
	if s.inC == nil {
		h, state := s.hash, s.ownState()
		err := s.adopt(func(out **C.hashjit_stream) C.int {
			return C.resume_stream(h.handle, pointer(state), size(state), C.uint64_t(s.hashed),
				pointer(s.buffer[:]), C.size_t(s.held), out)
		})
		if err != nil {
			return err
		}
	}
	c, held := s.inC, s.buffer[:s.held]
	err := call(c, func() C.int { return C.update_both(c.handle, pointer(held), size(held), pointer(more), size(more)) })
	if err == nil {
		wipe(held)
		s.held = 0
	}
	return err
}

// settleInC leaves the whole message in C, where it may be already.
func (s *Stream) settleInC() error {
	if s.inC != nil && s.held == 0 {
		return nil
	}
	return s.moveToC(nil)
}

// callInC is call for a function that needs the whole message in C.
func (s *Stream) callInC(function func(*C.hashjit_stream) C.int) error {
	if err := s.settleInC(); err != nil {
		return err
	}
	c := s.inC
	return call(c, func() C.int { return function(c.handle) })
}

// adopt replaces the message with the new stream that `create` writes.
func (s *Stream) adopt(create func(out **C.hashjit_stream) C.int) error {
	var handle *C.hashjit_stream
	if err := call(s.hash, func() C.int { return create(&handle) }); err != nil {
		return err
	}
	s.wipe()
	if s.inC == nil {
		s.inC = &cStream{bytes: s.hash.streamBytes}
		runtime.SetFinalizer(s.inC, (*cStream).free) // freeWhenDropped would cost each stream a closure.
		hold(s.inC.bytes)
	} else {
		C.hashjit_stream_free(s.inC.handle)
	}
	s.inC.handle = handle
	return nil
}

func (c *cStream) free() {
	C.hashjit_stream_free(c.handle)
	release(c.bytes)
}

// Sum appends the digest of the message so far. The message may go on.
func (s *Stream) Sum(prefix []byte) []byte {
	all := append(prefix, make([]byte, s.Size())...)
	h, out := s.hash, pointer(all[len(prefix):])
	if s.inC != nil {
		must(s.callInC(func(stream *C.hashjit_stream) C.int { return C.hashjit_stream_digest(stream, out) }))
		return all
	}
	state := s.ownState()
	must(shortCall(h, func() C.int {
		return C.resume_digest(h.handle, pointer(state), size(state), C.uint64_t(s.hashed), pointer(s.buffer[:]),
			C.size_t(s.held), out)
	}))
	return all
}

// Squeeze fills out with the next bytes of what XOF gives. Write then panics until Reset.
func (s *Stream) Squeeze(out []byte) error {
	err := s.callInC(func(stream *C.hashjit_stream) C.int {
		return C.hashjit_stream_squeeze(stream, pointer(out), size(out))
	})
	s.squeezing = s.squeezing || err == nil
	return err
}

// SqueezeMany is Squeeze for different streams of one hash function, which share lanes. They share `out` equally.
func SqueezeMany(streams []*Stream, out []byte) error {
	each := share(len(out), len(streams))
	if err := requireWhole(out, len(streams), each, "outputs"); err != nil {
		return err
	}
	handles := make([]*C.hashjit_stream, len(streams))
	for i, s := range streams {
		if s == nil {
			return fmt.Errorf("hashjit: stream %d is nil", i)
		}
		if err := s.settleInC(); err != nil {
			return err
		}
		handles[i] = s.inC.handle
	}
	outs := C.malloc(size(streams) * C.size_t(unsafe.Sizeof(pointer(out))))
	defer C.free(outs)
	err := call(streams, func() C.int {
		return C.squeeze_many(first(handles), (**C.uint8_t)(outs), pointer(out), C.size_t(each), size(streams))
	})
	for _, s := range streams {
		s.squeezing = s.squeezing || err == nil
	}
	return err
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
	state := make([]byte, s.hash.stateSize)
	err := s.callInC(func(stream *C.hashjit_stream) C.int {
		return C.hashjit_stream_midstate(stream, pointer(state), size(state))
	})
	if err != nil {
		return nil, err
	}
	return state, nil
}

// MarshalBinary returns a saved state, which any machine's hashjit can read.
func (s *Stream) MarshalBinary() ([]byte, error) {
	var saved []byte
	var used C.size_t
	err := s.callInC(func(stream *C.hashjit_stream) C.int {
		used = C.hashjit_stream_saved_size(stream)
		saved = make([]byte, used)
		return C.hashjit_stream_export(stream, pointer(saved), &used)
	})
	if err != nil {
		return nil, err
	}
	return saved[:used], nil
}

// UnmarshalBinary goes on from a saved state of the same function.
func (s *Stream) UnmarshalBinary(saved []byte) error {
	return s.adopt(func(out **C.hashjit_stream) C.int {
		return C.import_state(s.hash.handle, pointer(saved), size(saved), out)
	})
}
