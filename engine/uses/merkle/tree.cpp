// The levels lie one after another, from the leaves' nodes to the root. Partners aren't stored, since the
// rule gives them. Threads build the low levels a subtree at a time, while its nodes are in the cache.
#include "engine/uses/merkle/tree.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "engine/uses/status.hpp"
#include "runtime/memory.hpp"

namespace hashjit::engine {

KeptTree KeptTree::build(const Hasher& hasher, const MerkleRule& rule, Leaves leaves, size_t count,
                         const hashjit_ssz_list* list) {
  const size_t size = hasher.spec().digest_size();
  const MerkleShape shape = merkle_shape(rule, size, count, list);
  require_root(rule, shape);
  const size_t bytes = require_leaves(rule, size, leaves, count);
  const double work =
      expect_merkle_work(hasher, rule, static_cast<double>(count + shape.root_level()), count, bytes);
  KeptTree tree(hasher, rule, shape);
  tree.fill(leaves, work);
  return tree;
}

KeptTree::KeptTree(const Hasher& hasher, const MerkleRule& rule, const MerkleShape& shape)
    : shape_(shape), nodes_(hasher, rule, shape.padding_heights()) {
  level_starts_[0] = 0;
  for (unsigned level = 0; level < shape.root_level(); ++level)
    level_starts_[level + 1] = level_starts_[level] + (shape.count != 0 ? shape.width(level) : 0);
  size_t bytes = 0;
  if (__builtin_mul_overflow(level_starts_[shape.root_level()] + 1, nodes_.size(), &bytes))
    throw std::bad_alloc();
  store_ = std::make_unique_for_overwrite<uint8_t[]>(bytes);  // NOLINT(modernize-avoid-c-arrays)
  runtime::prefer_huge_pages(store_.get(), bytes);
}

void KeptTree::fill(Leaves leaves, double work) {
  if (shape_.count == 0) return nodes_.root_without_leaves(shape_, node(shape_.root_level(), 0));
  constexpr unsigned subtree_height = 10;
  constexpr size_t subtree_leaves = size_t{1} << subtree_height;
  const unsigned low_levels = std::min(subtree_height, shape_.height);
  const auto range_of = [&](size_t subtree) {
    return JobRange{subtree * subtree_leaves, std::min<size_t>((subtree + 1) * subtree_leaves, shape_.count)};
  };
  std::vector<Leaves> subtrees(shape_.width(subtree_height));
  for (size_t i = 0; i < subtrees.size(); ++i) {
    subtrees[i] = leaves;
    leaves.skip(range_of(i).size(), nodes_.size());
  }

  Call call(nodes_.hasher(), {.jobs = subtrees.size(), .blocks = work});
  call.run([&] {
    JobCursor cursor(call);
    for (size_t i = 0; cursor.take(i);) {
      const JobRange range = range_of(i);
      uint8_t* const lowest = node(0, range.begin);
      const uint8_t* const taken = take_leaves(call, nodes_.rule(), subtrees[i], range.size(), lowest);
      if (taken != lowest) std::copy_n(taken, range.size() * nodes_.size(), lowest);
      hash_levels(range, 0, low_levels);
    }
  });
  hash_levels({0, shape_.count}, low_levels, shape_.root_level());
}

// Makes the nodes above these leaves, from those on level `from` to those on level `to`. The leaves are all
// that lie below them.
void KeptTree::hash_levels(JobRange leaves, unsigned from, unsigned to) {
  for (unsigned level = from; level < to; ++level) {
    const size_t first = MerkleShape::above(leaves.begin, level);
    const size_t last = MerkleShape::above(leaves.end - 1, level);
    const size_t pairs = (last - first + 1) / 2;
    nodes_.require_no_twins(node(level, first), pairs, level);
    nodes_.hash_pairs(node(level, first), pairs, node(level + 1, first / 2));
    if (shape_.has_sibling(level, last)) continue;
    DigestBytes room;
    const uint8_t* const lone = node(level, last);
    nodes_.join(lone, last, sibling(level, last, lone, room), node(level + 1, last / 2));
  }
}

const uint8_t* KeptTree::sibling(unsigned level, size_t place, const uint8_t* own, DigestBytes& room) const {
  return shape_.has_sibling(level, place) ? node(level, place ^ 1)
                                          : nodes_.partner(shape_, level, own, room.data());
}

void KeptTree::require_index(size_t index) const {
  if (index >= shape_.count) throw std::invalid_argument(no_such_leaf(index, shape_.count));
}

size_t KeptTree::path(size_t index, uint8_t* out, size_t room) const {
  require_index(index);
  const size_t size = nodes_.path_size(shape_, index);
  if (room < size) {
    throw std::invalid_argument("the path has " + std::to_string(size) + " bytes, and out has room for " +
                                std::to_string(room));
  }
  require_bytes(out, size, "out");
  for (unsigned level = 0; level < shape_.root_level(); ++level, index /= 2) {
    DigestBytes partner;
    if (const uint8_t* const other = sibling(level, index, node(level, index), partner))
      out = std::copy_n(other, nodes_.size(), out);
  }
  return size;
}

void KeptTree::update(size_t index, const uint8_t* leaf, size_t size) {
  require_index(index);
  require_leaf(nodes_.rule(), nodes_.size(), leaf, size);
  expect_merkle_work(nodes_.hasher(), nodes_.rule(), shape_.root_level(), 1, size);

  // Hashing can fail, so nothing is stored until all of it is done.
  std::array<DigestBytes, most_levels> fresh;
  node_of_leaf(nodes_, {leaf, size}, fresh[0].data());
  for (unsigned level = 0; level < shape_.root_level(); ++level) {
    const size_t place = MerkleShape::above(index, level);
    const uint8_t* const own = fresh[level].data();
    if (shape_.has_sibling(level, place)) nodes_.require_no_twins(own, node(level, place ^ 1), level);
    DigestBytes partner;
    nodes_.join(own, place, sibling(level, place, own, partner), fresh[level + 1].data());
  }
  for (unsigned level = 0; level <= shape_.root_level(); ++level)
    runtime::copy_short(fresh[level].data(), nodes_.size(), node(level, MerkleShape::above(index, level)));
}

}  // namespace hashjit::engine

using namespace hashjit::engine;

struct hashjit_merkle_tree {
  std::shared_ptr<const Hasher> hasher;  // so that the tree may outlive its hash
  KeptTree tree;
};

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
