// One step takes every tree up a level with a single batch of pairs. For that each tree needs an even number
// of nodes, so an odd one first gains a partner or loses its last node, and its neighbours move to fit. A
// level on which all are even is hashed where it lies.
#include "engine/uses/merkle_folder.hpp"

#include <algorithm>

namespace hashjit::engine {

uint8_t* TreeFolder::room() {
  const size_t with_partners = (width_ + trees_.size()) * nodes_.size();
  for (std::vector<uint8_t>& buffer : buffers_) buffer.resize(std::max(buffer.size(), with_partners));
  return buffers_[0].data();
}

void TreeFolder::fold(const uint8_t* nodes) {
  room();
  if (nodes_.rule().partner == MerkleRule::Partner::none) waiting_.resize(trees_.size() * nodes_.size());
  while (!trees_.empty()) {
    const uint8_t* const pairs = pair_up(nodes);
    uint8_t* const parents = other_buffer(pairs);
    nodes_.hash_pairs(pairs, width_, parents);
    nodes = parents;
  }
}

// Returns the level as pairs. The trees and `width_` then describe the level above.
const uint8_t* TreeFolder::pair_up(const uint8_t* nodes) {
  const size_t size = nodes_.size();
  uint8_t* const pairs = other_buffer(nodes);
  uint8_t* pairs_end = pairs;
  const uint8_t *uncopied = nodes, *tree_end = nodes;
  size_t parents = 0;
  bool any_done = false;
  for (Tree& tree : trees_) {
    tree_end += tree.width * size;
    if (tree.width % 2 != 0) {
      pairs_end = make_even(tree, std::copy(uncopied, tree_end, pairs_end));
      uncopied = tree_end;
      any_done |= tree.width == 0;
    }
    ++tree.level;
    tree.width /= 2;
    parents += tree.width;
  }
  width_ = parents;
  if (any_done) std::erase_if(trees_, [](const Tree& tree) { return tree.width == 0; });
  if (uncopied == nodes) return nodes;
  std::copy(uncopied, tree_end, pairs_end);
  return pairs;
}

// The tree's nodes stop at `end`. Returns where they stop with one more, or one fewer.
uint8_t* TreeFolder::make_even(Tree& tree, uint8_t* end) {
  const size_t size = nodes_.size();
  uint8_t* const last = end - size;
  if (tree.waits) {
    std::copy_n(&waiting_[tree.number * size], size, end);
    tree.waits = false;
  } else if (tree.level == tree.shape.root_level() ||
             nodes_.partner(tree.shape, tree.level, last, end) == nullptr) {
    tree.waits = --tree.width != 0;
    std::copy_n(last, size, tree.waits ? &waiting_[tree.number * size] : tree.root);
    return last;
  }
  ++tree.width;
  return end + size;
}

}  // namespace hashjit::engine
