// Forms batches from the chunks of many writers.
//
// Writes from sockets seldom overlap in time, so a Write that hashed before it returned would find no company.
// Instead it copies its bytes into chunks, which join the writer's backlog, and the writer joins its group's
// queue. A batch takes writers from the front of the queue, hashes the oldest chunk of each side by side, and
// puts those that have more at the back.
//
// A batch starts when the queue fills the lanes, or when a writer can't go on without one: its backlog is full,
// or it wants its digests. So a writer only ever waits for hashing, and never for another's next Write.
//
// A writer with a backlog is in the queue or in one batch, and any other is unknown to the group. A goroutine
// lives for one batch. An idle group thus has no goroutine, and holds fewer than fullBatch writers.

package hashjit

/*
#include <hashjit/hashjit.h>

enum { most_pieces = 16 };

// Go may not pass a pointer to an array of its own pointers. It may pass them as arguments, so this goes by value.
typedef struct {
  hashjit_stream* streams[most_pieces];
  const uint8_t* data[most_pieces];
  size_t sizes[most_pieces];
  size_t count;
} pieces;

static int update_many(pieces all) {
  const void* data[most_pieces];
  for (size_t i = 0; i < all.count; ++i) data[i] = all.data[i];
  return hashjit_stream_update_many(all.streams, data, all.sizes, all.count);
}
*/
import "C"

import (
	"runtime"
	"sync"
	"time"
)

const (
	chunkSize   = 64 << 10 // in bytes
	mostBacklog = 4        // in chunks; it lets a burst on one socket wait for bursts on others

	// The sizes of batches count writers.
	fullBatch = C.most_pieces // is worth starting although nobody waits for it
	fairBatch = 8             // is worth another core if somebody does
)

// Group makes writers that share lanes. Any number of goroutines may use it, and it needs no closing.
type Group struct {
	hashes      []*Hash
	mostRunning int

	lock      sync.Mutex
	queue     []*Writer
	running   int           // batches
	starting  bool          // whether a goroutine is on its way to take a batch
	waiting   int           // writers
	submitted int           // chunks, ever
	credit    time.Duration // see gather
	nextYield time.Time
}

// NewGroup returns a group whose writers compute each of the hashes. It uses up to as many cores as GOMAXPROCS
// is now.
func NewGroup(hash *Hash, more ...*Hash) *Group {
	return &Group{hashes: append([]*Hash{hash}, more...), mostRunning: runtime.GOMAXPROCS(0)}
}

// submit adds any chunk to the writer's backlog, and returns once that has at most `wanted` chunks.
func (g *Group) submit(w *Writer, next *chunk, wanted int) error {
	g.lock.Lock()
	defer g.lock.Unlock()
	if next != nil {
		if len(w.backlog) == 0 {
			g.queue = append(g.queue, w)
		}
		w.backlog = append(w.backlog, next)
		g.submitted++
		g.startBatch()
	}
	if len(w.backlog) > wanted && g.running == 0 {
		g.gather()
	}
	// To run a batch here, where no other runs, spares a lone writer any change of goroutine.
	for len(w.backlog) > wanted && g.running == 0 {
		g.runBatch()
	}
	if len(w.backlog) > wanted {
		w.waiting, w.wanted = true, wanted
		g.waiting++
		g.startBatch()
		for w.waiting {
			w.shrunk.Wait()
		}
	}
	return w.err
}

// gather yields, so that goroutines that wait for a processor can bring their chunks. A yield may also bring
// nothing, or run other work for milliseconds. So it keeps an account of the time that yields save and cost,
// and pauses them when that is overdrawn.
func (g *Group) gather() {
	const (
		chunkWorth = 100 * time.Microsecond // about what lanes save on one
		mostCredit = 20 * time.Millisecond  // outlasts a hitch, such as a collection
		leastCost  = 200 * time.Microsecond // makes a lone writer's yields rare
		pauseRatio = 4                      // of a pause to the debt before it
	)
	start, before := time.Now(), g.submitted
	if start.Before(g.nextYield) {
		return
	}
	g.lock.Unlock()
	runtime.Gosched()
	g.lock.Lock()
	g.credit += time.Duration(g.submitted-before)*chunkWorth - time.Since(start) - leastCost
	if g.credit > mostCredit {
		g.credit = mostCredit
	} else if g.credit < 0 {
		g.nextYield, g.credit = time.Now().Add(-pauseRatio*g.credit), 0
	}
}

// startBatch starts a goroutine for the next batch, if one is due.
func (g *Group) startBatch() {
	if g.starting || !g.batchIsDue() {
		return
	}
	g.starting = true
	go func() {
		g.lock.Lock()
		defer g.lock.Unlock()
		if len(g.queue) < fullBatch {
			g.gather()
		}
		g.starting = false
		if g.batchIsDue() {
			g.runBatch()
		}
	}()
}

func (g *Group) batchIsDue() bool {
	switch {
	case g.running == g.mostRunning:
		return false
	case g.waiting == 0:
		return len(g.queue) >= fullBatch
	default: // A few writers do better to join those of a running batch when it ends.
		return g.running == 0 || len(g.queue) >= fairBatch
	}
}

// A piece is one writer's part in a batch.
type piece struct {
	writer *Writer
	chunk  *chunk
}

func (g *Group) takeBatch() []piece {
	count := len(g.queue)
	if count > fullBatch {
		count = fullBatch
	}
	batch := make([]piece, count)
	for i, w := range g.queue[:count] {
		batch[i] = piece{w, w.backlog[0]}
	}
	g.queue = dropFirst(g.queue, count)
	g.running++
	return batch
}

// runBatch is called with the lock, and lets go of it while it hashes.
func (g *Group) runBatch() {
	batch := g.takeBatch()
	g.startBatch()
	g.lock.Unlock()
	err := g.hash(batch)
	for _, done := range batch {
		done.chunk.recycle()
	}
	g.lock.Lock()
	for _, done := range batch {
		w := done.writer
		if w.backlog = dropFirst(w.backlog, 1); len(w.backlog) > 0 {
			g.queue = append(g.queue, w)
		}
		if err != nil {
			w.err = err
		}
		if w.waiting && len(w.backlog) <= w.wanted {
			w.waiting = false
			g.waiting--
			w.shrunk.Signal()
		}
	}
	g.running--
	g.startBatch()
}

func (g *Group) hash(batch []piece) error {
	all := C.pieces{count: C.size_t(len(batch))}
	for function := range g.hashes {
		for i, each := range batch {
			stream := each.writer.streams[function]
			if err := stream.settleInC(); err != nil {
				return err
			}
			all.streams[i] = stream.inC.handle
			all.data[i], all.sizes[i] = pointer(each.chunk.bytes), size(each.chunk.bytes)
		}
		if err := call(batch, func() C.int { return C.update_many(all) }); err != nil {
			return err
		}
	}
	return nil
}

// dropFirst keeps the slice's memory, and leaves nothing in it that the collector would have to keep.
func dropFirst[T any](items []*T, count int) []*T {
	kept := copy(items, items[count:])
	for i := kept; i < len(items); i++ {
		items[i] = nil
	}
	return items[:kept]
}
