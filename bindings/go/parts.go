// The general batch, whose messages have several parts.

package hashjit

/*
#include <hashjit/hashjit.h>

enum { most_parts = 64 };

typedef struct {
  const uint8_t* data;
  size_t size, stride;
  const uint64_t* offsets;
} part;

// Go may not pass a pointer to an array of its own pointers. It may pass them as arguments, so this goes by value.
typedef struct {
  part items[most_parts];
  size_t count;
} part_list;

static int batch_of_parts(const hashjit_hash* hash, part_list given, size_t count, uint8_t* out, size_t size,
                          size_t stride, _Bool hex) {
  hashjit_part parts[most_parts];
  for (size_t i = 0; i < given.count; ++i) {
    const part* own = &given.items[i];
    parts[i] = (hashjit_part){own->data, own->size, own->stride, own->offsets, NULL, NULL};
  }
  const hashjit_output output = {out, size, stride, hex};
  return hashjit_batch(hash, parts, given.count, count, &output);
}
*/
import "C"

import (
	"errors"
	"fmt"
)

// Part is one piece of each message of a batch. A part only points at its bytes and tables.
type Part struct {
	form         form
	data         []byte
	size, stride int
	offsets      []uint64
	pieces       [][]byte
}

type form uint8

const (
	strided form = iota
	fixed
	packed
	scattered
)

// ConstantPart is the same bytes in every message.
func ConstantPart(bytes []byte) Part { return StridedPart(bytes, len(bytes), 0) }

// FixedPart is pieces of one size, back to back.
func FixedPart(data []byte, size int) Part {
	return Part{form: fixed, data: data, size: size, stride: size}
}

// StridedPart has `size` bytes at data[i*stride] as its piece i.
func StridedPart(data []byte, size, stride int) Part {
	return Part{form: strided, data: data, size: size, stride: stride}
}

// PackedPart has data[offsets[i]:offsets[i+1]] as its piece i.
func PackedPart(data []byte, offsets []uint64) Part {
	return Part{form: packed, data: data, offsets: offsets}
}

// ScatteredPart has pieces[i] as its piece i. Batch copies all these pieces, and then wipes the copy.
func ScatteredPart(pieces [][]byte) Part { return Part{form: scattered, pieces: pieces} }

// require checks that the part has `count` pieces, and that C will find each within the data.
func (p *Part) require(count int) error {
	switch p.form {
	case fixed:
		return requireWhole(p.data, count, p.size, "pieces")
	case strided:
		return requireSpaced(p.data, count, p.size, p.stride, "pieces")
	case packed:
		if len(p.offsets)-1 != count && (count != 0 || len(p.offsets) != 0) {
			return fmt.Errorf("hashjit: there are %d offsets for %d pieces, which need one more", len(p.offsets), count)
		}
		return requireOffsets(p.data, p.offsets)
	}
	if len(p.pieces) != count {
		return fmt.Errorf("hashjit: there are %d pieces for %d messages", len(p.pieces), count)
	}
	return nil
}

// Output is the place for a batch's results.
type Output struct {
	Data   []byte // holds exactly the results, or with a stride at least them
	Size   int    // of each result: 0 is the digest's, less cuts it, and more is long output
	Stride int    // 0 is back to back
	Hex    bool   // writes twice as many bytes, as lower-case hex
}

func (out Output) require(count, digestSize int) error {
	width := out.Size
	if width == 0 {
		width = digestSize
	}
	if out.Hex {
		width *= 2
	}
	if out.Size < 0 || width < 0 {
		return fmt.Errorf("hashjit: a result can't have %d bytes", out.Size)
	}
	if out.Stride == 0 {
		return requireWhole(out.Data, count, width, "results")
	}
	return requireSpaced(out.Data, count, width, out.Stride, "results")
}

// Batch hashes `count` messages. Message i is piece i of each part, in turn.
func (h *Hash) Batch(parts []Part, count int, out Output) error {
	if count < 0 {
		return errors.New("hashjit: the count of messages is negative")
	}
	if len(parts) > C.most_parts {
		return fmt.Errorf("hashjit: a batch has at most %d parts, not %d", C.most_parts, len(parts))
	}
	if err := out.require(count, h.digestSize); err != nil {
		return err
	}
	list := C.part_list{count: size(parts)}
	for i, part := range parts {
		if err := part.require(count); err != nil {
			return fmt.Errorf("%w, in part %d", err, i)
		}
		if part.form == scattered {
			var copies pack
			defer copies.wipe()
			copies.fill(part.pieces)
			part = PackedPart(copies.data, copies.offsets)
		}
		list.items[i] = C.part{pointer(part.data), C.size_t(part.size), C.size_t(part.stride), numbers(part.offsets)}
	}
	return call(h, func() C.int {
		return C.batch_of_parts(h.handle, list, C.size_t(count), pointer(out.Data), C.size_t(out.Size),
			C.size_t(out.Stride), C._Bool(out.Hex))
	})
}
