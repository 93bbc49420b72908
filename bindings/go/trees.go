// Merkle trees: roots, trees that keep their nodes, and inclusion proofs.

package hashjit

/*
#include <hashjit/hashjit.h>

static int merkle_roots(const hashjit_hash* hash, hashjit_tree tree, const uint8_t* leaves, const size_t* sizes,
                        const size_t* counts, const hashjit_ssz_list* lists, size_t trees, uint8_t* out) {
  return hashjit_merkle_roots(hash, tree, leaves, sizes, counts, lists, trees, out);
}
static int merkle_tree(const hashjit_hash* hash, hashjit_tree tree, const uint8_t* leaves, const size_t* sizes,
                       size_t count, const hashjit_ssz_list* list, hashjit_merkle_tree** out) {
  return hashjit_merkle_tree_new(hash, tree, leaves, sizes, count, list, out);
}
static int merkle_update(hashjit_merkle_tree* merkle, size_t index, const uint8_t* leaf, size_t size) {
  return hashjit_merkle_tree_update(merkle, index, leaf, size);
}
static int merkle_verify(const hashjit_hash* hash, hashjit_tree tree, const uint8_t* root, const uint8_t* leaf,
                         size_t leaf_size, uint64_t index, uint64_t count, const uint8_t* path, size_t path_size,
                         const hashjit_ssz_list* list) {
  return hashjit_merkle_verify(hash, tree, root, leaf, leaf_size, index, count, path, path_size, list);
}
*/
import "C"

import (
	"fmt"
	"sync"
	"unsafe"
)

// Tree names the rules of a Merkle tree.
type Tree uint8

// The leaves of the first and the third are one digest long. The others' have any size.
const (
	TreeBitcoin Tree = C.HASHJIT_TREE_BITCOIN
	TreeRFC6962 Tree = C.HASHJIT_TREE_RFC6962
	TreeSSZ     Tree = C.HASHJIT_TREE_SSZ
	TreeSolana  Tree = C.HASHJIT_TREE_SOLANA
)

// SSZList makes an SSZ tree a list. Where a call takes one, nil means a vector, or a tree of another kind.
type SSZList struct {
	Limit  uint64 // in chunks
	Length uint64 // in the list's own elements
}

// MerkleRoot takes the leaves back to back. Where `sizes` is nil, each is one digest long.
func (h *Hash) MerkleRoot(tree Tree, leaves []byte, sizes []int, list *SSZList) ([]byte, error) {
	count, err := h.countLeaves(leaves, sizes)
	if err != nil {
		return nil, err
	}
	return h.merkleRoots(tree, leaves, sizes, []int{count}, cList(list))
}

// MerkleRoots returns the roots of many trees, back to back. Tree i has counts[i] leaves. `lists` is nil, or has
// one for each tree.
func (h *Hash) MerkleRoots(tree Tree, leaves []byte, counts, sizes []int, lists []SSZList) ([]byte, error) {
	count, err := h.countLeaves(leaves, sizes)
	if err != nil {
		return nil, err
	}
	if !addUpTo(counts, count) {
		return nil, fmt.Errorf("hashjit: the counts don't add up to the %d leaves", count)
	}
	if len(lists) != 0 && len(lists) != len(counts) {
		return nil, fmt.Errorf("hashjit: there are %d lists for %d trees", len(lists), len(counts))
	}
	return h.merkleRoots(tree, leaves, sizes, counts, cList(first(lists)))
}

func (h *Hash) merkleRoots(tree Tree, leaves []byte, sizes, counts []int, lists *C.hashjit_ssz_list) ([]byte, error) {
	return h.digests(len(counts), func(out *C.uint8_t) C.int {
		return C.merkle_roots(h.handle, C.hashjit_tree(tree), pointer(leaves), cSizes(sizes), cSizes(counts), lists,
			size(counts), out)
	})
}

// MerkleTree is a tree that keeps its nodes. Any number of goroutines may read and update it.
type MerkleTree struct {
	lock   sync.RWMutex
	handle *C.hashjit_merkle_tree
	hash   *Hash
}

