// Checks a caller's leaves, and turns them into a Merkle tree's lowest nodes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "engine/run/interruption.hpp"
#include "engine/uses/merkle/rules.hpp"

namespace hashjit::engine {

// Leaves that lie back to back. `sizes` is null where each is one digest long.
struct Leaves {
  const uint8_t* data;
  const size_t* sizes;

  void skip(size_t count, size_t digest_size) {
    data += sizes != nullptr ? std::reduce(sizes, sizes + count) : count * digest_size;
    if (sizes != nullptr) sizes += count;
  }
};

// Returns their bytes in all.
size_t require_leaves(const MerkleRule& rule, size_t digest_size, Leaves leaves, size_t count);
void require_leaf(const MerkleRule& rule, size_t digest_size, const uint8_t* leaf, size_t size);

// Tells the ladders what is coming, and returns it in compressions.
double expect_merkle_work(const Hasher& hasher, const MerkleRule& rule, double parents, size_t leaves,
                          size_t leaf_bytes);

// The node of one leaf, which is hashed where it lies.
void node_of_leaf(const NodeHasher& nodes, std::span<const uint8_t> leaf, Interruption& interruption,
                  uint8_t* out);

// Makes the nodes of many leaves, in one thread's buffers.
class LeafHasher {
 public:
  LeafHasher(const NodeHasher& nodes, Interruption& interruption)
      : nodes_(nodes), interruption_(interruption) {}

  // Moves past `count` leaves, and returns their nodes: the leaves themselves, or their hashes in `room`.
  const uint8_t* take(Leaves& leaves, size_t count, uint8_t* room);

 private:
  size_t hash_some(Leaves& leaves, size_t most, uint8_t* out);

  const NodeHasher& nodes_;
  Interruption& interruption_;
  std::vector<uint8_t> staged_;
  std::vector<uint64_t> offsets_;  // into `staged_`
};

}  // namespace hashjit::engine
