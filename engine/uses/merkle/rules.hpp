// What the four kinds of Merkle tree mean: which nodes a tree has, and how a parent follows from its
// children. Roots, kept trees and the check of a path all ask here.
#pragma once

#include <hashjit/hashjit.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/errors.hpp"
#include "engine/run/framing.hpp"

namespace hashjit::engine {

struct MerkleRule {
  // What a level's last node is paired with, where it has no sibling.
  enum class Partner : uint8_t { itself, zero_subtree, none };

  Hasher::Use nodes;
  Partner partner;
  bool hashes_leaves;  // behind a zero byte
  // Where a node is paired with itself, [a, b, c] and [a, b, c, c] have one root. Bitcoin rules the second
  // out.
  bool refuses_twins = false;
};

// Refuses a number that is no hashjit_tree.
const MerkleRule& merkle_rule(unsigned tree);

// Level 0 holds the leaves. A list has one level more than its height, where its length is mixed in.
struct MerkleShape {
  uint64_t count = 0;  // of leaves
  unsigned height = 0;
  bool is_list = false;
  uint64_t length = 0;  // of a list

  [[nodiscard]] unsigned root_level() const { return height + (is_list ? 1 : 0); }

  // The place on a level of the node above a leaf. A list can have more levels than an index has bits.
  [[nodiscard]] static uint64_t above(uint64_t leaf, unsigned level) {
    return level < 64 ? leaf >> level : 0;
  }
  // `width` and `has_sibling` need a tree with leaves. Padding doesn't count as a node.
  [[nodiscard]] uint64_t width(unsigned level) const { return above(count - 1, level) + 1; }
  [[nodiscard]] bool has_sibling(unsigned level, uint64_t place) const { return (place ^ 1) < width(level); }

  // How many heights of zero subtree, from 0 up, it takes to pad the leaves to a full tree.
  [[nodiscard]] unsigned padding_heights() const {
    if (count == 0) return height + 1;
    const uint64_t last_of_full_tree = height < 64 ? (uint64_t{1} << height) - 1 : UINT64_MAX;
    return std::bit_width(last_of_full_tree - (count - 1));
  }
};

inline unsigned merkle_height(uint64_t leaves) { return leaves == 0 ? 0 : std::bit_width(leaves - 1); }

// Refuses a list that doesn't fit the rule, the digest or the count of leaves.
void require_list(const MerkleRule& rule, size_t digest_size, uint64_t count, const hashjit_ssz_list& list);

// `list` may be null. The checks are inline, since a small tree takes only a few hundred cycles in all.
inline MerkleShape merkle_shape(const MerkleRule& rule, size_t digest_size, uint64_t count,
                                const hashjit_ssz_list* list) {
  if (list == nullptr) return {count, merkle_height(count)};
  require_list(rule, digest_size, count, *list);
  return {count, merkle_height(list->limit), true, list->length};
}

inline void require_root(const MerkleRule& rule, const MerkleShape& shape) {
  if (shape.count == 0 && rule.partner == MerkleRule::Partner::itself)
    refuse("this tree", "has no root without leaves");
}

// The cause to give for an index that is too large.
std::string no_such_leaf(uint64_t index, uint64_t count);

// Makes parents by one rule. Any number of threads may share it.
class NodeHasher {
 public:
  // `padding_heights` is the most of any shape that it will be given.
  NodeHasher(const Hasher& hasher, const MerkleRule& rule, unsigned padding_heights);

  [[nodiscard]] const Hasher& hasher() const { return hasher_; }
  [[nodiscard]] const MerkleRule& rule() const { return rule_; }
  [[nodiscard]] size_t size() const { return size_; }  // of a node

  // Refuses neighbours that are equal, if the rule does. Each must be the other's sibling, and no partner.
  void require_no_twins(const uint8_t* nodes, size_t pairs, unsigned level) const {
    for (size_t i = 0; rule_.refuses_twins && i < pairs; ++i, nodes += 2 * size_)
      require_no_twins(nodes, nodes + size_, level);
  }
  void require_no_twins(const uint8_t* node, const uint8_t* sibling, unsigned level) const {
    if (rule_.refuses_twins && node[0] == sibling[0] && std::equal(node, node + size_, sibling)) [[unlikely]]
      refuse_twins(node, level);
  }

  void hash_pairs(const uint8_t* nodes, size_t pairs, uint8_t* parents) const;

  // The parent of the node at `place` on its level. A null sibling lets the node move up as it is.
  void join(const uint8_t* node, uint64_t place, const uint8_t* sibling, uint8_t* parent) const;

  // Writes what a node without a sibling is paired with, and returns `out`. Null where it has no partner.
  const uint8_t* partner(const MerkleShape& shape, unsigned level, const uint8_t* node, uint8_t* out) const;

  void root_without_leaves(const MerkleShape& shape, uint8_t* root) const;

  // In bytes: a node for each level on which the leaf's way up has a sibling or a partner.
  [[nodiscard]] size_t path_size(const MerkleShape& shape, uint64_t leaf) const;

 private:
  [[noreturn]] void refuse_twins(const uint8_t* node, unsigned level) const;

  const Hasher& hasher_;
  const MerkleRule& rule_;
  const Ladder& ladder_;
  size_t size_;
  WipedVector<uint8_t> shared_;             // by the lanes of a bound hash
  std::vector<DigestBytes> zero_subtrees_;  // by height
};

}  // namespace hashjit::engine
