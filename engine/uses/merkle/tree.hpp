// A Merkle tree that keeps its nodes, to give inclusion proofs and to replace leaves.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "engine/uses/merkle/leaves.hpp"

namespace hashjit::engine {

class KeptTree {
 public:
  // The hasher must outlive the tree. `list` may be null.
  static KeptTree build(const Hasher& hasher, const MerkleRule& rule, Leaves leaves, size_t count,
                        const hashjit_ssz_list* list);

  [[nodiscard]] std::span<const uint8_t> root() const {
    return {node(shape_.root_level(), 0), nodes_.size()};
  }
  // Returns the bytes written.
  size_t path(size_t index, uint8_t* out, size_t room) const;
  // A failure leaves the tree as it was.
  void update(size_t index, const uint8_t* leaf, size_t size);

 private:
  static constexpr size_t most_levels = HASHJIT_MAX_PATH_DIGESTS + 1;

  KeptTree(const Hasher& hasher, const MerkleRule& rule, const MerkleShape& shape);

  [[nodiscard]] uint8_t* node(unsigned level, size_t place) const {
    return &store_[(level_starts_[level] + place) * nodes_.size()];
  }
  // The sibling or partner of `own`, the node at `place`; or null. A partner is written to `room`.
  const uint8_t* sibling(unsigned level, size_t place, const uint8_t* own, DigestBytes& room) const;
  void require_index(size_t index) const;
  void fill(Leaves leaves, double work);
  void hash_levels(JobRange leaves, unsigned from, unsigned to);

  MerkleShape shape_;
  NodeHasher nodes_;
  std::array<size_t, most_levels> level_starts_;  // in nodes
  std::unique_ptr<uint8_t[]> store_;  // NOLINT(modernize-avoid-c-arrays): a vector would clear it first
};

}  // namespace hashjit::engine
