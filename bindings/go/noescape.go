//go:build go1.24

// These calls of a stream keep no pointer, and never call Go since a stream has no context. So a stream and its
// bytes may stay on the stack. Go can be told so from 1.24 on.

package hashjit

/*
#cgo noescape compress_both
#cgo nocallback compress_both
#cgo noescape update_both
#cgo nocallback update_both
#cgo noescape resume_digest
#cgo nocallback resume_digest
#cgo noescape resume_stream
#cgo nocallback resume_stream
#cgo noescape hashjit_stream_digest
#cgo nocallback hashjit_stream_digest
*/
import "C"
