// The table of the four rules, and all that depends on which of them a tree follows.
#include "engine/uses/merkle/rules.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <string>

#include "engine/errors.hpp"
#include "engine/run/uniform_batch.hpp"

namespace hashjit::engine {
namespace {

using Partner = MerkleRule::Partner;

// In the order of hashjit_tree.
constexpr std::array<MerkleRule, 4> merkle_rules = {
    {{Hasher::Use::bitcoin_nodes, Partner::itself, false, true},
     {Hasher::Use::tagged_nodes, Partner::none, true},
     {Hasher::Use::plain_nodes, Partner::zero_subtree, false},
     {Hasher::Use::tagged_nodes, Partner::itself, true}}};

void write_length_chunk(uint64_t length, uint8_t* chunk, size_t size) {
  std::fill_n(chunk, size, 0);
  for (; length != 0; length >>= 8) *chunk++ = static_cast<uint8_t>(length);
}

}  // namespace

const MerkleRule& merkle_rule(unsigned tree) {
  if (tree >= merkle_rules.size()) refuse("tree", "is no hashjit_tree");
  return merkle_rules[tree];
}

void require_list(const MerkleRule& rule, size_t digest_size, uint64_t count, const hashjit_ssz_list& list) {
  if (rule.partner != Partner::zero_subtree) refuse("only an SSZ tree", "can be a list");
  if (count > list.limit) {
    throw std::invalid_argument(
        fmt::format("the list has more chunks ({}) than its limit ({})", count, list.limit));
  }
  if (digest_size < sizeof list.length && list.length >> (8 * digest_size) != 0) {
    throw std::invalid_argument(
        fmt::format("the list's length, {}, doesn't fit a {}-byte chunk", list.length, digest_size));
  }
  // An element takes from one bit to a whole chunk.
  const uint64_t bits = 8 * digest_size, fewest = list.length / bits + (list.length % bits != 0 ? 1 : 0);
  if (count < fewest || count > list.length) {
    throw std::invalid_argument(fmt::format("a list of length {} has from {} to {} chunks, and this has {}",
                                            list.length, fewest, list.length, count));
  }
}

std::string no_such_leaf(uint64_t index, uint64_t count) {
  return "the index, " + std::to_string(index) + ", isn't below the count of leaves, " +
         std::to_string(count);
}

NodeHasher::NodeHasher(const Hasher& hasher, const MerkleRule& rule, unsigned padding_heights)
    : hasher_(hasher),
      rule_(rule),
      ladder_(hasher.ladder(rule.nodes)),
      size_(hasher.spec().digest_size()),
      shared_(shared_bytes(hasher, rule.nodes)),
      zero_subtrees_(rule.partner == Partner::zero_subtree ? padding_heights : 0) {
  for (size_t height = 1; height < zero_subtrees_.size(); ++height) {
    const uint8_t* const half = zero_subtrees_[height - 1].data();
    join(half, 0, half, zero_subtrees_[height].data());
  }
}

void NodeHasher::refuse_twins(const uint8_t* node, unsigned level) const {
  throw std::invalid_argument(
      fmt::format("two siblings on level {} are both {:02x}, and Bitcoin refuses such a tree (CVE-2012-2459)",
                  level, fmt::join(node, node + size_, "")));
}

void NodeHasher::hash_pairs(const uint8_t* nodes, size_t pairs, uint8_t* parents) const {
  if (pairs == 1) return join(nodes, 0, nodes + size_, parents);
  if (pairs != 0) run_batch(ladder_, ladder_.for_jobs(pairs), {shared_.data(), nodes}, pairs, parents);
}

void NodeHasher::join(const uint8_t* node, uint64_t place, const uint8_t* sibling, uint8_t* parent) const {
  if (sibling == nullptr) return (void)std::memmove(parent, node, size_);
  std::array<uint8_t, 1 + 2 * spec::max_digest_size> tagged;
  uint8_t* const pair = &tagged[1];
  tagged[0] = 1;
  runtime::copy_short(node, size_, pair + place % 2 * size_);
  runtime::copy_short(sibling, size_, pair + (1 - place % 2) * size_);
  // A kernel of several blocks and the leaves' kernel would evict each other from the cache of decoded code.
  if (rule_.nodes == Hasher::Use::tagged_nodes && hasher_.digest_is_state() && hasher_.is_plain() &&
      ladder_.blocks() > 1)
    return digest_in_lane(hasher_, hasher_.single(), nullptr, tagged.data(), 1 + 2 * size_, {size_}, parent);
  const codegen::Lane lane{shared_.data(), pair, nullptr, parent};
  ladder_.for_jobs(1)(&lane, 1);
}

const uint8_t* NodeHasher::partner(const MerkleShape& shape, unsigned level, const uint8_t* node,
                                   uint8_t* out) const {
  if (rule_.partner == Partner::none) return nullptr;
  if (shape.is_list && level == shape.height) {
    write_length_chunk(shape.length, out, size_);
  } else {
    std::copy_n(rule_.partner == Partner::itself ? node : zero_subtrees_[level].data(), size_, out);
  }
  return out;
}

void NodeHasher::root_without_leaves(const MerkleShape& shape, uint8_t* root) const {
  if (rule_.partner == Partner::none) return digest_message(hasher_, {}, digest_cut(hasher_.spec()), root);
  const uint8_t* const zeros = zero_subtrees_[shape.height].data();
  DigestBytes length;
  join(zeros, 0, shape.is_list ? partner(shape, shape.height, zeros, length.data()) : nullptr, root);
}

size_t NodeHasher::path_size(const MerkleShape& shape, uint64_t leaf) const {
  size_t size = 0;
  for (unsigned level = 0; level < shape.root_level(); ++level, leaf /= 2)
    if (rule_.partner != Partner::none || shape.has_sibling(level, leaf)) size += size_;
  return size;
}

}  // namespace hashjit::engine
