//go:build go1.25

package hashjit

// #include <hashjit/hashjit.h>
import "C"

import "hash"

// Clone makes a stream a hash.Cloner, which Go has from 1.25 on.
func (s *Stream) Clone() (hash.Cloner, error) {
	var handle *C.hashjit_stream
	if err := call(s, func() C.int { return C.hashjit_stream_copy(s.handle, &handle) }); err != nil {
		return nil, err
	}
	return adoptStream(s.hash, handle), nil
}
