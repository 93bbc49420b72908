// What the library says of itself and of a hash's kernels.

package hashjit

/*
#include <hashjit/hashjit.h>

int hashjitGoWrite(uintptr_t context, uint8_t* text, size_t size); // in callbacks.go

static int on_text(void* context, const char* text, size_t size) {
  return hashjitGoWrite((uintptr_t)context, (uint8_t*)text, size);
}
static int backends(uintptr_t context) { return hashjit_backends(on_text, (void*)context); }
static int explain(const hashjit_hash* hash, const char* shape, hashjit_format format, uintptr_t context) {
  return hashjit_explain(hash, *shape ? shape : NULL, format, on_text, (void*)context);
}
*/
import "C"

import "strings"

// Format is the form of what Explain gives.
type Format uint8

// The first is for people, and the second for programs.
const (
	FormatText Format = C.HASHJIT_TEXT
	FormatJSON Format = C.HASHJIT_JSON
)

// Version returns the library's version.
func Version() string { return C.GoString(C.hashjit_version()) }

// Backends returns the backends that run on this machine.
func Backends() ([]string, error) {
	names, err := textOf(nil, func(context C.uintptr_t) C.int { return C.backends(context) })
	if err != nil {
		return nil, err
	}
	return strings.Split(names, ","), nil
}

// Explain compiles the kernels of a shape, such as "chain", and describes each. "" stands for the usual shapes.
func (h *Hash) Explain(shape string, format Format) (string, error) {
	terminated, err := cString(shape)
	if err != nil {
		return "", err
	}
	return textOf(h, func(context C.uintptr_t) C.int {
		return C.explain(h.handle, terminated, C.hashjit_format(format), context)
	})
}

func textOf(owner any, function func(context C.uintptr_t) C.int) (string, error) {
	var text strings.Builder
	err := (&callbacks{write: &text}).call(owner, function)
	return text.String(), err
}
