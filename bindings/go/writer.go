//go:build cgo

// Writers: the side of a Group that one upload sees.

package hashjit

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Writer is a hash.Hash whose digest is those of its group's hashes, back to back. One goroutine at a time may
// use it. It needs no closing, and it panics where a Stream does.
type Writer struct {
	group   *Group
	streams []*Stream // one for each hash
	filling *chunk    // the bytes since the last full chunk, or nil

	// The group's lock guards the rest. A batch may use the streams for as long as there is a backlog.
	backlog []*chunk  // oldest first
	waiting bool      // for the backlog to shrink to `wanted`
	wanted  int       // in chunks
	shrunk  sync.Cond // ends that wait
	err     error     // of a batch that this writer was in
}

// Writer starts a message.
func (g *Group) Writer() *Writer {
	w := &Writer{group: g, streams: make([]*Stream, len(g.hashes))}
	w.shrunk.L = &g.lock
	for i, h := range g.hashes {
		w.streams[i] = h.newStream()
	}
	return w
}

// Size returns the bytes of all the digests together.
func (w *Writer) Size() int {
	size := 0
	for _, stream := range w.streams {
		size += stream.Size()
	}
	return size
}

// BlockSize returns that of the group's first hash.
func (w *Writer) BlockSize() int { return w.streams[0].BlockSize() }

// Write copies the data, and may return before it is hashed. It never returns an error.
func (w *Writer) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		if w.filling == nil {
			w.filling = newChunk()
		}
		rest = w.filling.fill(rest)
		if len(w.filling.bytes) == chunkSize {
			w.submit(mostBacklog - 1)
		}
	}
	return len(data), nil
}

// Sum appends the digests of the message so far, back to back. The message may go on.
func (w *Writer) Sum(prefix []byte) []byte {
	w.flush()
	for _, stream := range w.streams {
		prefix = stream.Sum(prefix)
	}
	return prefix
}

// Sums is Sum with a slice for each of the group's hashes.
func (w *Writer) Sums() [][]byte {
	w.flush()
	digests := make([][]byte, len(w.streams))
	for i, stream := range w.streams {
		digests[i] = stream.Sum(nil)
	}
	return digests
}

// Reset starts a new message.
func (w *Writer) Reset() {
	w.dropFilling()
	w.submit(0) // The streams are ours again once the backlog is gone.
	for _, stream := range w.streams {
		stream.Reset()
	}
}

// flush brings the streams up to date.
func (w *Writer) flush() {
	const leastToShare = 4 << 10 // Fewer bytes aren't worth the wait for a batch.
	last := w.filling
	if last == nil || len(last.bytes) >= leastToShare {
		w.submit(0)
		return
	}
	w.filling = nil
	w.submit(0)
	for _, stream := range w.streams {
		stream.Write(last.bytes)
	}
	last.recycle()
}

// submit hands the group any chunk in the making, and returns once the backlog has at most `wanted` chunks.
func (w *Writer) submit(wanted int) {
	next := w.filling
	w.filling = nil
	must(w.group.submit(w, next, wanted))
}

func (w *Writer) dropFilling() {
	if w.filling != nil {
		w.filling.recycle()
		w.filling = nil
	}
}

// A chunk is what one lane hashes in one batch. Equal sizes keep the lanes full, whatever the writes' sizes.
type chunk struct{ bytes []byte }

var chunksMade atomic.Uint32

// Go starts large objects on a page, and the lanes would then all read through one set of the cache. So each
// new chunk starts a line later.
var chunks = sync.Pool{New: func() any {
	const line, page = 64, 4096
	start := chunksMade.Add(1) * line % page
	c := &chunk{make([]byte, page+chunkSize)[start : start : start+chunkSize]}
	runtime.SetFinalizer(c, func(c *chunk) { wipe(c.bytes) }) // for a dropped writer's
	return c
}}

func newChunk() *chunk { return chunks.Get().(*chunk) }

// recycle wipes the chunk, which may hold a key, as under hmac.New.
func (c *chunk) recycle() {
	wipe(c.bytes)
	c.bytes = c.bytes[:0]
	chunks.Put(c)
}

// fill returns the data that didn't fit.
func (c *chunk) fill(data []byte) []byte {
	taken := copy(c.bytes[len(c.bytes):chunkSize], data)
	c.bytes = c.bytes[:len(c.bytes)+taken]
	return data[taken:]
}
