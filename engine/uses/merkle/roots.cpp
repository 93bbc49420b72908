// The roots of Merkle trees, in memory that doesn't grow with a tree.
//
// The work is cut into jobs for the threads. A job is a group of small trees, which are folded side by side,
// or one subtree of a large tree. At the end the roots of each large tree's subtrees are folded to its own.
#include <algorithm>
#include <string>
#include <vector>

#include "engine/uses/merkle/folder.hpp"
#include "engine/uses/merkle/tree.hpp"
#include "engine/uses/status.hpp"

namespace hashjit::engine {
namespace {

constexpr unsigned small_tree_height = 10;  // A tree or subtree this high is folded in one buffer.
constexpr size_t small_tree_leaves = size_t{1} << small_tree_height;
// A group ends at either of these: it should stay in the cache, and leave work for the other threads.
constexpr size_t group_leaves = 4096, group_bytes = size_t{1} << 20;

// So high that the roots of a tree's subtrees fit one buffer.
unsigned subtree_height(size_t leaves) {
  return std::max(merkle_height(leaves), 2 * small_tree_height) - small_tree_height;
}

size_t subtree_count(size_t leaves) { return ((leaves - 1) >> subtree_height(leaves)) + 1; }

// Trees whose leaves lie back to back. `lists` is null, or has one for each tree.
struct Trees {
  Leaves leaves;
  const size_t* counts;
  const hashjit_ssz_list* lists;
  size_t trees;
};

struct ForestTotals {
  size_t leaves = 0, bytes = 0;
  size_t levels = 0;    // A level has at most one parent that the leaves don't account for.
  size_t subtrees = 0;  // of the large trees
  unsigned padding_heights = 0;
};

class ForestRoots {
 public:
  ForestRoots(const Hasher& hasher, const MerkleRule& rule, const Trees& forest, uint8_t* out)
      : hasher_(hasher), rule_(rule), forest_(forest), out_(out), size_(hasher.spec().digest_size()) {}

  void run() {
    const ForestTotals totals = check();
    const double work = expect_merkle_work(hasher_, rule_, static_cast<double>(totals.leaves + totals.levels),
                                           totals.leaves, totals.bytes);
    const NodeHasher nodes(hasher_, rule_, totals.padding_heights);
    roots_.resize((forest_.trees + totals.subtrees) * size_);
    plan();
    Call call(hasher_, {.jobs = jobs_.size(), .blocks = work});
    call.run([&] {
      Worker worker{call, nodes, TreeFolder(nodes)};
      JobCursor cursor(call);
      for (size_t i = 0; cursor.take(i);) run_job(worker, jobs_[i]);
    });
    fold_large_trees(nodes);
    std::copy_n(roots_.begin(), forest_.trees * size_, out_);
  }

 private:
  struct Job {
    Leaves leaves;
    JobRange trees;
    size_t subtree_leaves = 0;  // 0 for a group of small trees
    uint8_t* subtree_root = nullptr;
  };

  struct Worker {
    const Call& call;
    const NodeHasher& nodes;
    TreeFolder folder;
  };

  uint8_t* root(size_t index) { return roots_.data() + index * size_; }

  [[nodiscard]] MerkleShape shape_of(size_t tree) const {
    return merkle_shape(rule_, size_, forest_.counts[tree],
                        forest_.lists != nullptr ? &forest_.lists[tree] : nullptr);
  }

  // How many trees, from the first of these on, have its shape.
  [[nodiscard]] size_t run_length(JobRange trees) const {
    const size_t* const counts = forest_.counts;
    const hashjit_ssz_list* const lists = forest_.lists;
    const auto is_alike = [&, first = trees.begin](size_t tree) {
      return counts[tree] == counts[first] &&
             (lists == nullptr ||
              (lists[tree].limit == lists[first].limit && lists[tree].length == lists[first].length));
    };
    size_t end = trees.begin + 1;
    while (end < trees.end && is_alike(end)) ++end;
    return end - trees.begin;
  }

  [[nodiscard]] ForestTotals check() const {
    require_array(forest_.counts, forest_.trees, sizeof *forest_.counts, "counts");
    require_array(out_, forest_.trees, size_, "out");
    ForestTotals totals;
    for (size_t tree = 0, run = 0; tree < forest_.trees; tree += run) {
      const MerkleShape shape = checked_shape(tree);
      run = run_length({tree, forest_.trees});
      size_t leaves = 0;
      if (__builtin_mul_overflow(run, shape.count, &leaves) ||
          __builtin_add_overflow(totals.leaves, leaves, &totals.leaves))
        refuse("counts", "has a sum that overflows");
      totals.levels += run * shape.root_level();
      totals.subtrees += shape.count > small_tree_leaves ? run * subtree_count(shape.count) : 0;
      totals.padding_heights = std::max(totals.padding_heights, shape.padding_heights());
    }
    totals.bytes = require_leaves(rule_, size_, forest_.leaves, totals.leaves);
    // A lone root is written once all has been read.
    if (forest_.trees > 1) require_apart(totals);
    return totals;
  }

  [[nodiscard]] MerkleShape checked_shape(size_t tree) const {
    try {
      const MerkleShape shape = shape_of(tree);
      require_root(rule_, shape);
      return shape;
    } catch (const std::invalid_argument& error) {
      if (forest_.trees == 1) throw;
      throw std::invalid_argument("tree " + std::to_string(tree) + ": " + error.what());
    }
  }