// MerkleTree takes what MerkleRoot does.
func (h *Hash) MerkleTree(tree Tree, leaves []byte, sizes []int, list *SSZList) (*MerkleTree, error) {
	count, err := h.countLeaves(leaves, sizes)
	if err != nil {
		return nil, err
	}
	var handle *C.hashjit_merkle_tree
	if err := call(h, func() C.int {
		return C.merkle_tree(h.handle, C.hashjit_tree(tree), pointer(leaves), cSizes(sizes), C.size_t(count),
			cList(list), &handle)
	}); err != nil {
		return nil, err
	}
	m := &MerkleTree{handle: handle, hash: h}
	nodes := 2*count + C.HASHJIT_MAX_PATH_DIGESTS
	freeWhenDropped(m, nodes*h.digestSize, func(m *MerkleTree) { C.hashjit_merkle_tree_free(m.handle) })
	return m, nil
}

// Root returns the root as the leaves now stand.
func (m *MerkleTree) Root() ([]byte, error) {
	m.lock.RLock()
	defer m.lock.RUnlock()
	return output(m, 1, m.hash.digestSize, func(out *C.uint8_t) C.int { return C.hashjit_merkle_tree_root(m.handle, out) })
}

// Path returns a leaf's inclusion proof: the siblings on its way up, back to back.
func (m *MerkleTree) Path(index int) ([]byte, error) {
	if err := requireIndex(index); err != nil {
		return nil, err
	}
	m.lock.RLock()
	defer m.lock.RUnlock()
	used := C.size_t(C.HASHJIT_MAX_PATH_DIGESTS * m.hash.digestSize)
	path, err := output(m, 1, int(used), func(out *C.uint8_t) C.int {
		return C.hashjit_merkle_tree_path(m.handle, C.size_t(index), out, &used)
	})
	if err != nil {
		return nil, err
	}
	return append([]byte{}, path[:used]...), nil // The copy lets go of the spare room.
}

// Update replaces a leaf, and hashes only the nodes above it.
func (m *MerkleTree) Update(index int, leaf []byte) error {
	if err := requireIndex(index); err != nil {
		return err
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	return call(m, func() C.int { return C.merkle_update(m.handle, C.size_t(index), pointer(leaf), size(leaf)) })
}

// MerkleVerify returns nil only if the path shows that the leaf is number `index`, from 0, of `count` under the
// root. The error for a wrong path wraps ErrCheckFailed.
func (h *Hash) MerkleVerify(tree Tree, root, leaf []byte, index, count uint64, path []byte, list *SSZList) error {
	if err := h.requireDigest(root, "the root"); err != nil {
		return err
	}
	return call(h, func() C.int {
		return C.merkle_verify(h.handle, C.hashjit_tree(tree), pointer(root), pointer(leaf), size(leaf),
			C.uint64_t(index), C.uint64_t(count), pointer(path), size(path), cList(list))
	})
}

func (h *Hash) countLeaves(leaves []byte, sizes []int) (int, error) {
	if len(sizes) != 0 {
		if !addUpTo(sizes, len(leaves)) {
			return 0, fmt.Errorf("hashjit: the sizes don't add up to the leaves' %d bytes", len(leaves))
		}
		return len(sizes), nil
	}
	if len(leaves)%h.digestSize != 0 {
		return 0, fmt.Errorf("hashjit: %d bytes aren't whole leaves of %d", len(leaves), h.digestSize)
	}
	return len(leaves) / h.digestSize, nil
}

// addUpTo is false too if a part is negative.
func addUpTo(parts []int, total int) bool {
	for _, part := range parts {
		if part < 0 || part > total {
			return false
		}
		total -= part
	}
	return total == 0
}

func requireIndex(index int) error {
	if index < 0 {
		return fmt.Errorf("hashjit: the index %d is negative", index)
	}
	return nil
}

// An int that isn't negative has the bytes of a size_t, and an SSZList those of C's struct.
func cSizes(sizes []int) *C.size_t            { return (*C.size_t)(unsafe.Pointer(first(sizes))) }
func cList(list *SSZList) *C.hashjit_ssz_list { return (*C.hashjit_ssz_list)(unsafe.Pointer(list)) }
