// Cancelling by a context.Context.

package hashjit

/*
#include <hashjit/hashjit.h>

int hashjitGoIsDone(uintptr_t done); // in callbacks.go

static int ask_context(void* context, uint64_t done, uint64_t total) { return hashjitGoIsDone((uintptr_t)context); }

static int with_context(const hashjit_hash* hash, uintptr_t done, hashjit_hash** out) {
  return hashjit_with_progress(hash, ask_context, (void*)done, NULL, out);
}
*/
import "C"

import (
	"context"
	"runtime/cgo"
)

// WithContext returns a hash that shares h's kernels, with ctx in place of any context that h has. Once ctx is done,
// the calls of that hash, and of its layouts and trees, stop and return ctx.Err(). Its streams and writers go on,
// since a hash.Hash has no room for errors.
func (h *Hash) WithContext(ctx context.Context) (*Hash, error) {
	plain, done := h.withoutContext(), cgo.NewHandle(ctx.Done())
	var handle *C.hashjit_hash
	if err := call(plain, func() C.int { return C.with_context(plain.handle, C.uintptr_t(done), &handle) }); err != nil {
		done.Delete()
		return nil, err
	}
	twin := *plain
	twin.handle, twin.ctx, twin.plain = handle, ctx, plain
	// A layout or a tree keeps its hash alive, so no call can ask for `done` after this.
	freeWhenDropped(&twin, contextBytes, func(twin *Hash) {
		C.hashjit_free(twin.handle)
		done.Delete()
	})
	return &twin, nil
}

func (h *Hash) withoutContext() *Hash {
	if h.plain != nil {
		return h.plain
	}
	return h
}

// contextErr returns the error of any context that holds for the owner's calls.
func contextErr(owner any) error {
	var ctx context.Context
	switch owner := owner.(type) {
	case *Hash:
		ctx = owner.ctx
	case *Layout:
		ctx = owner.hash.ctx
	case *MerkleTree:
		ctx = owner.hash.ctx
	}
	if ctx == nil {
		return nil
	}
	return ctx.Err()
}
