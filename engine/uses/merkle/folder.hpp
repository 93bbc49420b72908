// Folds many small Merkle trees to their roots side by side, so that they fill the lanes together.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/uses/merkle/rules.hpp"

namespace hashjit::engine {

// A folder has one thread's buffers.
class TreeFolder {
 public:
  explicit TreeFolder(const NodeHasher& nodes) : nodes_(nodes) {}

  // Adds so many trees or subtrees of one shape. Each will be given as `width` nodes on `level`.
  void add(const MerkleShape& shape, size_t trees, unsigned level, size_t width, uint8_t* roots) {
    Run& run = runs_.emplace_back();  // A copy of a whole Run would wait for the stores that built it.
    run.shape = shape;
    run.trees = trees;
    run.first_tree = trees_;
    run.level = level;
    run.width = width;
    run.roots = roots;
    trees_ += trees;
    width_ += trees * width;
  }

  // The nodes of all the trees added so far.
  [[nodiscard]] size_t width() const { return width_; }
  // A place for those nodes, for a caller that has none.
  uint8_t* room();

  // Writes the roots, and forgets the trees. Their nodes lie back to back.
  void fold(const uint8_t* nodes);

 private:
  // Neighbours of one shape, which need only one decision a level.
  struct Run {
    MerkleShape shape;
    size_t trees = 0, first_tree = 0;
    unsigned level = 0;
    bool waits = false;
    size_t width = 0;  // of each tree, without the node that waits
    uint8_t* roots = nullptr;
  };

  const uint8_t* pair_up(const uint8_t* nodes);
  uint8_t* make_even(Run& run, const uint8_t* nodes, uint8_t* pairs);
  uint8_t* other_buffer(const uint8_t* nodes) { return buffers_[nodes == buffers_[0].data()].data(); }

  const NodeHasher& nodes_;
  std::vector<Run> runs_;  // those not yet at their roots
  size_t trees_ = 0, width_ = 0;
  std::array<std::vector<uint8_t>, 2> buffers_;
  std::vector<uint8_t> waiting_;  // for each tree, a node that moves up until it finds a sibling
};

}  // namespace hashjit::engine
