// Proofs of sequential work.

package hashjit

/*
#include <hashjit/hashjit.h>
#include <stdbool.h>
#include <stdlib.h>

// The callbacks are in callbacks.go. Their context is a cgo.Handle: a number, which Go must never see as a pointer.
int hashjitGoRead(uintptr_t context, uint8_t* out, size_t* size);
int hashjitGoRewind(uintptr_t context);
int hashjitGoWrite(uintptr_t context, uint8_t* text, size_t size);
int hashjitGoProgress(uintptr_t context, uint64_t done, uint64_t total);

static int on_read(void* context, char* out, size_t* size) {
  return hashjitGoRead((uintptr_t)context, (uint8_t*)out, size);
}
static int on_rewind(void* context) { return hashjitGoRewind((uintptr_t)context); }
static int on_write(void* context, const char* text, size_t size) {
  return hashjitGoWrite((uintptr_t)context, (uint8_t*)text, size);
}
static int on_progress(void* context, uint64_t done, uint64_t total) {
  return hashjitGoProgress((uintptr_t)context, done, total);
}

typedef struct {
  hashjit_proof_options options;
  bool has_progress;
  uintptr_t context;
} request;

static const hashjit_proof_options* options_of(request* asked) {
  asked->options.size = sizeof asked->options;
  asked->options.progress = asked->has_progress ? on_progress : NULL;
  asked->options.context = (void*)asked->context;
  return &asked->options;
}

static int prove(const hashjit_hash* hash, const uint8_t* start, uint64_t iterations, uint64_t segments,
                 request asked) {
  return hashjit_prove(hash, start, iterations, segments, options_of(&asked), on_write, (void*)asked.context);
}
static int verify(const hashjit_hash* hash, const uint8_t* text, size_t size, request asked,
                  hashjit_proof_result* result) {
  return hashjit_verify(hash, (const char*)text, size, options_of(&asked), result);
}
static int verify_from(const hashjit_hash* hash, bool rewinds, request asked, hashjit_proof_result* result) {
  return hashjit_verify_from(hash, on_read, rewinds ? on_rewind : NULL, (void*)asked.context, options_of(&asked),
                             result);
}
static int scan_proof(const hashjit_hash* hash, request asked, hashjit_proof_result* result) {
  return hashjit_scan_proof(hash, on_read, (void*)asked.context, result);
}
static int verify_segments(const hashjit_hash* hash, const uint8_t* start, const uint64_t* iterations,
                           const uint8_t* checkpoints, const uint8_t* const* mixins, size_t count, request asked,
                           hashjit_proof_result* result) {
  return hashjit_verify_segments(hash, start, iterations, checkpoints, mixins, count, options_of(&asked), result);
}
*/
import "C"

import (
	"bytes"
	"fmt"
	"io"
	"time"
	"unsafe"
)

// ProofOptions may be nil wherever a call takes it.
type ProofOptions struct {
	MaxIterations uint64 // More in all is refused. 0 means 10^13.

	// Progress runs on the calling goroutine. An error from it cancels the call, which returns that error.
	// `total` is 0 where it isn't known yet.
	Progress func(done, total uint64) error

	Partial  bool // Verify text that has no `end` as far as its last whole line.
	KeepWork bool // Where Progress cancels proving, first write a checkpoint.
	Resume   bool // Prove with no header, since the start is the last value of a proof.

	Duration        time.Duration // Unless 0, proving ends after so long, and its iterations may be 0.
	SegmentDuration time.Duration // Unless 0, proving also ends any segment that has taken so long.
}

// ProofResult describes a valid proof, or the good start of a wrong one.
type ProofResult struct {
	Spec                 string
	Start, End           []byte
	Iterations, Segments uint64
	BadSegment           uint64 // the first, counted from 1; or 0
	BadLine              uint64 // its line in the text; or 0
	Finished             bool   // whether the proof is good and reaches its `end`
	ResumeAt             uint64 // the bytes of good text before `end`, or before a last line that was cut short
}

// ProofClaim is what a proof says of itself, unverified. The fields are those of a ProofResult.
type ProofClaim struct {
	Start, End           []byte
	Iterations, Segments uint64
	Finished             bool
	ResumeAt             uint64
}

// ProofSegment is one line of a proof.
type ProofSegment struct {
	Iterations uint64
	Checkpoint []byte
	Mixin      []byte // nil, or a digest that the last iteration hashes after the value
}

// Prove returns a proof of `iterations` in all. With an error comes the text so far.
func (h *Hash) Prove(start []byte, iterations, segments uint64, options *ProofOptions) ([]byte, error) {
	var text bytes.Buffer
	err := h.ProveTo(&text, start, iterations, segments, options)
	return text.Bytes(), err
}

// ProveTo is Prove that writes a line at a time.
func (h *Hash) ProveTo(w io.Writer, start []byte, iterations, segments uint64, options *ProofOptions) error {
	if err := h.requireDigest(start, "the start"); err != nil {
		return err
	}
	return h.request(&callbacks{write: w}, options, func(asked C.request) C.int {
		return C.prove(h.handle, pointer(start), C.uint64_t(iterations), C.uint64_t(segments), asked)
	})
}

// Verify returns no error only for a valid proof. The error for a wrong one wraps ErrCheckFailed, and the result
// then names the first bad segment.
func (h *Hash) Verify(text []byte, options *ProofOptions) (ProofResult, error) {
	return h.proofResult(&callbacks{}, options, func(asked C.request, result *C.hashjit_proof_result) C.int {
		return C.verify(h.handle, pointer(text), size(text), asked, result)
	})
}