  void require_apart(const ForestTotals& totals) const {
    const Results results{out_, forest_.trees, size_};
    results.require_apart(forest_.leaves.data, totals.bytes, "leaves");
    results.require_apart(forest_.leaves.sizes, totals.leaves * sizeof *forest_.leaves.sizes, "sizes");
    results.require_apart(forest_.counts, forest_.trees * sizeof *forest_.counts, "counts");
    results.require_apart(forest_.lists, forest_.trees * sizeof *forest_.lists, "lists");
  }

  void plan() {
    Leaves leaves = forest_.leaves;
    uint8_t* subtree_root = root(forest_.trees);
    for (size_t tree = 0; tree < forest_.trees;) {
      const size_t count = forest_.counts[tree];
      if (count <= small_tree_leaves) {
        tree = plan_group(leaves, tree);
        continue;
      }
      const size_t full = size_t{1} << subtree_height(count);
      for (size_t first = 0; first < count; first += full, subtree_root += size_) {
        jobs_.push_back({leaves, {tree, tree + 1}, std::min(full, count - first), subtree_root});
        leaves.skip(jobs_.back().subtree_leaves, size_);
      }
      large_trees_.push_back(tree++);
    }
  }

  // Moves past the group that starts with `tree`, and returns the tree after it.
  size_t plan_group(Leaves& leaves, size_t first) {
    Leaves rest = leaves;
    size_t tree = first;
    for (size_t taken = 0; tree < forest_.trees && forest_.counts[tree] <= small_tree_leaves; ++tree) {
      if (taken >= group_leaves || static_cast<size_t>(rest.data - leaves.data) >= group_bytes) break;
      rest.skip(forest_.counts[tree], size_);
      taken += std::max<size_t>(forest_.counts[tree], 1);
    }
    jobs_.push_back({leaves, {first, tree}});
    leaves = rest;
    return tree;
  }

  void run_job(Worker& worker, Job job) {
    worker.call.count(job.trees.size());
    if (job.subtree_leaves != 0) {
      return fold_subtree(worker, job.leaves, job.subtree_leaves,
                          subtree_height(forest_.counts[job.trees.begin]), job.subtree_root);
    }
    for (size_t tree = job.trees.begin, run = 0; tree < job.trees.end; tree += run) {
      const MerkleShape shape = shape_of(tree);
      uint8_t* const roots = root(tree);
      run = run_length({tree, job.trees.end});
      if (shape.count != 0) {
        worker.folder.add(shape, run, 0, shape.count, roots);
        continue;
      }
      worker.nodes.root_without_leaves(shape, roots);
      for (size_t i = 1; i < run; ++i) std::copy_n(roots, size_, roots + i * size_);
    }
    fold_leaves(worker, job.leaves);
  }

  static void fold_leaves(Worker& worker, Leaves& leaves) {
    TreeFolder& folder = worker.folder;
    folder.fold(take_leaves(worker.call, worker.nodes.rule(), leaves, folder.width(), folder.room()));
  }

  void fold_subtree(Worker& worker, Leaves& leaves, size_t count, unsigned height, uint8_t* out) {
    const MerkleShape shape{count, height};
    if (height <= small_tree_height) {
      worker.folder.add(shape, 1, 0, count, out);
      return fold_leaves(worker, leaves);
    }
    std::array<uint8_t, 2 * spec::max_digest_size> halves;
    const size_t left = std::min(count, size_t{1} << (height - 1));
    fold_subtree(worker, leaves, left, height - 1, halves.data());
    if (count > left) fold_subtree(worker, leaves, count - left, height - 1, &halves[size_]);
    worker.folder.add(shape, 1, height - 1, shape.width(height - 1), out);
    worker.folder.fold(halves.data());
  }

  void fold_large_trees(const NodeHasher& nodes) {
    TreeFolder folder(nodes);
    const uint8_t* roots = root(forest_.trees);
    for (const size_t tree : large_trees_) {
      const MerkleShape shape = shape_of(tree);
      folder.add(shape, 1, subtree_height(shape.count), subtree_count(shape.count), root(tree));
      if (folder.width() < group_leaves && tree != large_trees_.back()) continue;
      const uint8_t* const group = roots;
      roots += folder.width() * size_;
      folder.fold(group);
    }
  }

  const Hasher& hasher_;
  const MerkleRule& rule_;
  const Trees& forest_;
  uint8_t* out_;
  size_t size_;  // of a node
  std::vector<Job> jobs_;
  std::vector<size_t> large_trees_;
  // The trees' roots, which wait here until nothing can fail, and then those of the large trees' subtrees.
  std::vector<uint8_t> roots_;
};

}  // namespace
}  // namespace hashjit::engine

using namespace hashjit::engine;

int hashjit_merkle_root(const hashjit_hash* hash, hashjit_tree tree, const void* leaves, const size_t* sizes,
                        size_t count, uint8_t* out) {
  return hashjit_merkle_roots(hash, tree, leaves, sizes, &count, nullptr, 1, out);
}

int hashjit_merkle_roots(const hashjit_hash* hash, hashjit_tree tree, const void* leaves, const size_t* sizes,
                         const size_t* counts, const hashjit_ssz_list* lists, size_t trees, uint8_t* out) {
  return guarded([&] {
    const Hasher& hasher = hasher_of(hash);
    // To plan a forest's jobs takes longer than to keep the nodes of a few leaves.
    constexpr size_t few_leaves = 8;
    if (trees == 1 && counts != nullptr && out != nullptr && counts[0] <= few_leaves) {
      const KeptTree kept =
          KeptTree::build(hasher, merkle_rule(tree), {as_bytes(leaves), sizes}, counts[0], lists);
      return (void)std::ranges::copy(kept.root(), out);
    }
    ForestRoots(hasher, merkle_rule(tree), {{as_bytes(leaves), sizes}, counts, lists, trees}, out).run();
  });
}
