package hashjit_test

import (
	"math"
	"os"
	"os/exec"
	"strings"
	"testing"

	"hashjit"
)

// Most of these would make C read or write beyond a slice.
func TestErrorsNameTheirCause(t *testing.T) {
	h, shake, digest := compile(t, "sha256"), compile(t, "shake128"), random(32)
	layout, chain := ok(h.Layout("midstate=64,input=4,counter=1")), ok(h.Layout("input=4,digest"))
	secret, tree := ok(h.Layout("secret=4")), ok(h.MerkleTree(hashjit.TreeSSZ, random(64), nil, nil))
	jobs := func(midstates, inputs, counters int) hashjit.Jobs {
		return hashjit.Jobs{Midstates: random(midstates), Inputs: random(inputs), Counters: make([]uint64, counters)}
	}
	segment := func(checkpoint, mixin int) []hashjit.ProofSegment {
		return []hashjit.ProofSegment{{Iterations: 1, Checkpoint: random(checkpoint), Mixin: random(mixin)}}
	}
	search := func(mask, target, midstates, input int) error {
		_, _, err := layout.Search(hashjit.Search{Mask: random(mask), Target: random(target), Midstates: random(midstates),
			Input: random(input)}, 0, 1)
		return err
	}
	squeezed, tooMany := newStream(shake), hashjit.Arguments{}
	for i := 1; i <= 65; i++ {
		tooMany[strings.Repeat("a", i)] = nil
	}
	const entries, chunks, most = hashjit.TreeRFC6962, hashjit.TreeSSZ, math.MaxInt
	second := func(_ any, err error) error { return err }
	for i, refusal := range []struct {
		cause string
		err   error
	}{
		{"sha257", second(hashjit.Compile("sha257", ""))},
		{"zero byte", second(hashjit.Compile("sha256\x00,rounds=1", ""))},
		{"unknown option", second(hashjit.Compile("sha256", "lane=1"))},
		{"eager or lazy", second(hashjit.Compile("sha256", "compile=soon"))},
		{"messages of 2", second(h.DigestFixed(random(7), 2))},
		{"messages of 0", second(h.DigestFixed(nil, 0))},
		{"state_size", h.Compress(random(31), random(64))},
		{"blocks of 64", h.Compress(random(32), random(65))},
		{"2 values", h.Chain(digest, []uint64{1, 1})},
		{"beyond the data", second(h.DigestPacked(digest, []uint64{0, 33}))},
		{"offset", second(h.DigestPacked(digest, []uint64{0, 1 << 40, 32}))},
		{"offset", second(h.DigestPacked(digest, []uint64{1 << 40, 32}))},

		{"sponge", second(h.XOF(nil, 100))},
		{"sponge", second(h.XOFMany(make([][]byte, 1), 16))},
		{"of -1 bytes", second(shake.XOF(nil, -1))},
		{"4 outputs", second(shake.XOFMany(make([][]byte, 4), 1<<62))},
		{"iteration", second(h.PBKDF2(nil, nil, 0, 32))},
		{"1 salts for 2", second(h.PBKDF2Many(make([][]byte, 2), make([][]byte, 1), 1, 32))},

		{"'key'", second(compile(t, "kmac128").Digest(nil))},
		{"'key'", second(compile(t, "siphash").Bind(hashjit.Arguments{"key": digest}))},
		{"'salt'", second(h.Bind(hashjit.Arguments{"salt": digest}))},
		{"zero byte", second(h.Bind(hashjit.Arguments{"hmac_key\x00": digest}))},
		{"at most 64", second(h.Bind(tooMany))},

		{"states of 32", h.CompressMany(random(33), random(64))},
		{"equally many", h.CompressMany(random(64), random(192))},
		{"equally many", h.CompressMany(nil, random(64))},
		{"2 outputs", hashjit.SqueezeMany([]*hashjit.Stream{squeezed, newStream(shake)}, random(3))},
		{"stream 1 is nil", hashjit.SqueezeMany([]*hashjit.Stream{squeezed, nil}, nil)},
		{"twice", hashjit.SqueezeMany([]*hashjit.Stream{squeezed, squeezed}, random(2))},

		{"mask has 31", search(31, 32, 32, 4)},
		{"target has 33", search(32, 33, 32, 4)},
		{"midstates have 0", search(32, 32, 0, 4)},
		{"inputs of 4", search(32, 32, 32, 3)},
		{"zero byte", second(h.Layout("input=1\x00"))},
		{"midstates have 31", second(layout.Digest(jobs(31, 4, 1), 1))},
		{"2 inputs", second(layout.Digest(jobs(32, 4, 2), 2))},
		{"inputs of 4", second(layout.Digest(jobs(32, 0, 0), 1<<62))},
		{"1 counters for 2", second(layout.Digest(jobs(32, 8, 1), 2))},
		{"counters", second(layout.Digest(jobs(32, 8, 0), 2))},
		{"2 values", chain.Chain(jobs(0, 8, 0), digest, []uint64{1, 1})},
		{"1 inputs", chain.Chain(jobs(0, 3, 0), digest, []uint64{1})},
		{"-1 outputs", second(secret.Digest(hashjit.Jobs{}, -1))},
		{"with_secret", second(secret.Digest(hashjit.Jobs{}, 1))},
		{"secret has 3", second(secret.WithSecret(random(3)))},

		{"whole leaves", second(h.MerkleRoot(chunks, random(33), nil, nil))},
		{"sizes don't", second(h.MerkleRoot(entries, digest, []int{40, -8}, nil))},
		{"sizes don't", second(h.MerkleTree(entries, digest, []int{most, most, 34}, nil))},
		{"leaf", second(h.MerkleRoot(chunks, digest, []int{1, 31}, nil))},
		{"tree", second(h.MerkleRoot(9, digest, nil, nil))},
		{"counts don't", second(h.MerkleRoots(chunks, digest, []int{1, 1}, nil, nil))},
		{"1 lists for 2", second(h.MerkleRoots(chunks, digest, []int{1, 0}, nil, make([]hashjit.SSZList, 1)))},
		{"negative", second(tree.Path(-1))},
		{"2", second(tree.Path(2))},
		{"2", tree.Update(2, digest)},
		{"leaf", tree.Update(0, digest[:31])},
		{"root has 31", h.MerkleVerify(chunks, digest[:31], digest, 0, 1, nil, nil)},

		{"start has 31", second(h.Prove(digest[:31], 1, 1, nil))},
		{"start has 0", second(h.VerifySegments(nil, segment(32, 0), nil))},
		{"checkpoint has 31", second(h.VerifySegments(digest, segment(31, 0), nil))},
		{"mixin has 33", second(h.VerifySegments(digest, segment(32, 33), nil))},
		{"segment", second(h.VerifySegments(digest, nil, nil))},
		{"line 1", second(h.Verify([]byte("no proof\n"), nil))},
	} {
		if refusal.err == nil || !strings.Contains(refusal.err.Error(), refusal.cause) {
			t.Errorf("case %d: expected %q, not %v", i, refusal.cause, refusal.err)
		}
	}
}

func TestABuildWithoutCgoSaysSo(t *testing.T) {
	build := exec.Command("go", "build", ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, _ := build.CombinedOutput()
	if text := string(output); !strings.Contains(text, "needs cgo: set CGO_ENABLED=1") || strings.Contains(text, "undefined") {
		t.Error(text)
	}
}