// VerifyFrom is Verify in bounded memory. A reader that can seek is read twice from where it stands, so that a
// malformed or too long proof is refused before any hashing.
func (h *Hash) VerifyFrom(r io.Reader, options *ProofOptions) (ProofResult, error) {
	c := &callbacks{read: r, rewind: rewinder(r)}
	return h.proofResult(c, options, func(asked C.request, result *C.hashjit_proof_result) C.int {
		return C.verify_from(h.handle, c.rewind != nil, asked, result)
	})
}

// rewinder returns nil for a pipe or a socket.
func rewinder(r io.Reader) func() error {
	seeker, seeks := r.(io.Seeker)
	if !seeks {
		return nil
	}
	start, err := seeker.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	return func() error {
		_, err := seeker.Seek(start, io.SeekStart)
		return err
	}
}

// ScanProof checks the form and spec of a finished or partial proof, and hashes nothing.
func (h *Hash) ScanProof(r io.Reader) (ProofClaim, error) {
	claim, err := h.proofResult(&callbacks{read: r}, nil, func(asked C.request, result *C.hashjit_proof_result) C.int {
		return C.scan_proof(h.handle, asked, result)
	})
	return ProofClaim{claim.Start, claim.End, claim.Iterations, claim.Segments, claim.Finished, claim.ResumeAt}, err
}

// VerifySegments is Verify for a proof in another format.
func (h *Hash) VerifySegments(start []byte, segments []ProofSegment, options *ProofOptions) (ProofResult, error) {
	if err := h.requireSegments(start, segments); err != nil {
		return ProofResult{}, err
	}
	// The library takes an array of pointers to the mixins, so both lie in C's memory.
	count := len(segments)
	table := (**C.uint8_t)(C.malloc(C.size_t(count) * C.size_t(unsafe.Sizeof(uintptr(0)))))
	defer C.free(unsafe.Pointer(table))
	copies := (*byte)(C.malloc(C.size_t(count * h.digestSize)))
	defer C.free(unsafe.Pointer(copies))

	// Go's collector would read the old bytes of a pointer that it stores, so these go as numbers.
	mixins, spare := unsafe.Slice((*uintptr)(unsafe.Pointer(table)), count), unsafe.Slice(copies, count*h.digestSize)
	iterations, checkpoints := make([]uint64, count), make([]byte, 0, count*h.digestSize)
	for i, segment := range segments {
		iterations[i], checkpoints, mixins[i] = segment.Iterations, append(checkpoints, segment.Checkpoint...), 0
		if len(segment.Mixin) != 0 {
			mixins[i] = uintptr(unsafe.Pointer(&spare[0]))
			spare = spare[copy(spare, segment.Mixin):]
		}
	}
	return h.proofResult(&callbacks{}, options, func(asked C.request, result *C.hashjit_proof_result) C.int {
		return C.verify_segments(h.handle, pointer(start), numbers(iterations), pointer(checkpoints), table,
			C.size_t(count), asked, result)
	})
}

func (h *Hash) requireSegments(start []byte, segments []ProofSegment) error {
	for i, segment := range segments {
		err := h.requireDigest(segment.Checkpoint, "the checkpoint")
		if err == nil && len(segment.Mixin) != 0 {
			err = h.requireDigest(segment.Mixin, "the mixin")
		}
		if err != nil {
			return fmt.Errorf("%w, in segment %d", err, i+1)
		}
	}
	return h.requireDigest(start, "the start")
}

func (h *Hash) request(c *callbacks, options *ProofOptions, function func(asked C.request) C.int) error {
	if options == nil {
		options = new(ProofOptions)
	}
	c.progress = options.Progress
	if c.progress != nil && h.ctx != nil { // The library asks a proof's own function in place of the hash's.
		c.progress = func(done, total uint64) error {
			if err := h.ctx.Err(); err != nil {
				return err
			}
			return options.Progress(done, total)
		}
	}
	flag := func(set bool, bit C.uint64_t) C.uint64_t {
		if set {
			return bit
		}
		return 0
	}
	asked := C.request{has_progress: c.progress != nil, options: C.hashjit_proof_options{
		max_iterations: C.uint64_t(options.MaxIterations),
		flags: flag(options.Partial, C.HASHJIT_PROOF_PARTIAL) | flag(options.KeepWork, C.HASHJIT_PROOF_KEEP_WORK) |
			flag(options.Resume, C.HASHJIT_PROOF_RESUME),
		seconds:         C.double(options.Duration.Seconds()),
		segment_seconds: C.double(options.SegmentDuration.Seconds()),
	}}
	return c.call(h, func(context C.uintptr_t) C.int {
		asked.context = context
		return function(asked)
	})
}

func (h *Hash) proofResult(c *callbacks, options *ProofOptions,
	function func(asked C.request, result *C.hashjit_proof_result) C.int) (ProofResult, error) {
	result := C.hashjit_proof_result{size: C.sizeof_hashjit_proof_result}
	err := h.request(c, options, func(asked C.request) C.int { return function(asked, &result) })
	if err != nil && result.bad_segment == 0 {
		return ProofResult{}, err
	}
	return ProofResult{
		Spec:       h.spec,
		Start:      C.GoBytes(unsafe.Pointer(&result.start), C.int(h.digestSize)),
		End:        C.GoBytes(unsafe.Pointer(&result.end), C.int(h.digestSize)),
		Iterations: uint64(result.iterations),
		Segments:   uint64(result.segments),
		BadSegment: uint64(result.bad_segment),
		BadLine:    uint64(result.bad_line),
		Finished:   result.finished != 0,
		ResumeAt:   uint64(result.resume_at),
	}, err
}
