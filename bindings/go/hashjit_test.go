package hashjit_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding"
	"encoding/hex"
	"fmt"
	"math/rand"
	"runtime"
	"testing"

	"hashjit"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func compile(t testing.TB, spec string) *hashjit.Hash {
	h, err := hashjit.Compile(spec, "")
	check(t, err)
	return h
}

// ok returns a call's result, where the call has no reason to fail.
func ok[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func equal(t testing.TB, got, wanted []byte) {
	t.Helper()
	if !bytes.Equal(got, wanted) {
		t.Errorf("got %.70x, not %.70x", got, wanted)
	}
}

func join(parts ...[]byte) []byte { return bytes.Join(parts, nil) }

// sha is the standard library's SHA-256 of the parts together.
func sha(parts ...[]byte) []byte { return chained(join(parts...), 1) }

func random(size int) []byte {
	data := make([]byte, size)
	rand.New(rand.NewSource(1)).Read(data)
	return data
}

func chained(value []byte, times int) []byte {
	for ; times > 0; times-- {
		digest := sha256.Sum256(value)
		value = digest[:]
	}
	return value
}

func TestAnySpec(t *testing.T) {
	h := compile(t, "sha256,rounds=90")
	digest, err := h.Digest([]byte("abc"))
	check(t, err)
	if fmt.Sprintf("%x", digest) != "6186307fc058f80b61f08bc930adf9dbe1d4f1319d46732e3c4bdfb6fdad437a" {
		t.Fatalf("%x", digest)
	}
	before, after := h.Stream(), h.Stream()
	before.Write([]byte("forgotten"))
	before.Reset()
	before.Write([]byte("a"))
	saved, err := before.(encoding.BinaryMarshaler).MarshalBinary()
	check(t, err)
	check(t, after.(encoding.BinaryUnmarshaler).UnmarshalBinary(saved))
	if after.(encoding.BinaryUnmarshaler).UnmarshalBinary(saved[1:]) == nil {
		t.Fatal("took a damaged state")
	}
	after.Write([]byte("bc"))
	if !bytes.Equal(after.Sum([]byte("x")), append([]byte("x"), digest...)) {
		t.Fatal("the stream differs")
	}
}

// cgo refuses some pointers into objects that hold Go pointers.
func TestBytesBesidePointers(t *testing.T) {
	mixed := &struct {
		other *int
		data  [100]byte
	}{other: new(int)}
	h := compile(t, "sha256")
	stream := h.Stream()
	stream.Write(mixed.data[:])
	one, err := h.Digest(mixed.data[:])
	check(t, err)
	fixed, err := h.DigestFixed(mixed.data[:], 100)
	check(t, err)
	if !bytes.Equal(bytes.Join([][]byte{one, fixed, stream.Sum(nil)}, nil), bytes.Repeat(chained(mixed.data[:], 1), 3)) {
		t.Fatal("wrong digest")
	}
	data, list := mixed.data[:], [][]byte{mixed.data[:]}
	equal(t, ok(h.DigestPacked(data, []uint64{0, 100})), one)
	equal(t, ok(h.DigestMany(list))[0], one)
	equal(t, ok(ok(h.Layout("input=100")).Digest(hashjit.Jobs{Inputs: data}, 1)), one)
	equal(t, ok(h.HMACMany(data, list))[0], ok(h.HMAC(data, data)))
	equal(t, ok(h.PBKDF2Many(list, list, 1, 9))[0], ok(h.PBKDF2(data, data, 1, 9)))
	equal(t, ok(h.MerkleRoot(hashjit.TreeSSZ, data[:64], nil, nil)), sha(data[:64]))
	equal(t, ok(ok(h.Bind(hashjit.Arguments{"hmac_key": data})).Digest(data)), ok(h.HMAC(data, data)))
	check(t, h.Batch([]hashjit.Part{hashjit.ConstantPart(data[:50])}, 1, hashjit.Output{Data: data[68:]}))
	check(t, h.CompressMany(data[:32], data[32:96]))
	check(t, hashjit.SqueezeMany([]*hashjit.Stream{newStream(compile(t, "shake128"))}, data))
	_, _, err = ok(h.Layout("input=100,counter=8")).Search(hashjit.Search{Mask: data[:32], Target: data[:32], Input: data}, 0, 1)
	check(t, err)
	ok(h.Verify(ok(h.Prove(data[:32], 1, 1, nil)), nil))
}

func TestBatches(t *testing.T) {
	h, data := compile(t, "sha256"), random(17<<20)
	// Groups end at their most messages, and before and after a message too long to copy.
	messages := make([][]byte, 5000)
	for i := range messages {
		messages[i] = data[i : i+i%300]
	}
	messages[4500] = data
	digests, err := h.DigestMany(messages)
	check(t, err)
	fixed, err := h.DigestFixed(data[:3*len(messages)], 3)
	check(t, err)
	for i, message := range messages {
		if !bytes.Equal(digests[i], chained(message, 1)) || !bytes.Equal(fixed[32*i:][:32], chained(data[3*i:][:3], 1)) {
			t.Fatalf("message %d", i)
		}
	}
	for _, empty := range [][][]byte{nil, {nil}, {nil, nil}} {
		if digests, err := h.DigestMany(empty); err != nil || len(digests) != len(empty) {
			t.Fatal(digests, err)
		}
	}
}

func TestCompressingPaddedBlocksGivesTheDigest(t *testing.T) {
	h := compile(t, "sha256")
	state := ok(newStream(h).Midstate())
	check(t, h.Compress(state[:h.StateSize()], join([]byte("abc\x80"), make([]byte, 59), []byte{24})))
	equal(t, state, sha([]byte("abc")))
}

func TestManyStatesEachTakeTheirOwnBlocks(t *testing.T) {
	h := compile(t, "sha256")
	var states, blocks, wanted []byte
	for i := 0; i < 40; i++ {
		message := counting(byte(i), 64)
		states = append(states, ok(newStream(h).Midstate())...)
		blocks = join(blocks, message, []byte{0x80}, make([]byte, 61), []byte{2, 0})
		wanted = append(wanted, sha(message)...)
	}
	check(t, h.CompressMany(states, blocks))
	check(t, h.CompressMany(states, nil))
	check(t, h.CompressMany(nil, nil))
	equal(t, states, wanted)
}

func TestChains(t *testing.T) {
	starts, values, iterations := random(96), random(96), []uint64{100, 0, 7}
	check(t, compile(t, "sha256").Chain(values, iterations))
	for i, times := range iterations {
		if !bytes.Equal(values[32*i:][:32], chained(starts[32*i:][:32], int(times))) {
			t.Errorf("value %d", i)
		}
	}
}

func TestPackedMessages(t *testing.T) {
	h, data := compile(t, "sha256"), random(300)
	equal(t, ok(h.DigestPacked(data, []uint64{2, 5, 5, 300})), join(sha(data[2:5]), sha(), sha(data[5:])))
	equal(t, ok(h.DigestPacked(nil, []uint64{0, 0})), sha())
	equal(t, ok(h.DigestPacked(data, []uint64{7})), nil)
	equal(t, ok(h.DigestPacked(data, nil)), nil)
}

func TestLongOutput(t *testing.T) {
	shake := compile(t, "shake128")
	long := ok(shake.XOF(nil, 500))
	equal(t, long[:16], ok(hex.DecodeString("7f9c2ba4e88f827d616045507605853e")))
	equal(t, join(ok(shake.XOFMany([][]byte{nil, random(9), nil}, 500))...), join(long, ok(shake.XOF(random(9), 500)), long))
	for _, size := range []int{0, 5, shake.DigestSize()} {
		equal(t, join(ok(shake.XOFMany([][]byte{nil, nil}, size))...), join(long[:size], long[:size]))
	}
	stream, squeezed := newStream(shake), make([]byte, 500)
	check(t, stream.Squeeze(squeezed[:3]))
	check(t, stream.Squeeze(squeezed[3:]))
	equal(t, squeezed, long)
}

func standardHMAC(key, data []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(data)
	return mac.Sum(nil)
}

func TestKeys(t *testing.T) {
	h, data := compile(t, "sha256"), random(6000)
	messages, salts := make([][]byte, 5000), make([][]byte, 5000) // more than one pack
	for i := range messages {
		messages[i], salts[i] = data[i:][:i%150], data[i+7:][:i%11]
	}
	key := data[:100]
	macs, keys := ok(h.HMACMany(key, messages)), ok(h.PBKDF2Many(messages, salts, 2, 20))
	for i, message := range messages {
		equal(t, macs[i], standardHMAC(key, message))
		once := standardHMAC(message, join(salts[i], []byte{0, 0, 0, 1}))
		for at, twice := range standardHMAC(message, once) {
			once[at] ^= twice
		}
		equal(t, keys[i], once[:20])
	}
	equal(t, ok(h.HMAC(key, messages[77])), macs[77])
	equal(t, ok(h.HMAC(nil, nil)), standardHMAC(nil, nil))
	equal(t, ok(h.PBKDF2(messages[77], salts[77], 2, 20)), keys[77])
	equal(t, ok(h.PBKDF2Many(messages[77:78], salts[77:78], 2, 20))[0], keys[77])
	equal(t, data, random(6000)) // Only copies are wiped.
}

func TestLayouts(t *testing.T) {
	h, prefix, inputs, secret := compile(t, "sha256"), random(64), []byte("abcdef"), []byte("seed")
	stream := newStream(h)
	stream.Write(prefix)
	layout := ok(ok(h.Layout("midstate=64,secret=4,input=3,counter=2")).WithSecret(secret))
	if layout.InputSize() != 3 || layout.MidstateSize() != 32 {
		t.Error(layout.InputSize(), layout.MidstateSize())
	}
	runtime.GC() // The copy outlives the layout that it came from.
	jobs := hashjit.Jobs{Midstates: ok(stream.Midstate()), Inputs: inputs, Counters: []uint64{1, 0x203}}
	equal(t, ok(layout.Digest(jobs, 2)),
		join(sha(prefix, secret, inputs[:3], []byte{0, 1}), sha(prefix, secret, inputs[3:], []byte{2, 3})))

	values, start := random(32), random(32)
	check(t, ok(h.Layout("counter=1,digest")).Chain(hashjit.Jobs{Counters: []uint64{5}}, values, []uint64{2}))
	equal(t, values, sha([]byte{6}, sha([]byte{5}, start)))
}

// Each job is 4,096 digests: by a loop over crypto/sha256, and by one call.
func BenchmarkJobs(b *testing.B) {
	const count = 4096
	h, data := compile(b, "sha256"), random(count<<10)
	messages, values := make([][]byte, count), random(4*32)
	for i := range messages {
		messages[i] = data[i<<10:][:1<<10]
	}
	run := func(name string, job func()) {
		for i := 0; i < 8; i++ { // until the kernels are compiled
			job()
		}
		b.Run(name, func(b *testing.B) {
			for i := 0; i < b.N; i++ {
				job()
			}
			b.ReportMetric(count, "digests/op")
		})
	}
	loop := func(size int) func() {
		return func() {
			for i := 0; i < count; i++ {
				sha256.Sum256(data[i*size:][:size])
			}
		}
	}
	run("fixed64/standard", loop(64))
	run("fixed64/hashjit", func() { _, err := h.DigestFixed(data[:count*64], 64); check(b, err) })
	run("many1024/standard", loop(1<<10))
	run("many1024/hashjit", func() { _, err := h.DigestMany(messages); check(b, err) })
	offsets, short := make([]uint64, count+1), make([][]byte, count)
	for i := range short {
		offsets[i+1] = offsets[i] + uint64(8+i%40)
		short[i] = data[offsets[i]:offsets[i+1]]
	}
	run("short/standard", func() {
		for _, message := range short {
			sha256.Sum256(message)
		}
	})
	run("short/packed", func() { ok(h.DigestPacked(data, offsets)) })
	run("short/many", func() { ok(h.DigestMany(short)) })
	mac, tag := hmac.New(sha256.New, data[:32]), make([]byte, 32)
	run("hmac/standard", func() {
		for _, message := range short {
			mac.Reset()
			mac.Write(message)
			mac.Sum(tag[:0])
		}
	})
	run("hmac/hashjit", func() { ok(h.HMACMany(data[:32], short)) })
	bound := ok(h.Bind(hashjit.Arguments{"hmac_key": data[:32]}))
	run("hmac/bound", func() { ok(bound.DigestPacked(data, offsets)) })
	states := random(count * 32)
	run("compress/standard", func() { // A stream is the only way that `crypto` has to a block's compression.
		stream := sha256.New()
		for i := 0; i < count; i++ {
			stream.Write(data[i*64:][:64])
		}
	})
	run("compress/hashjit", func() { check(b, h.CompressMany(states, data[:count*64])) })
	run("chains4/standard", func() {
		for i := 0; i < count; i++ {
			value := (*[32]byte)(values[i%4*32:])
			*value = sha256.Sum256(value[:])
		}
	})
	run("chains4/hashjit", func() { check(b, h.Chain(values, []uint64{count / 4, count / 4, count / 4, count / 4})) })
}
