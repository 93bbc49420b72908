// The calls into libhashjit. States go in and out by copy, since before Go 1.24 a pointer given to C moves its
// target to the heap.

package sha256

/*
#cgo pkg-config: hashjit
#include <hashjit/hashjit.h>

typedef struct { uint8_t bytes[32]; int status; } result;

static result digest(const hashjit_hash* hash, const uint8_t* data, size_t size) {
  result out = {{0}, 0};
  out.status = hashjit_digest(hash, data, size, out.bytes);
  return out;
}

static result compress(const hashjit_hash* hash, result state, const uint8_t* blocks, size_t count) {
  state.status = hashjit_compress(hash, state.bytes, sizeof state.bytes, blocks, count);
  return state;
}
*/
import "C"

import (
	"runtime"
	"sync"
	"unsafe"
)

// function is compiled at its first use, and kept for good.
type function struct {
	spec, magic string
	size        int
	iv          [8]uint32

	once   sync.Once
	handle *C.hashjit_hash
	cause  string // why there is no handle
}

func (f *function) compiled() *C.hashjit_hash {
	f.once.Do(f.compile)
	if f.cause != "" {
		panic("hashjit/sha256: " + f.cause)
	}
	return f.handle
}

// compile also hashes once, which makes the kernel of a named backend, so that no later call has a reason to fail.
func (f *function) compile() {
	runtime.LockOSThread() // the cause of a failure belongs to the thread
	defer runtime.UnlockOSThread()
	var handle *C.hashjit_hash
	spec := []byte(f.spec + "\x00")
	if C.hashjit_compile((*C.char)(unsafe.Pointer(&spec[0])), nil, &handle) != C.HASHJIT_OK ||
		C.digest(handle, nil, 0).status != C.HASHJIT_OK {
		f.cause = C.GoString(C.hashjit_last_error())
	}
	f.handle = handle
}

func bytesOf(result C.result) [Size]byte {
	if result.status != C.HASHJIT_OK {
		panic("hashjit/sha256: the library refused a call")
	}
	return *(*[Size]byte)(unsafe.Pointer(&result.bytes))
}

func (f *function) digest(data []byte) [Size]byte {
	if len(data) == 0 {
		return bytesOf(C.digest(f.compiled(), nil, 0))
	}
	return bytesOf(C.digest(f.compiled(), (*C.uint8_t)(&data[0]), C.size_t(len(data))))
}

// compress takes one or more whole blocks.
func (f *function) compress(state [Size]byte, blocks []byte) [Size]byte {
	var before C.result
	*(*[Size]byte)(unsafe.Pointer(&before.bytes)) = state
	return bytesOf(C.compress(f.compiled(), before, (*C.uint8_t)(&blocks[0]), C.size_t(len(blocks)/BlockSize)))
}
