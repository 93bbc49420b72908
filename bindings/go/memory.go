// Tells Go's collector of the memory that lies in C.
//
// Only Go's own allocations start a collection, and a handle takes a few bytes there whatever it holds in C. So
// the objects count their bytes here, and a collection starts when those have used up the heap's room to grow.

package hashjit

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

// About what each object takes in C, with Go's record of its finalizer.
const (
	hashBytes     = 64 << 10
	specByteBytes = 64 // more, for each byte of a program's text
	boundBytes    = 5 << 10
	contextBytes  = 512
	layoutBytes   = 1 << 10
	streamBytes   = 768
	subtreesBytes = 2 << 10 // more, for a long BLAKE3 stream
)

const leastGrowth = 8 << 20 // repays a collection of a small heap

// The numbers count bytes.
var native struct {
	made, freed atomic.Int64 // ever
	waitAbove   atomic.Int64 // of `made`, while a collection runs
	reviewing   sync.Mutex   // is held until a review's collection has ended
	inUse       int64        // what the last collection left, or fewer if there have been since
}

// freeWhenDropped has the collector call `free`, and counts the object's bytes until then.
func freeWhenDropped[T any](object *T, bytes int, free func(*T)) {
	runtime.SetFinalizer(object, func(object *T) {
		free(object)
		release(bytes)
	})
	hold(bytes)
}

func release(bytes int) { native.freed.Add(int64(bytes)) }

func hold(bytes int) {
	const reviewEvery = 1 << 20
	if made := native.made.Add(int64(bytes)); made%reviewEvery < int64(bytes) {
		review(made)
	}
}

// review starts a collection if one is due. Marking a large heap takes seconds, so the caller waits only if it has
// far outrun a collection. Without that wait, many goroutines would outrun the one that runs every finalizer.
func review(made int64) {
	if !native.reviewing.TryLock() {
		if made <= native.waitAbove.Load() {
			return
		}
		native.reviewing.Lock()
	}
	made = native.made.Load()
	held := made - native.freed.Load()
	if held < native.inUse {
		native.inUse = held
	}
	// The bytes in use earn room of their own, or a program that keeps its objects would be collected over and over.
	growth := held - native.inUse
	if !outgrowsHeap(growth - native.inUse/4) {
		native.reviewing.Unlock()
		return
	}
	native.waitAbove.Store(made + growth/4 + leastGrowth)
	go func() {
		defer native.reviewing.Unlock()
		collect()
		if native.inUse = made - native.freed.Load(); native.inUse < 0 {
			native.inUse = 0 // Younger objects were freed too.
		}
	}()
}

// outgrowsHeap reads the heap's goal, and so follows GOGC and GOMEMLIMIT.
func outgrowsHeap(growth int64) bool {
	if growth < leastGrowth {
		return false
	}
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/goal:bytes"}}
	metrics.Read(heap)
	return heap[0].Value.Uint64()+uint64(growth) > heap[1].Value.Uint64()
}

// collect returns once the finalizers have come to rest. Go has no call that waits for them.
func collect() {
	const pause, mostPauses = time.Millisecond, 1000
	runtime.GC()
	for i, freed := 0, int64(-1); i < mostPauses && freed != native.freed.Load(); i++ {
		freed = native.freed.Load()
		time.Sleep(pause)
		runtime.Gosched() // The finalizers may be waiting for a processor.
	}
}
