// Layouts: kernels for one shape of message.

package hashjit

/*
#include <hashjit/hashjit.h>

static int with_secret(const hashjit_layout* layout, const uint8_t* secret, size_t size, hashjit_layout** out) {
  return hashjit_layout_with_secret(layout, secret, size, out);
}
static int layout_digest(const hashjit_layout* layout, const uint8_t* midstates, const uint8_t* inputs,
                         const uint64_t* counters, size_t count, uint8_t* out) {
  return hashjit_layout_digest(layout, midstates, inputs, counters, count, out);
}
static int layout_chain(const hashjit_layout* layout, const uint8_t* midstates, const uint8_t* inputs,
                        const uint64_t* counters, uint8_t* values, const uint64_t* iterations, size_t count) {
  return hashjit_layout_chain(layout, midstates, inputs, counters, values, iterations, count);
}
static int layout_search(const hashjit_layout* layout, const uint8_t* midstates, const uint8_t* input, uint64_t first,
                         uint64_t count, const uint8_t* mask, const uint8_t* target, uint64_t* counter, int* found) {
  return hashjit_layout_search(layout, midstates, input, first, count, mask, target, counter, found);
}
*/
import "C"

import "fmt"

// Layout is the kernels for one shape of message. Any number of goroutines may share it.
type Layout struct {
	hash                    *Hash
	handle                  *C.hashjit_layout
	inputSize, midstateSize int
}

// Jobs is what a layout's call hashes. What the layout doesn't use stays nil.
type Jobs struct {
	Midstates []byte   // back to back, and shared by all the jobs
	Inputs    []byte   // one for each job, back to back
	Counters  []uint64 // one for each job
}

// Search is what a layout's search looks for: a digest that equals the target in the bits of the mask.
type Search struct {
	Mask, Target     []byte // each one digest long
	Midstates, Input []byte // shared by all the counters, or nil where the layout has none
}

// Layout compiles text such as "input=22,counter=1,digest".
func (h *Hash) Layout(text string) (*Layout, error) {
	terminated, err := cString(text)
	if err != nil {
		return nil, err
	}
	return newLayout(h, h, func(out **C.hashjit_layout) C.int {
		return C.hashjit_layout_compile(h.handle, terminated, out)
	})
}

// WithSecret returns a copy that holds the bytes of the layout's `secret` items. It wipes them when it is
// collected.
func (l *Layout) WithSecret(secret []byte) (*Layout, error) {
	return newLayout(l, l.hash, func(out **C.hashjit_layout) C.int {
		return C.with_secret(l.handle, pointer(secret), size(secret), out)
	})
}

func newLayout(owner any, h *Hash, create func(out **C.hashjit_layout) C.int) (*Layout, error) {
	var handle *C.hashjit_layout
	if err := call(owner, func() C.int { return create(&handle) }); err != nil {
		return nil, err
	}
	l := &Layout{
		handle:       handle,
		hash:         h,
		inputSize:    int(C.hashjit_layout_input_size(handle)),
		midstateSize: int(C.hashjit_layout_midstate_size(handle)),
	}
	freeWhenDropped(l, layoutBytes, func(l *Layout) { C.hashjit_layout_free(l.handle) })
	return l, nil
}

// InputSize returns the bytes of one job's input.
func (l *Layout) InputSize() int { return l.inputSize }

// MidstateSize returns the bytes of one call's midstates.
func (l *Layout) MidstateSize() int { return l.midstateSize }

// Digest returns the digests of `count` jobs, back to back.
func (l *Layout) Digest(jobs Jobs, count int) ([]byte, error) {
	if err := l.require(jobs, count); err != nil {
		return nil, err
	}
	return output(l, count, l.hash.digestSize, func(out *C.uint8_t) C.int {
		return C.layout_digest(l.handle, pointer(jobs.Midstates), pointer(jobs.Inputs), numbers(jobs.Counters),
			C.size_t(count), out)
	})
}

// Chain is as Hash.Chain. A job's counter goes up by one after each iteration, but Counters stays as it is.
func (l *Layout) Chain(jobs Jobs, values []byte, iterations []uint64) error {
	if err := requireWhole(values, len(iterations), l.hash.digestSize, "values"); err != nil {
		return err
	}
	if err := l.require(jobs, len(iterations)); err != nil {
		return err
	}
	return call(l, func() C.int {
		return C.layout_chain(l.handle, pointer(jobs.Midstates), pointer(jobs.Inputs), numbers(jobs.Counters),
			pointer(values), numbers(iterations), size(iterations))
	})
}

// Search returns the lowest counter, of `count` from `first`, whose digest is as wanted.
func (l *Layout) Search(wanted Search, first, count uint64) (counter uint64, found bool, err error) {
	for _, err := range []error{
		l.hash.requireDigest(wanted.Mask, "the mask"),
		l.hash.requireDigest(wanted.Target, "the target"),
		l.require(Jobs{Midstates: wanted.Midstates, Inputs: wanted.Input}, 1),
	} {
		if err != nil {
			return 0, false, err
		}
	}
	var hits C.int
	err = call(l, func() C.int {
		return C.layout_search(l.handle, pointer(wanted.Midstates), pointer(wanted.Input), C.uint64_t(first),
			C.uint64_t(count), pointer(wanted.Mask), pointer(wanted.Target), (*C.uint64_t)(&counter), &hits)
	})
	return counter, err == nil && hits != 0, err
}

func (l *Layout) require(jobs Jobs, count int) error {
	if len(jobs.Midstates) != l.midstateSize {
		return fmt.Errorf("hashjit: the midstates have %d bytes, and the layout's have %d",
			len(jobs.Midstates), l.midstateSize)
	}
	if len(jobs.Counters) != 0 && len(jobs.Counters) != count { // If it needs some, the library refuses nil.
		return fmt.Errorf("hashjit: there are %d counters for %d jobs", len(jobs.Counters), count)
	}
	return requireWhole(jobs.Inputs, count, l.inputSize, "inputs")
}
