package hashjit

import (
	"bytes"
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

// These objects are too small in Go to start a collection beside the live heap.
func TestMemoryInCStartsACollection(t *testing.T) {
	const liveBytes = 16 << 20
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	live, leaves, h := make([]byte, liveBytes), make([]byte, 1<<14), md5Group(t).hashes[0]
	layout, err := h.Layout("secret=16,input=1")
	must(err)
	for name, object := range map[string]struct {
		bytes int
		drop  func()
	}{
		"streams": {streamBytes, func() { h.newStream().Midstate() }},
		"hashes":  {hashBytes, func() { Compile("md5", "") }},
		"layouts": {layoutBytes, func() { layout.WithSecret(leaves[:16]) }},
		"trees":   {2 * len(leaves), func() { h.MerkleTree(TreeSSZ, leaves, nil, nil) }},
	} {
		await(t, "earlier objects are freed", func() bool {
			native.reviewing.Lock() // An earlier review would count these objects as in use.
			defer native.reviewing.Unlock()
			runtime.GC()
			return native.made.Load()-native.freed.Load() < liveBytes/4
		})
		// The goal is twice the heap's room. It varies, since other tests' chunks outlive several collections.
		before := memStats()
		for i := 0; i < int(before.NextGC)/object.bytes; i++ {
			object.drop()
		}
		await(t, name+" start a collection", func() bool { return memStats().NumForcedGC > before.NumForcedGC })
	}
	runtime.KeepAlive(live)
}

func memStats() (stats runtime.MemStats) {
	runtime.ReadMemStats(&stats)
	return stats
}

// The deadline only ends a failure.
func await(t *testing.T, event string, happened func() bool) {
	t.Helper()
	for start := time.Now(); !happened(); time.Sleep(time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("gave up waiting until %s", event)
		}
	}
}

func isWiped(data []byte) bool { return bytes.Count(data, []byte{0}) == len(data) }

func TestAPlainStreamMakesNothingInC(t *testing.T) {
	for _, spec := range []string{"sha256", "sha3-256", "blake2b"} {
		h, err := Compile(spec, "")
		must(err)
		s := h.newStream()
		for _, size := range []int{1, 500, 1 << 20, 3} {
			s.Write(bytes.Repeat([]byte{1}, size))
			s.Sum(nil)
		}
		if s.inC != nil {
			t.Errorf("%s moved to C", spec)
		}
		if s.Reset(); !isWiped(s.buffer[:]) || !isWiped(s.ownState()) {
			t.Errorf("Reset left some of %s's message", spec)
		}
	}
}

func TestChunksAreWiped(t *testing.T) {
	for _, size := range []int{10, chunkSize - 1} { // Only the longer joins a batch.
		for name, end := range map[string]func(*Writer){"Sum": func(w *Writer) { w.Sum(nil) }, "Reset": (*Writer).Reset} {
			w := md5Group(t).Writer()
			w.Write(bytes.Repeat([]byte{1}, size))
			copied := w.filling.bytes
			if end(w); !isWiped(copied) {
				t.Errorf("%s left some of %d bytes", name, size)
			}
		}
	}
}

func TestCopiesOfMessagesAreWiped(t *testing.T) {
	var p pack
	long, short := bytes.Repeat([]byte{1}, 100), []byte{1}
	p.fill([][]byte{short, short})
	outgrown := p.data
	p.fill([][]byte{long, long})
	longest := p.data
	p.fill([][]byte{short, short})
	if p.wipe(); !isWiped(outgrown) || !isWiped(longest) {
		t.Error(outgrown, longest)
	}
}
