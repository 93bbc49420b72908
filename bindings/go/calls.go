// What every call into C needs: errors, pointers and room for the output.
//
// Bytes go to C as uint8_t*, through a small C function where the library takes a void*. Given a void*, cgo
// refuses an array that lies in a struct beside a pointer.

package hashjit

// #include <hashjit/hashjit.h>
import "C"

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"unsafe"
)

// ErrCheckFailed is wrapped by the error for a wrong proof or path.
var ErrCheckFailed = errors.New("hashjit: a check failed")

// call runs a C function and keeps its handle's owner alive. The cause of a failure belongs to the thread, so
// the goroutine stays on it.
func call(owner any, function func() C.int) error {
	if err := contextErr(owner); err != nil { // The library asks only in long calls.
		return err
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	status := function()
	runtime.KeepAlive(owner)
	switch status {
	case C.HASHJIT_OK:
		return nil
	case C.HASHJIT_CHECK_FAILED:
		return fmt.Errorf("%w: %s", ErrCheckFailed, C.GoString(C.hashjit_last_error()))
	case C.HASHJIT_CANCELLED:
		if err := contextErr(owner); err != nil {
			return err
		}
	}
	return errors.New("hashjit: " + C.GoString(C.hashjit_last_error()))
}

// shortCall is call for a function that may safely run twice. Only a failure needs the thread, to learn its cause.
func shortCall(h *Hash, function func() C.int) error {
	if h.ctx == nil && function() == C.HASHJIT_OK {
		runtime.KeepAlive(h)
		return nil
	}
	return call(h, function)
}

// output is call for a function that writes `count` results of `each` bytes.
func output(owner any, count, each int, write func(out *C.uint8_t) C.int) ([]byte, error) {
	out, err := room(count, each)
	if err == nil {
		err = call(owner, func() C.int { return write(pointer(out)) })
	}
	if err != nil {
		return nil, err
	}
	return out, nil
}

func room(count, each int) ([]byte, error) {
	const most = math.MaxInt >> 16 // Go panics at about twice this.
	if count < 0 || each < 0 || (count > 0 && each > most/count) {
		return nil, fmt.Errorf("hashjit: there can't be %d outputs of %d bytes", count, each)
	}
	return make([]byte, count*each), nil
}

// requireWhole checks that the data is `count` items of `each` bytes. It divides, since a product may overflow.
func requireWhole(data []byte, count, each int, items string) error {
	if (each == 0 && len(data) == 0) || (each != 0 && len(data)%each == 0 && len(data)/each == count) {
		return nil
	}
	return fmt.Errorf("hashjit: %d bytes aren't %d %s of %d", len(data), count, items, each)
}

// requireSpaced checks that the data holds `count` items of `each` bytes, which start `stride` bytes apart.
func requireSpaced(data []byte, count, each, stride int, items string) error {
	spare := len(data) - each
	if each >= 0 && stride >= 0 && (count == 0 || (spare >= 0 && (stride == 0 || count-1 <= spare/stride))) {
		return nil
	}
	return fmt.Errorf("hashjit: %d bytes don't hold %d %s of %d, %d apart", len(data), count, items, each, stride)
}

// requireOffsets checks only the last offset, since the library refuses offsets that fall.
func requireOffsets(data []byte, offsets []uint64) error {
	if len(offsets) == 0 || offsets[len(offsets)-1] <= uint64(len(data)) {
		return nil
	}
	return fmt.Errorf("hashjit: the last offset, %d, is beyond the data's %d bytes", offsets[len(offsets)-1], len(data))
}

func (h *Hash) requireDigest(value []byte, name string) error {
	if len(value) != h.digestSize {
		return fmt.Errorf("hashjit: %s has %d bytes, and a digest has %d", name, len(value), h.digestSize)
	}
	return nil
}

// share rounds down, and is 0 where there is nobody to share between.
func share(total, count int) int {
	if count == 0 {
		return 0
	}
	return total / count
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func wipe(data []byte) {
	for i := range data {
		data[i] = 0
	}
}

func first[T any](items []T) *T {
	if len(items) == 0 {
		return nil
	}
	return &items[0]
}

func pointer(data []byte) *C.uint8_t     { return (*C.uint8_t)(first(data)) }
func numbers(items []uint64) *C.uint64_t { return (*C.uint64_t)(first(items)) }
func size[T any](items []T) C.size_t     { return C.size_t(len(items)) }

// withZero returns the text with a zero after it.
func withZero(text string) ([]byte, error) {
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("hashjit: the text holds a zero byte")
	}
	return append([]byte(text), 0), nil
}

// cString returns a C string in Go's memory.
func cString(text string) (*C.char, error) {
	bytes, err := withZero(text)
	return (*C.char)(unsafe.Pointer(first(bytes))), err
}
