package hashjit

import (
	"runtime"
	"sync/atomic"
	"testing"
)

func md5Group(t *testing.T) *Group {
	h, err := Compile("md5", "")
	if err != nil {
		t.Fatal(err)
	}
	return NewGroup(h)
}

func (g *Group) queued() int {
	g.lock.Lock()
	defer g.lock.Unlock()
	return len(g.queue)
}

func TestWritesThatNeverOverlapShareABatch(t *testing.T) {
	g := md5Group(t)
	var last *Writer
	for i := 1; i < fullBatch; i++ {
		last = g.Writer()
		last.Write(make([]byte, chunkSize))
		if g.queued() != i {
			t.Fatalf("%d of %d writers wait for company", g.queued(), i)
		}
	}
	if last.Sum(nil); g.queued() != 0 {
		t.Fatalf("the batch left %d writers behind", g.queued())
	}
}

func TestAHugeWriteIsCopiedALittleAtATime(t *testing.T) {
	w := md5Group(t).Writer()
	w.Write(make([]byte, 50*chunkSize))
	if cap(w.backlog) > mostBacklog {
		t.Fatalf("the backlog grew to %d chunks", cap(w.backlog))
	}
}

func TestDroppedWritersLeaveNothingBehind(t *testing.T) {
	const writers = 300
	g, goroutines, data := md5Group(t), runtime.NumGoroutine(), make([]byte, 3*chunkSize)
	var collected atomic.Int32
	for i := 0; i < writers; i++ {
		w := g.Writer()
		runtime.SetFinalizer(w.streams[0], func(*Stream) { collected.Add(1) })
		w.Write(data[:len(data)-i*500])
	}
	await(t, "the writers and their goroutines are gone", func() bool {
		runtime.GC()
		return collected.Load() > writers-fullBatch && runtime.NumGoroutine() <= goroutines
	})
	runtime.KeepAlive(g)
}
