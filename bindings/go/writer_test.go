package hashjit_test

import (
	"bytes"
	"crypto/md5"
	"crypto/sha512"
	"fmt"
	"hash"
	"io"
	"math/rand"
	"runtime"
	"testing"

	"hashjit"
)

var _ hash.Hash = (*hashjit.Writer)(nil)

func uploadGroup(t testing.TB) *hashjit.Group {
	return hashjit.NewGroup(compile(t, "md5"), compile(t, "sha256"))
}

func standardSum(data []byte) []byte {
	w, sum := standardUpload()
	w.Write(data)
	return sum()
}

// Every writer takes its own random course of tiny, ordinary and huge writes, sums and resets.
func TestWritersAgreeWithTheStandardLibrary(t *testing.T) {
	data := random(2 << 20)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, processors := range []int{1, 2, 64} {
		for _, writers := range []int{1, 3, 64} {
			t.Run(fmt.Sprintf("%d writers on %d", writers, processors), func(t *testing.T) {
				runtime.GOMAXPROCS(processors)
				group := uploadGroup(t)
				together(writers, func(i int) { takeRandomCourse(t, group.Writer(), data, int64(100*processors+i)) })
			})
		}
	}
}

func takeRandomCourse(t *testing.T, w *hashjit.Writer, data []byte, seed int64) {
	chance := rand.New(rand.NewSource(seed))
	standard, sum := standardUpload()
	for step := 0; step < 25; step++ {
		sizes := []int{0, chance.Intn(200), chance.Intn(9000), 64 << 10, 64 << 10, chance.Intn(1 << 20)}
		piece := data[chance.Intn(1<<20):][:sizes[chance.Intn(len(sizes))]]
		standard.Write(piece)
		if n, err := w.Write(piece); n != len(piece) || err != nil {
			t.Error(n, err)
		}
		switch chance.Intn(12) {
		case 0:
			equal(t, w.Sum([]byte("x")), join([]byte("x"), sum()))
		case 1:
			w.Reset()
			standard, sum = standardUpload()
		}
	}
	equal(t, w.Sum(nil), sum())
}

func TestWriteDoesNotKeepItsArgument(t *testing.T) {
	group, data := uploadGroup(t), random(1<<20)
	together(20, func(int) {
		w, buffer := group.Writer(), make([]byte, 64<<10)
		for rest := data; len(rest) > 0; rest = rest[len(buffer):] {
			copy(buffer, rest)
			w.Write(buffer)
			buffer[0]++
		}
		equal(t, w.Sum(nil), standardSum(data))
	})
}

// The stalled uploads go on only after the others have ended, so any wait for them is a deadlock.
func TestAStalledUploadHoldsUpNoOther(t *testing.T) {
	group, data := uploadGroup(t), random(1<<20)
	stalls, wanted := []int{0, 1, 64 << 10, 100_000, 600_000}, standardSum(data)
	senders, sums := make([]*io.PipeWriter, len(stalls)), make(chan []byte)
	for i, sent := range stalls {
		var body io.Reader
		body, senders[i] = io.Pipe()
		go func() {
			w := group.Writer()
			io.Copy(w, body)
			sums <- w.Sum(nil)
		}()
		senders[i].Write(data[:sent])
	}
	for _, others := range []int{1, 2, 40} {
		together(others, func(int) {
			w := group.Writer()
			io.Copy(w, bytes.NewReader(data))
			equal(t, w.Sum(nil), wanted)
		})
	}
	for i, sent := range stalls {
		senders[i].Write(data[sent:])
		senders[i].Close()
		equal(t, <-sums, wanted)
	}
}

func TestUnlikeHashesInOneGroup(t *testing.T) {
	blake3, data := compile(t, "blake3"), random(300_001)
	group := hashjit.NewGroup(compile(t, "sha512"), blake3, compile(t, "md5"))
	together(20, func(i int) {
		w, own := group.Writer(), data[i*9999:]
		w.Write(own)
		long, short := sha512.Sum512(own), md5.Sum(own)
		digests := w.Sums()
		for at, wanted := range [][]byte{long[:], ok(blake3.Digest(own)), short[:]} {
			equal(t, digests[at], wanted)
		}
		if w.Size() != 64+32+16 || w.BlockSize() != 128 {
			t.Error(w.Size(), w.BlockSize())
		}
	})
}
