// Checks a leaf's inclusion proof. Where the tree has no sibling, the path must hold the partner that the
// rule gives, or it could be a path in some other tree than the one that the caller described.
#include <algorithm>
#include <string>

#include "engine/uses/merkle/leaves.hpp"
#include "engine/uses/status.hpp"

namespace hashjit::engine {
namespace {

const char* name_of_partner(const MerkleRule& rule, const MerkleShape& shape, unsigned level) {
  if (level == shape.height) return "the list's length";
  return rule.partner == MerkleRule::Partner::itself ? "a copy of the node that it is paired with"
                                                     : "a subtree of zero chunks";
}

// A right node that equals its sibling may be only that one's copy, and then its leaves don't exist. A
// level's first node is never copied, since alone it would be the root.
bool is_twin_refused(const MerkleRule& rule, uint64_t place) {
  return rule.refuses_twins || (rule.partner == MerkleRule::Partner::itself && place % 2 == 1 && place > 1);
}

// Throws CheckFailed unless `path` leads from `leaf`, as number `index`, to `root`.
void merkle_verify(const Hasher& hasher, const MerkleRule& rule, const MerkleShape& shape,
                   const uint8_t* root, std::span<const uint8_t> leaf, uint64_t index,
                   std::span<const uint8_t> path) {
  if (index >= shape.count) throw CheckFailed(no_such_leaf(index, shape.count));
  expect_merkle_work(hasher, rule, shape.root_level(), 1, leaf.size());
  const NodeHasher nodes(hasher, rule, shape.padding_heights());
  if (const size_t needed = nodes.path_size(shape, index); path.size() != needed) {
    throw CheckFailed("the path has " + std::to_string(path.size()) + " bytes, and this leaf's has " +
                      std::to_string(needed));
  }

  DigestBytes node, partner;
  node_of_leaf(nodes, leaf, node.data());
  const uint8_t* sibling = path.data();
  for (unsigned level = 0; level < shape.root_level(); ++level, index /= 2) {
    if (!shape.has_sibling(level, index)) {
      if (nodes.partner(shape, level, node.data(), partner.data()) == nullptr) continue;
      if (!std::equal(sibling, sibling + nodes.size(), partner.data())) {
        throw CheckFailed("digest " + std::to_string(level) + " of the path isn't " +
                          name_of_partner(rule, shape, level));
      }
    } else if (is_twin_refused(rule, index) && std::equal(sibling, sibling + nodes.size(), node.data())) {
      throw CheckFailed(
          "digest " + std::to_string(level) +
          " of the path equals the node that it is paired with, as in a tree with fewer leaves");
    }
    nodes.join(node.data(), index, sibling, node.data());
    sibling += nodes.size();
  }
  if (!std::equal(root, root + nodes.size(), node.data()))
    throw CheckFailed("the path leads to another root");
}

}  // namespace
}  // namespace hashjit::engine

using namespace hashjit::engine;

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
