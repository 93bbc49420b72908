// Checks a leaf's inclusion proof.
#pragma once

#include <cstdint>
#include <span>

#include "engine/uses/merkle/rules.hpp"

namespace hashjit::engine {

// Throws CheckFailed unless `path` leads from `leaf`, as number `index`, to `root`.
void merkle_verify(const Hasher& hasher, const MerkleRule& rule, const MerkleShape& shape,
                   const uint8_t* root, std::span<const uint8_t> leaf, uint64_t index,
                   std::span<const uint8_t> path);

}  // namespace hashjit::engine
