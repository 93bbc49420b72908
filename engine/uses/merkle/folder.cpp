// One step takes every tree up a level with a single batch of pairs. For that each tree needs an even number
// of nodes, so an odd one first gains a partner or loses its last node, and its neighbours move to fit. A
// level on which all are even is hashed where it lies.
#include "engine/uses/merkle/folder.hpp"

#include <algorithm>

namespace hashjit::engine {

uint8_t* TreeFolder::room() {
  const size_t with_partners = (width_ + trees_) * nodes_.size();
  for (std::vector<uint8_t>& buffer : buffers_) buffer.resize(std::max(buffer.size(), with_partners));
  return buffers_[0].data();
}

void TreeFolder::fold(const uint8_t* nodes) {
  room();
  if (nodes_.rule().partner == MerkleRule::Partner::none) waiting_.resize(trees_ * nodes_.size());
  while (!runs_.empty()) {
    const uint8_t* const pairs = pair_up(nodes);
    uint8_t* const parents = other_buffer(pairs);
    nodes_.hash_pairs(pairs, width_, parents);
    nodes = parents;
  }
  trees_ = 0;
}

// Returns the level as pairs. The runs and `width_` then describe the level above.
const uint8_t* TreeFolder::pair_up(const uint8_t* nodes) {
  const size_t size = nodes_.size();
  uint8_t* const pairs = other_buffer(nodes);
  uint8_t* pairs_end = pairs;
  const uint8_t *uncopied = nodes, *run_end = nodes;
  size_t parents = 0;
  bool any_done = false;
  for (Run& run : runs_) {
    const uint8_t* const run_start = run_end;
    for (size_t tree = 0; nodes_.rule().refuses_twins && tree < run.trees; ++tree)
      nodes_.require_no_twins(run_start + tree * run.width * size, run.width / 2, run.level);
    run_end += run.trees * run.width * size;
    if (run.width % 2 != 0) {
      pairs_end = make_even(run, run_start, std::copy(uncopied, run_start, pairs_end));
      uncopied = run_end;
      any_done |= run.width == 0;
    }
    ++run.level;
    run.width /= 2;
    parents += run.trees * run.width;
  }
  width_ = parents;
  if (any_done) std::erase_if(runs_, [](const Run& run) { return run.width == 0; });
  if (uncopied == nodes) return nodes;
  std::copy(uncopied, run_end, pairs_end);
  return pairs;
}

// Copies each tree's nodes to `pairs` with one more or one fewer, and returns their end. Roots are written
// out.
uint8_t* TreeFolder::make_even(Run& run, const uint8_t* nodes, uint8_t* pairs) {
  const size_t size = nodes_.size(), tree_size = run.width * size;
  const bool has_partner = nodes_.rule().partner != MerkleRule::Partner::none;
  const bool gains = has_partner ? run.level != run.shape.root_level() : run.waits;
  if (run.width == 1 && !gains) {
    std::copy_n(nodes, run.trees * size, run.roots);
    run.width = 0;
    return pairs;
  }
  for (size_t tree = run.first_tree; tree < run.first_tree + run.trees; ++tree, nodes += tree_size) {
    uint8_t* const end = std::copy_n(nodes, tree_size, pairs);
    if (has_partner) {
      nodes_.partner(run.shape, run.level, end - size, end);
    } else if (run.waits) {
      std::copy_n(&waiting_[tree * size], size, end);
    } else {
      std::copy_n(end - size, size, &waiting_[tree * size]);
    }
    pairs = gains ? end + size : end - size;
  }
  run.width = gains ? run.width + 1 : run.width - 1;
  run.waits = !gains;
  return pairs;
}

}  // namespace hashjit::engine
