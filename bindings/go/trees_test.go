package hashjit_test

import (
	"errors"
	"testing"

	"hashjit"
)

func TestRootsFollowTheirRules(t *testing.T) {
	h, data := compile(t, "sha256"), random(96)
	a, b, c, zero := data[:32], data[32:64], data[64:], make([]byte, 32)
	leaf := func(entry []byte) []byte { return sha([]byte{0}, entry) }
	node := func(left, right []byte) []byte { return sha([]byte{1}, left, right) }
	pair := func(left, right []byte) []byte { return sha(sha(left, right)) }
	sizes, firstTwo, third := []int{5, 0, 91}, node(leaf(data[:5]), leaf(nil)), leaf(data[5:])

	equal(t, ok(h.MerkleRoot(hashjit.TreeBitcoin, data, nil, nil)), pair(pair(a, b), pair(c, c)))
	equal(t, ok(h.MerkleRoot(hashjit.TreeRFC6962, data, sizes, nil)), node(firstTwo, third))
	equal(t, ok(h.MerkleRoot(hashjit.TreeRFC6962, nil, nil, nil)), sha())
	equal(t, ok(h.MerkleRoot(hashjit.TreeSolana, data, sizes, nil)), node(firstTwo, node(third, third)))
	equal(t, ok(h.MerkleRoot(hashjit.TreeSSZ, data, nil, nil)), sha(sha(a, b), sha(c, zero)))
	equal(t, ok(h.MerkleRoots(hashjit.TreeRFC6962, data, []int{2, 1}, sizes, nil)), join(firstTwo, third))

	withLength := func(root []byte, length byte) []byte { return sha(root, []byte{length}, zero[1:]) }
	lists := []hashjit.SSZList{{Limit: 2, Length: 3}, {Limit: 4, Length: 7}}
	equal(t, ok(h.MerkleRoot(hashjit.TreeSSZ, a, nil, &lists[0])), withLength(sha(a, zero), 3))
	equal(t, ok(h.MerkleRoots(hashjit.TreeSSZ, data, []int{1, 2}, nil, lists)),
		join(withLength(sha(a, zero), 3), withLength(sha(sha(b, c), sha(zero, zero)), 7)))
}

func TestPathsAndUpdates(t *testing.T) {
	const count = 7
	h := compile(t, "sha256")
	for rules, list := range map[hashjit.Tree]*hashjit.SSZList{hashjit.TreeBitcoin: nil, hashjit.TreeRFC6962: nil,
		hashjit.TreeSolana: nil, hashjit.TreeSSZ: {Limit: 1 << 40, Length: count}} {
		leaves := random(32 * count)
		tree := ok(h.MerkleTree(rules, leaves, nil, list))
		together(count, func(i int) {
			leaf := leaves[32*i:][:32]
			copy(leaf, sha(leaf))
			ok(tree.Path(i))
			if err := tree.Update(i, leaf); err != nil {
				t.Error(err)
			}
		})
		root := ok(tree.Root())
		equal(t, root, ok(h.MerkleRoot(rules, leaves, nil, list)))
		for i := 0; i < count; i++ {
			leaf, path := leaves[32*i:][:32], ok(tree.Path(i))
			check(t, h.MerkleVerify(rules, root, leaf, uint64(i), count, path, list))
			if err := h.MerkleVerify(rules, root, sha(leaf), uint64(i), count, path, list); !errors.Is(err, hashjit.ErrCheckFailed) {
				t.Errorf("tree %d, another leaf %d: %v", rules, i, err)
			}
		}
	}
}
