// Merkle trees: the roots of many small ones, and a tree that keeps its nodes.
#include <numeric>
#include <random>

#include "bench/jobs.hpp"

namespace hashjit::bench {
namespace {

constexpr size_t node_size = 32;  // of SHA-256

View first_leaves(size_t count) { return {input(), count * node_size}; }

size_t leaves_of(const Sizes& counts) { return std::reduce(counts.begin(), counts.end()); }

Job all_roots(const Hash& hash, Tree tree, const Sizes& counts) {
  return [=, leaves = first_leaves(leaves_of(counts))](uint8_t* out) {
    hash.merkle_roots(tree, leaves, counts, {out, counts.size() * node_size});
  };
}

Job root_by_root(const Hash& hash, Tree tree, const Sizes& counts) {
  return [=](uint8_t* out) {
    for (const uint8_t* leaves = input(); const size_t count : counts) {
      out = std::ranges::copy(hash.merkle_root(tree, {leaves, count * node_size}), out).out;
      leaves += count * node_size;
    }
  };
}

// What a caller can do for SSZ trees that all have the same power of two of leaves.
Job level_by_level(const Hash& hash, size_t trees, size_t leaves) {
  const auto room = std::make_shared<Bytes>(trees * leaves * node_size);
  return [=](uint8_t* out) {
    View level = first_leaves(trees * leaves);
    for (uint8_t* unused = room->data(); level.size() > trees * node_size; unused += level.size()) {
      const size_t size = level.size() / 2;
      const std::span<uint8_t> above(size == trees * node_size ? out : unused, size);
      hash.digest_fixed(level, 2 * node_size, above);
      level = View(above.data(), size);
    }
  };
}

Row tree_row(const std::string& work, Tree tree, const Sizes& counts) {
  const bool many = counts.size() > 1;
  return {.group = "trees",
          .name = "sha256, " + work,
          .unit = many ? "tree" : "leaf",
          .units = static_cast<double>(many ? counts.size() : counts[0]),
          .output_size = counts.size() * node_size,
          .expected = root_by_root(portable("sha256"), tree, counts)};
}

void add_equal_trees(Rows& rows, const Hash& hash) {
  constexpr size_t leaves = 8;
  const Sizes counts(2000, leaves);
  Row& row = rows.emplace_back(tree_row("SSZ trees of 8 leaves", Tree::ssz, counts));
  row.entries = {{"hashjit", Role::subject, all_roots(hash, Tree::ssz, counts)},
                 {"digest_fixed for each level", Role::rival, level_by_level(hash, counts.size(), leaves)},
                 {"a loop of merkle_root", Role::rival, root_by_root(hash, Tree::ssz, counts)}};
}

void add_ragged_trees(Rows& rows, const Hash& hash, Tree tree, const std::string& rule) {
  Sizes counts(1000);
  for (std::mt19937 random; size_t& count : counts) count = 1 + random() % 16;
  Row& row = rows.emplace_back(tree_row(rule + " trees of 1 to 16 leaves", tree, counts));
  row.entries = {{"hashjit", Role::subject, all_roots(hash, tree, counts)},
                 {"a loop of merkle_root", Role::rival, root_by_root(hash, tree, counts)}};
}

void add_kept_tree(Rows& rows, const Hash& hash) {
  constexpr size_t leaves = 16384;
  const auto build = [=](uint8_t* out) {
    std::ranges::copy(hash.merkle_tree(Tree::ssz, first_leaves(leaves)).root(), out);
  };
  Row& row = rows.emplace_back(tree_row("a kept SSZ tree of 16,384 leaves", Tree::ssz, {leaves}));
  row.entries = {{"hashjit", Role::subject, build},
                 {"merkle_root, which keeps no nodes", Role::rival, root_by_root(hash, Tree::ssz, {leaves})}};
}

}  // namespace

void add_tree_rows(Rows& rows) {
  const Hash hash = eager("sha256");
  add_equal_trees(rows, hash);
  add_ragged_trees(rows, hash, Tree::bitcoin, "Bitcoin");
  add_ragged_trees(rows, hash, Tree::rfc6962, "RFC 6962");
  add_ragged_trees(rows, hash, Tree::ssz, "SSZ");
  add_ragged_trees(rows, hash, Tree::solana, "Solana");
  add_kept_tree(rows, hash);
}

}  // namespace hashjit::bench
