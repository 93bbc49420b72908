//go:build cgo

// The digests and streams, on libhashjit.

package sha256

import (
	"encoding/binary"
	"errors"
	"hash"
)

var (
	sha256 = &function{spec: "sha256", magic: "sha\x03", size: Size, iv: [8]uint32{
		0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}}
	sha224 = &function{spec: "sha224", magic: "sha\x02", size: Size224, iv: [8]uint32{
		0xc1059ed8, 0x367cd507, 0x3070dd17, 0xf70e5939, 0xffc00b31, 0x68581511, 0x64f98fa7, 0xbefa4fa4}}
)

// Sum256 returns the SHA-256 digest of data.
func Sum256(data []byte) [Size]byte { return sha256.digest(data) }

// Sum224 returns the SHA-224 digest of data.
func Sum224(data []byte) (digest [Size224]byte) {
	wide := sha224.digest(data)
	copy(digest[:], wide[:])
	return digest
}

// New returns a SHA-256 hash.Hash, which is also an encoding.BinaryMarshaler and BinaryUnmarshaler.
func New() hash.Hash { return newStream(sha256) }

// New224 is New for SHA-224.
func New224() hash.Hash { return newStream(sha224) }

// stream lives in Go's memory, so it needs no finalizer, and a write that fills no block makes no call to C.
type stream struct {
	tail     [BlockSize]byte // the bytes since the last whole block
	function *function
	state    [Size]byte
	length   uint64
}

func newStream(f *function) *stream {
	s := &stream{function: f}
	s.Reset()
	return s
}

func (s *stream) Size() int      { return s.function.size }
func (s *stream) BlockSize() int { return BlockSize }
func (s *stream) pending() int   { return int(s.length % BlockSize) }

func (s *stream) Reset() {
	for i, word := range s.function.iv {
		binary.BigEndian.PutUint32(s.state[4*i:], word)
	}
	s.tail, s.length = [BlockSize]byte{}, 0
}

func (s *stream) Write(data []byte) (int, error) {
	rest := data
	if pending := s.pending(); pending > 0 {
		taken := copy(s.tail[pending:], rest)
		rest = rest[taken:]
		if pending+taken == BlockSize {
			s.state = s.function.compress(s.state, s.tail[:])
		}
	}
	if whole := len(rest) &^ (BlockSize - 1); whole > 0 {
		s.state = s.function.compress(s.state, rest[:whole])
		rest = rest[whole:]
	}
	copy(s.tail[:], rest)
	s.length += uint64(len(data))
	return len(data), nil
}

// Sum changes nothing, so goroutines may call it together, as they may with crypto/sha256.
func (s *stream) Sum(prefix []byte) []byte {
	var blocks [2 * BlockSize]byte
	padded := blocks[:(s.pending()+9+BlockSize-1)&^(BlockSize-1)]
	padded[copy(padded, s.tail[:s.pending()])] = 0x80
	binary.BigEndian.PutUint64(padded[len(padded)-8:], 8*s.length)
	digest := s.function.compress(s.state, padded)
	return append(prefix, digest[:s.Size()]...)
}

// A marshalled state is the magic, the state, a block that starts with the pending bytes, and the length.
const (
	stateAt        = 4
	tailAt         = stateAt + Size
	lengthAt       = tailAt + BlockSize
	marshalledSize = lengthAt + 8
)

func (s *stream) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

func (s *stream) AppendBinary(prefix []byte) ([]byte, error) {
	var saved [marshalledSize]byte
	copy(saved[:], s.function.magic)
	copy(saved[stateAt:], s.state[:])
	copy(saved[tailAt:], s.tail[:s.pending()])
	binary.BigEndian.PutUint64(saved[lengthAt:], s.length)
	return append(prefix, saved[:]...), nil
}

func (s *stream) UnmarshalBinary(saved []byte) error {
	if len(saved) < stateAt || string(saved[:stateAt]) != s.function.magic {
		return errors.New("hashjit/sha256: the saved state isn't one of " + s.function.spec)
	}
	if len(saved) != marshalledSize {
		return errors.New("hashjit/sha256: the saved state has the wrong size")
	}
	copy(s.state[:], saved[stateAt:])
	copy(s.tail[:], saved[tailAt:lengthAt])
	s.length = binary.BigEndian.Uint64(saved[lengthAt:])
	return nil
}
