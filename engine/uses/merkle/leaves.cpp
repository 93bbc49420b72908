// Leaves that a rule hashes are copied behind their zero byte, a buffer at a time, so that they can share
// lanes.
#include "engine/uses/merkle/leaves.hpp"

#include <algorithm>
#include <string>

#include "engine/errors.hpp"
#include "engine/run/output.hpp"
#include "engine/run/ragged_batch.hpp"
#include "engine/run/uniform_batch.hpp"

namespace hashjit::engine {
namespace {

constexpr size_t staging_size = size_t{1} << 18;

[[noreturn]] void refuse_leaf_size(const std::string& leaf, size_t size) {
  throw std::invalid_argument(leaf + " has " + std::to_string(size) +
                              " bytes, and this tree's leaves are one digest long");
}

}  // namespace

size_t require_leaves(const MerkleRule& rule, size_t digest_size, Leaves leaves, size_t count) {
  if (leaves.sizes == nullptr) {
    require_array(leaves.data, count, digest_size, "leaves");
    return count * digest_size;
  }
  require_array(leaves.sizes, count, sizeof *leaves.sizes, "sizes");
  size_t bytes = 0;
  for (size_t i = 0; i < count; ++i) {
    const size_t size = leaves.sizes[i];
    if (!rule.hashes_leaves && size != digest_size) refuse_leaf_size("leaf " + std::to_string(i), size);
    if (__builtin_add_overflow(bytes, size, &bytes)) refuse("leaves", "has a size that overflows");
  }
  require_bytes(leaves.data, bytes, "leaves");
  return bytes;
}

void require_leaf(const MerkleRule& rule, size_t digest_size, const uint8_t* leaf, size_t size) {
  if (!rule.hashes_leaves && size != digest_size) refuse_leaf_size("the leaf", size);
  require_bytes(leaf, size, "leaf");
}

double expect_merkle_work(const Hasher& hasher, const MerkleRule& rule, double parents, size_t leaves,
                          size_t leaf_bytes) {
  hasher.ladder(rule.nodes).expect(2 * parents);
  if (!rule.hashes_leaves) return 2 * parents;
  const auto leaf_blocks = static_cast<double>(leaves + hasher.mode().split(leaf_bytes).blocks);
  hasher.ladder(Hasher::Use::blocks).expect(leaf_blocks);
  return 2 * parents + leaf_blocks;
}

void node_of_leaf(const NodeHasher& nodes, std::span<const uint8_t> leaf, Interruption& interruption,
                  uint8_t* out) {
  if (!nodes.rule().hashes_leaves) {
    std::ranges::copy(leaf, out);
    return;
  }
  const Hasher& hasher = nodes.hasher();
  const uint8_t zero = 0;
  PartialHash message(hasher);
  message.absorb(hasher, hasher.single(), {&zero, 1});
  interruption.in_slices(leaf.data(), leaf.size(), [&](const uint8_t* slice, size_t count) {
    update_any(hasher, hasher.single(), message, {slice, count}, Spread::lanes);
  });
  finish_any(hasher, hasher.single(), false, message, out);
}

const uint8_t* LeafHasher::take(Leaves& leaves, size_t count, uint8_t* room) {
  if (!nodes_.rule().hashes_leaves) {
    interruption_.check();
    const uint8_t* const first = leaves.data;
    leaves.skip(count, nodes_.size());
    return first;
  }
  for (size_t done = 0; done < count;) {
    interruption_.check();
    done += hash_some(leaves, count - done, room + done * nodes_.size());
  }
  return room;
}

// Hashes as many leaves as fit the buffer, or else one long leaf, and returns how many.
size_t LeafHasher::hash_some(Leaves& leaves, size_t most, uint8_t* out) {
  const auto size_of = [leaves, usual = nodes_.size()](size_t i) {
    return leaves.sizes != nullptr ? leaves.sizes[i] : usual;
  };
  size_t count = 0, bytes = 0;
  for (; count < most && bytes + size_of(count) < staging_size; ++count) bytes += 1 + size_of(count);
  if (count == 0) {
    node_of_leaf(nodes_, {leaves.data, size_of(0)}, interruption_, out);
    leaves.skip(1, nodes_.size());
    return 1;
  }

  staged_.resize(std::max(staged_.size(), bytes));
  offsets_.resize(std::max(offsets_.size(), count + 1));
  const uint8_t* from = leaves.data;
  uint8_t* const staged = staged_.data();
  uint64_t* const offsets = offsets_.data();
  bool all_alike = true;
  for (size_t i = 0, at = 0; i < count; ++i) {
    const size_t size = size_of(i);
    staged[at] = 0;
    std::copy_n(from, size, staged + at + 1);
    from += size;
    offsets[i + 1] = at += 1 + size;
    all_alike &= size == size_of(0);
  }

  const Hasher& hasher = nodes_.hasher();
  std::shared_ptr<const Ladder> keep;
  if (const Ladder* fixed = all_alike ? hasher.fixed_ladder(1 + size_of(0), count, keep) : nullptr) {
    run_batch(*fixed, fixed->for_jobs(count), {.inputs = staged}, count, out);
  } else {
    digest_messages(hasher, hasher.ladder(Hasher::Use::blocks).for_jobs(count),
                    {.first = staged, .offsets = offsets}, JobCursor({0, count}), digest_cut(hasher.spec()),
                    out);
  }
  leaves.skip(count, nodes_.size());
  return count;
}

}  // namespace hashjit::engine
