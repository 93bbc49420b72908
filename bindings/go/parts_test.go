package hashjit_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"strings"
	"testing"

	"hashjit"
)

// everyForm returns a part of each form, and the messages that they make.
func everyForm(count int) ([]hashjit.Part, [][]byte) {
	data, offsets := random(40*count+40), []uint64{3}
	pieces, messages := make([][]byte, count), make([][]byte, count)
	for i := range messages {
		offsets = append(offsets, offsets[i]+uint64(i%37))
		pieces[i] = data[i:][:i%7]
		messages[i] = join([]byte("salt"), data[5*i:][:5], data[9*i:][:2], data[offsets[i]:offsets[i+1]], pieces[i])
	}
	return []hashjit.Part{hashjit.ConstantPart([]byte("salt")), hashjit.FixedPart(data[:5*count], 5),
		hashjit.StridedPart(data, 2, 9), hashjit.PackedPart(data, offsets), hashjit.ScatteredPart(pieces), {}}, messages
}

func TestPartsOfEveryFormGiveResultsOfEveryForm(t *testing.T) {
	h, shake, key := compile(t, "sha256"), compile(t, "shake128"), random(20)
	keyed := ok(h.Bind(hashjit.Arguments{"hmac_key": key}))
	for _, count := range []int{0, 1, 2, 300} {
		parts, messages := everyForm(count)
		expect := func(h *hashjit.Hash, out hashjit.Output, result func(message []byte) []byte) {
			t.Helper()
			var wanted []byte
			for _, message := range messages {
				wanted = append(wanted, result(message)...)
			}
			out.Data = bytes.Repeat([]byte("\n"), len(wanted))
			check(t, h.Batch(parts, count, out))
			equal(t, out.Data, wanted)
		}
		expect(h, hashjit.Output{}, func(m []byte) []byte { return sha(m) })
		expect(keyed, hashjit.Output{Size: 12}, func(m []byte) []byte { return standardHMAC(key, m)[:12] })
		expect(h, hashjit.Output{Stride: 65, Hex: true}, func(m []byte) []byte { return []byte(hex.EncodeToString(sha(m)) + "\n") })
		expect(shake, hashjit.Output{Size: 200}, func(m []byte) []byte { return ok(shake.XOF(m, 200)) })
	}
}

func TestResultsMayLieBesideTheirMessages(t *testing.T) {
	records := random(2 * 40)
	first, second := join(records[:8]), join(records[40:48])
	parts := []hashjit.Part{hashjit.StridedPart(records[:48], 8, 40)}
	check(t, compile(t, "sha256").Batch(parts, 2, hashjit.Output{Data: records[8:], Stride: 40}))
	equal(t, records, join(first, sha(first), second, sha(second)))
}

// Most of these would make C read or write beyond a slice.
func TestABatchChecksEveryBound(t *testing.T) {
	const most = math.MaxInt
	h, data, room := compile(t, "sha256"), random(10), make([]byte, 64)
	refused := func(cause string, count int, out hashjit.Output, parts ...hashjit.Part) {
		t.Helper()
		if err := h.Batch(parts, count, out); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("expected %q, not %v", cause, err)
		}
	}
	good, out := hashjit.FixedPart(data, 5), hashjit.Output{Data: room}
	refused("2 pieces of 6, in part 1", 2, out, good, hashjit.FixedPart(data, 6))
	refused("2 pieces of -5", 2, out, hashjit.FixedPart(data, -5))
	refused("2 pieces of 2, 9 apart", 2, out, hashjit.StridedPart(data, 2, 9))
	refused("of 11, 0 apart", 2, out, hashjit.StridedPart(data, 11, 0))
	refused("apart", 2, out, hashjit.StridedPart(data, 2, most))
	refused("-1 apart", 2, out, hashjit.StridedPart(data, 2, -1))
	refused("of -1", 2, out, hashjit.StridedPart(data, -1, 1))
	refused("2 offsets for 2", 2, out, hashjit.PackedPart(data, []uint64{0, 1}))
	refused("beyond the data", 2, out, hashjit.PackedPart(data, []uint64{0, 1, 11}))
	refused("offsets fall", 2, out, good, hashjit.PackedPart(data, []uint64{0, 1 << 40, 10}))
	refused("1 pieces for 2", 2, out, hashjit.ScatteredPart([][]byte{data}))
	refused("at most 64 parts", 2, out, make([]hashjit.Part, 65)...)
	refused("overlaps", 2, out, good, hashjit.FixedPart(room, 32))
	refused("negative", -1, hashjit.Output{})
	refused("3 results of 32", 3, out)
	refused("2 results of 64", 2, hashjit.Output{Data: room, Hex: true}, good)
	refused("33 apart", 2, hashjit.Output{Data: room, Stride: 33}, good)
	refused("stride", 2, hashjit.Output{Data: room, Stride: 31}, good)
	refused("can't have -1", 2, hashjit.Output{Data: room, Size: -1}, good)
	refused("can't have", 2, hashjit.Output{Data: room, Size: most, Stride: 1, Hex: true}, good)
	refused("sponge", 1, hashjit.Output{Data: room, Size: 64})
	equal(t, room, make([]byte, 64))
}

// The job is 4,096 values of 8 to 47 bytes, each after a salt of 16, hashed to hex.
func BenchmarkSaltedColumn(b *testing.B) {
	const count = 4096
	h, salt, data, text := eager(b, "sha256"), random(16), random(48*count), make([]byte, 64*count)
	offsets := make([]uint64, count+1)
	for i := 0; i < count; i++ {
		offsets[i+1] = offsets[i] + uint64(8+i%40)
	}
	joined := append(make([]byte, 0, 64), salt...)
	parts := []hashjit.Part{hashjit.ConstantPart(salt), hashjit.PackedPart(data, offsets)}
	beside(b, "4096", func() {
		for i := 0; i < count; i++ {
			digest := sha256.Sum256(append(joined, data[offsets[i]:offsets[i+1]]...))
			hex.Encode(text[64*i:], digest[:])
		}
	}, func() { must(h.Batch(parts, count, hashjit.Output{Data: text, Hex: true})) })
}
