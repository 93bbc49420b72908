// The C interface to Merkle trees.
#include <algorithm>

#include "engine/uses/merkle/roots.hpp"
#include "engine/uses/merkle/tree.hpp"
#include "engine/uses/merkle/verify.hpp"
#include "engine/uses/status.hpp"

using namespace hashjit;
using namespace hashjit::engine;

struct hashjit_merkle_tree {
  std::shared_ptr<const Hasher> hasher;  // so that the tree may outlive its hash
  KeptTree tree;
};

int hashjit_merkle_root(const hashjit_hash* hash, hashjit_tree tree, const void* leaves, const size_t* sizes,
                        size_t count, uint8_t* out) {
  return hashjit_merkle_roots(hash, tree, leaves, sizes, &count, nullptr, 1, out);
}

int hashjit_merkle_roots(const hashjit_hash* hash, hashjit_tree tree, const void* leaves, const size_t* sizes,
                         const size_t* counts, const hashjit_ssz_list* lists, size_t trees, uint8_t* out) {
  return guarded([&] {
    const Hasher& hasher = hasher_of(hash);
    merkle_roots(hasher, merkle_rule(tree), {{as_bytes(leaves), sizes}, counts, lists, trees}, out);
  });
}

int hashjit_merkle_tree_new(const hashjit_hash* hash, hashjit_tree tree, const void* leaves,
                            const size_t* sizes, size_t count, const hashjit_ssz_list* list,
                            hashjit_merkle_tree** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    const Hasher& hasher = hasher_of(hash);
    *out = new hashjit_merkle_tree{
        hash->hasher, KeptTree::build(hasher, merkle_rule(tree), {as_bytes(leaves), sizes}, count, list)};
  });
}

void hashjit_merkle_tree_free(hashjit_merkle_tree* merkle) { delete merkle; }

int hashjit_merkle_tree_root(const hashjit_merkle_tree* merkle, uint8_t* out) {
  return guarded([&] {
    const std::span<const uint8_t> root = required(merkle, "merkle")->tree.root();
    std::ranges::copy(root, required(out, "out"));
  });
}

int hashjit_merkle_tree_path(const hashjit_merkle_tree* merkle, size_t index, uint8_t* out, size_t* size) {
  return guarded([&] { *size = required(merkle, "merkle")->tree.path(index, out, *required(size, "size")); });
}

int hashjit_merkle_tree_update(hashjit_merkle_tree* merkle, size_t index, const void* leaf,
                               size_t leaf_size) {
  return guarded([&] { required(merkle, "merkle")->tree.update(index, as_bytes(leaf), leaf_size); });
}

int hashjit_merkle_verify(const hashjit_hash* hash, hashjit_tree tree, const uint8_t* root, const void* leaf,
                          size_t leaf_size, uint64_t index, uint64_t count, const uint8_t* path,
                          size_t path_size, const hashjit_ssz_list* list) {
  return guarded([&] {
    const Hasher& hasher = hasher_of(hash);
    const MerkleRule& rule = merkle_rule(tree);
    const size_t digest_size = hasher.spec().digest_size();
    required(root, "root");
    require_leaf(rule, digest_size, as_bytes(leaf), leaf_size);
    require_bytes(path, path_size, "path");
    // A verifier who doesn't know the count of chunks gives the limit, but the length bounds it too.
    if (list != nullptr && count == list->limit) count = std::min(count, list->length);
    merkle_verify(hasher, rule, merkle_shape(rule, digest_size, count, list), root,
                  {as_bytes(leaf), leaf_size}, index, {path, path_size});
  });
}
