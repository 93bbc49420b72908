// The way from C back to readers, writers, progress functions and contexts. A file that exports to C may define
// nothing in C, so the other halves are beside their callers.

package hashjit

// #include <hashjit/hashjit.h>
import "C"

import (
	"io"
	"runtime/cgo"
	"unsafe"
)

type callbacks struct {
	read     io.Reader
	rewind   func() error
	write    io.Writer
	progress func(done, total uint64) error

	buffer   []byte // Readers and writers get Go's memory, which stays valid if they keep it.
	err      error  // why a callback cancelled the call
	panicked any
}

// call runs a C function that may call back. A callback's error or panic takes the place of its result.
func (c *callbacks) call(owner any, function func(context C.uintptr_t) C.int) error {
	handle := cgo.NewHandle(c)
	defer handle.Delete()
	err := call(owner, func() C.int { return function(C.uintptr_t(handle)) })
	if c.panicked != nil {
		panic(c.panicked)
	}
	if c.err != nil {
		return c.err
	}
	return err
}

// answer runs a callback. It holds back a panic, which would skip the library's cleaning up.
func answer(context C.uintptr_t, callback func(c *callbacks) error) (cancel C.int) {
	c := cgo.Handle(context).Value().(*callbacks)
	defer func() {
		if panicked := recover(); panicked != nil {
			c.panicked = panicked
		}
	}()
	cancel = 1
	if err := callback(c); err != nil {
		c.err = err
		return 1
	}
	return 0
}

//export hashjitGoRead
func hashjitGoRead(context C.uintptr_t, out *C.uint8_t, size *C.size_t) C.int {
	return answer(context, func(c *callbacks) error {
		room := unsafe.Slice((*byte)(out), *size)
		if cap(c.buffer) < len(room) {
			c.buffer = make([]byte, len(room))
		}
		// io.ReadAtLeast would drop an error that comes with bytes, and a reader needn't give it again.
		var got int
		var err error
		for got == 0 && err == nil {
			got, err = c.read.Read(c.buffer[:len(room)])
		}
		*size = C.size_t(copy(room, c.buffer[:got]))
		if err == io.EOF {
			return nil
		}
		return err
	})
}

//export hashjitGoRewind
func hashjitGoRewind(context C.uintptr_t) C.int {
	return answer(context, func(c *callbacks) error { return c.rewind() })
}

//export hashjitGoWrite
func hashjitGoWrite(context C.uintptr_t, text *C.uint8_t, size C.size_t) C.int {
	return answer(context, func(c *callbacks) error {
		c.buffer = append(c.buffer[:0], unsafe.Slice((*byte)(text), size)...)
		_, err := c.write.Write(c.buffer)
		return err
	})
}

//export hashjitGoProgress
func hashjitGoProgress(context C.uintptr_t, done, total C.uint64_t) C.int {
	return answer(context, func(c *callbacks) error { return c.progress(uint64(done), uint64(total)) })
}

//export hashjitGoIsDone
func hashjitGoIsDone(done C.uintptr_t) C.int {
	select {
	case <-cgo.Handle(done).Value().(<-chan struct{}):
		return 1
	default:
		return 0
	}
}
