// Folds many small Merkle trees to their roots side by side, so that they fill the lanes together.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/uses/merkle_rules.hpp"

namespace hashjit::engine {

// It has one thread's buffers.
class TreeFolder {
 public:
  explicit TreeFolder(const NodeHasher& nodes) : nodes_(nodes) {}

  // Adds a tree, or a subtree, of which `width` nodes on `level` will be given.
  void add(const MerkleShape& shape, unsigned level, size_t width, uint8_t* root) {
    trees_.push_back({shape, level, width, root, trees_.size()});
    width_ += width;
  }

  // The nodes of all the trees added so far.
  [[nodiscard]] size_t width() const { return width_; }
  // A place for those nodes, for a caller that has none.
  uint8_t* room();

  // Writes the roots, and forgets the trees. Their nodes lie back to back.
  void fold(const uint8_t* nodes);

 private:
  struct Tree {
    MerkleShape shape;
    unsigned level;
    size_t width;  // without the node that waits
    uint8_t* root;
    size_t number;  // its place in `waiting_`
    bool waits = false;
  };

  const uint8_t* pair_up(const uint8_t* nodes);
  uint8_t* make_even(Tree& tree, uint8_t* end);
  uint8_t* other_buffer(const uint8_t* nodes) { return buffers_[nodes == buffers_[0].data()].data(); }

  const NodeHasher& nodes_;
  std::vector<Tree> trees_;  // those not yet at their root
  size_t width_ = 0;
  std::array<std::vector<uint8_t>, 2> buffers_;
  std::vector<uint8_t> waiting_;  // for each tree, a node that moves up until it finds a sibling
};

}  // namespace hashjit::engine
