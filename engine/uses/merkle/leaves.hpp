// Checks a caller's leaves, and turns them into a Merkle tree's lowest nodes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>

#include "engine/run/call.hpp"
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
void node_of_leaf(const NodeHasher& nodes, std::span<const uint8_t> leaf, uint8_t* out);

// Moves past `count` leaves, and returns their nodes: the leaves themselves, or their hashes in `room`.
const uint8_t* take_leaves(const Call& call, const MerkleRule& rule, Leaves& leaves, size_t count,
                           uint8_t* room);

}  // namespace hashjit::engine
