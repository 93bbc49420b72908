// Leaves that a rule hashes are a batch of two parts: a zero byte, and the leaf.
#include "engine/uses/merkle/leaves.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "engine/errors.hpp"
#include "engine/run/one_lane.hpp"
#include "engine/uses/batch.hpp"

namespace hashjit::engine {
namespace {

constexpr uint8_t leaf_tag = 0;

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

void node_of_leaf(const NodeHasher& nodes, std::span<const uint8_t> leaf, uint8_t* out) {
  if (!nodes.rule().hashes_leaves) return (void)std::ranges::copy(leaf, out);
  const Hasher& hasher = nodes.hasher();
  const Cut cut = digest_cut(hasher.spec());
  if (std::array<uint8_t, spec::max_block_size> tagged;
      leaf.size() < tagged.size() && hasher.is_plain() &&
      fits_a_lane(hasher.mode(), nullptr, tagged.size(), cut)) {
    tagged[0] = leaf_tag;
    runtime::copy_short(leaf.data(), leaf.size(), &tagged[1]);
    return digest_in_lane(hasher, hasher.single(), nullptr, tagged.data(), 1 + leaf.size(), cut, out);
  }
  const std::array<hashjit_part, 2> parts = {
      {{.data = &leaf_tag, .size = 1}, {.data = leaf.data(), .size = leaf.size()}}};
  hash_batch(hasher, plain_batch(parts, 1, cut, out));
}

const uint8_t* take_leaves(const Call& call, const MerkleRule& rule, Leaves& leaves, size_t count,
                           uint8_t* room) {
  const Cut cut = digest_cut(call.hasher().spec());
  const Leaves first = leaves;
  leaves.skip(count, cut.size);
  call.count(2 * count);  // for the nodes above them
  if (!rule.hashes_leaves) return first.data;
  std::array<hashjit_part, 2> parts = {
      {{.data = &leaf_tag, .size = 1}, {.data = first.data, .size = cut.size, .stride = cut.size}}};
  std::vector<uint64_t> offsets(first.sizes != nullptr ? count + 1 : 0);
  if (first.sizes != nullptr) {
    std::inclusive_scan(first.sizes, first.sizes + count, offsets.begin() + 1);
    parts[1] = {.data = first.data, .offsets = offsets.data()};
  }
  Batch batch = plain_batch(parts, count, cut, room);
  batch.outer = &call;
  hash_batch(call.hasher(), batch);
  return room;
}

}  // namespace hashjit::engine
