//go:build go1.25

package hashjit

// #include <hashjit/hashjit.h>
import "C"

import (
	"hash"
	"runtime"
)

// Clone makes a stream a hash.Cloner, which Go has from 1.25 on.
func (s *Stream) Clone() (hash.Cloner, error) {
	if s.inC == nil {
		clone := *s
		clone.wide = append([]byte(nil), s.wide...)
		return &clone, nil
	}
	clone, original := s.hash.newStream(), s.inC
	err := clone.adopt(func(out **C.hashjit_stream) C.int { return C.hashjit_stream_copy(original.handle, out) })
	runtime.KeepAlive(original)
	if err != nil {
		return nil, err
	}
	clone.buffer, clone.held, clone.squeezing = s.buffer, s.held, s.squeezing
	return clone, nil
}
