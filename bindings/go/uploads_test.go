// The benchmark of writers: uploads that need an MD5 and a SHA-256, beside the standard library.

package hashjit_test

import (
	"crypto/md5"
	"crypto/sha256"
	"fmt"
	"io"
	"sync"
	"syscall"
	"testing"
	"time"
)

// An upload is given its bytes, and then asked for its digests.
type upload func() (w io.Writer, sum func() []byte)

func standardUpload() (io.Writer, func() []byte) {
	first, second := md5.New(), sha256.New()
	return io.MultiWriter(first, second), func() []byte { return second.Sum(first.Sum(nil)) }
}

func cpuTime(t testing.TB) time.Duration {
	var usage syscall.Rusage
	check(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func together(count int, work func(i int)) {
	var all sync.WaitGroup
	for i := 0; i < count; i++ {
		all.Add(1)
		go func(i int) {
			defer all.Done()
			work(i)
		}(i)
	}
	all.Wait()
}

// A load is 64 MiB in all, and no byte of it is written twice.
type load struct {
	uploads, writeSize int
	inTurn             bool // One goroutine writes to each in turn, so that no two writes overlap, as on slow sockets.
}

func (l load) run(start upload, data []byte) {
	each := len(data) / l.uploads
	if !l.inTurn {
		together(l.uploads, func(i int) {
			w, sum := start()
			for own := data[i*each:][:each]; len(own) > 0; own = own[l.writeSize:] {
				w.Write(own[:l.writeSize])
			}
			sum()
		})
		return
	}
	writers := make([]io.Writer, l.uploads)
	for i := range writers {
		w, sum := start()
		defer sum()
		writers[i] = w
	}
	for i := 0; i < len(data)/l.writeSize; i++ {
		writers[i%l.uploads].Write(data[i*l.writeSize:][:l.writeSize])
	}
}

func BenchmarkUploads(b *testing.B) {
	data := random(64 << 20)
	for _, l := range []load{{64, 64 << 10, false}, {64, 64 << 10, true}, {64, 1 << 10, false},
		{8, 64 << 10, false}, {2, 64 << 10, false}, {1, 64 << 10, false}, {1, 1 << 10, false}} {
		name := fmt.Sprintf("%dx%dKiB", l.uploads, l.writeSize>>10)
		if l.inTurn {
			name += "InTurn"
		}
		measure := func(b *testing.B, start upload) {
			b.SetBytes(int64(len(data)))
			l.run(start, data) // compiles the kernels
			b.ResetTimer()
			before := cpuTime(b)
			for i := 0; i < b.N; i++ {
				l.run(start, data)
			}
			b.ReportMetric(float64(b.N*len(data))/1e6/(cpuTime(b)-before).Seconds(), "MB/CPU-s")
		}
		b.Run(name+"/standard", func(b *testing.B) { measure(b, standardUpload) })
		b.Run(name+"/hashjit", func(b *testing.B) {
			group := uploadGroup(b)
			measure(b, func() (io.Writer, func() []byte) {
				w := group.Writer()
				return w, func() []byte { return w.Sum(nil) }
			})
		})
	}
}

// A whole upload of 1 KiB shares no lanes, and shows what it costs to make a writer.
func BenchmarkTinyUpload(b *testing.B) {
	data, group := random(1<<10), uploadGroup(b)
	b.Run("standard", func(b *testing.B) {
		for i := 0; i < b.N; i++ {
			standardSum(data)
		}
	})
	b.Run("hashjit", func(b *testing.B) {
		for i := 0; i < b.N; i++ {
			w := group.Writer()
			w.Write(data)
			w.Sum(nil)
		}
	})
}
