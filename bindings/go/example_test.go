// The code of docs/go.md.

package hashjit_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"hashjit"
)

// Each block on the page is the whole body of an example, which `go test` runs and holds to its output.
func TestThePageShowsTheseExamples(t *testing.T) {
	examples := strings.ReplaceAll(string(ok(os.ReadFile("example_test.go"))), "\n\t", "\n")
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllSubmatch(ok(os.ReadFile("../../docs/go.md")), -1)
	if len(blocks) == 0 {
		t.Error("the page has no code")
	}
	for _, block := range blocks {
		if code := string(block[1]); !strings.Contains(examples, "() {\n"+code+"}\n") || !strings.Contains(code, "// Output:") {
			t.Errorf("no example runs this:\n%s", code)
		}
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func ExampleGroup() {
	md5, err := hashjit.Compile("md5", "")
	must(err)
	sha256, err := hashjit.Compile("sha256", "")
	must(err)
	uploads := hashjit.NewGroup(md5, sha256) // one for the whole server

	// In each request's goroutine:
	w := uploads.Writer()
	_, err = io.Copy(w, strings.NewReader("abc"))
	must(err)
	digests := w.Sums()
	fmt.Printf("%.4x %.4x\n", digests[0], digests[1])
	// Output: 90015098 ba7816bf
}

func ExampleHash() {
	hash, err := hashjit.Compile("sha256,rounds=90", "threads=0")
	must(err)
	digests, err := hash.DigestMany([][]byte{[]byte("abc"), []byte("de")})
	must(err)
	packed, err := hash.DigestPacked([]byte("abcde"), []uint64{0, 3, 5})
	must(err)
	fmt.Printf("%.4x %.4x\n", digests[0], packed)
	// Output: 6186307f 6186307f
}

func ExampleHash_Batch() {
	sha256, err := hashjit.Compile("sha256", "")
	must(err)
	parts := []hashjit.Part{hashjit.ConstantPart([]byte("a")), hashjit.PackedPart([]byte("bcd"), []uint64{0, 2, 3})}
	text := []byte("........,........") // for "abc" and "ad"
	must(sha256.Batch(parts, 2, hashjit.Output{Data: text, Size: 4, Stride: 9, Hex: true}))
	fmt.Printf("%s\n", text)
	// Output: ba7816bf,70ba3370
}

func ExampleHash_Bind() {
	blake3, err := hashjit.Compile("blake3", "")
	must(err)
	keyed, err := blake3.Bind(hashjit.Arguments{"key": []byte("whats the Elvish word for friend")})
	must(err)
	ids, err := keyed.DigestMany([][]byte{nil, []byte("a chunk")})
	must(err)
	fmt.Printf("%.4x\n", ids[0])
	// Output: 92b2b756
}

func ExampleLayout_Search() {
	sha256, err := hashjit.Compile("sha256", "threads=0")
	must(err)
	layout, err := sha256.Layout("input=9,counter=dec")
	must(err)
	wanted := hashjit.Search{Input: []byte("challenge"), Mask: make([]byte, 32), Target: make([]byte, 32)}
	copy(wanted.Mask, "\xff\xff") // The digest starts with 16 zero bits.
	nonce, found, err := layout.Search(wanted, 0, 1<<40)
	must(err)
	fmt.Println(nonce, found)
	// Output: 26387 true
}

func ExampleLayout() {
	sha256, err := hashjit.Compile("sha256", "")
	must(err)
	layout, err := sha256.Layout("secret=1,input=1,counter=1")
	must(err)
	keyed, err := layout.WithSecret([]byte("a"))
	must(err)
	digests, err := keyed.Digest(hashjit.Jobs{Inputs: []byte("bx"), Counters: []uint64{'c', 'y'}}, 2)
	must(err)
	fmt.Printf("%d bytes, from %.4x\n", len(digests), digests) // those of "abc" and "axy"
	// Output: 64 bytes, from ba7816bf
}

func ExampleMerkleTree() {
	sha256, err := hashjit.Compile("sha256", "")
	must(err)
	log, err := sha256.MerkleTree(hashjit.TreeRFC6962, []byte("onetwothree"), []int{3, 3, 5}, nil)
	must(err)
	must(log.Update(1, []byte("deux")))
	root, err := log.Root()
	must(err)
	path, err := log.Path(1)
	must(err)
	for _, entry := range []string{"deux", "two"} {
		err := sha256.MerkleVerify(hashjit.TreeRFC6962, root, []byte(entry), 1, 3, path, nil)
		fmt.Println(entry, err == nil)
	}
	// Output:
	// deux true
	// two false
}

func ExampleHash_Prove() {
	sha256, err := hashjit.Compile("sha256", "threads=0")
	must(err)
	proof, err := sha256.Prove(make([]byte, 32), 1_000_000, 8, nil)
	must(err)
	result, err := sha256.Verify(proof, nil)
	must(err)
	fmt.Println(result.Iterations, result.Segments)
	// Output: 1000000 8
}

func ExampleHash_WithContext() {
	sha256, err := hashjit.Compile("sha256", "")
	must(err)
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	limited, err := sha256.WithContext(ctx)
	must(err)
	_, err = limited.PBKDF2([]byte("password"), []byte("salt"), 1e12, 32)
	fmt.Println(err)
	// Output: context deadline exceeded
}
