// The roots of Merkle trees, in memory that doesn't grow with a tree.
#pragma once

#include <hashjit/hashjit.h>

#include <cstddef>
#include <cstdint>

#include "engine/uses/merkle/leaves.hpp"

namespace hashjit::engine {

// Trees whose leaves lie back to back. `lists` is null, or has one for each tree.
struct Forest {
  Leaves leaves;
  const size_t* counts;
  const hashjit_ssz_list* lists;
  size_t trees;
};

void merkle_roots(const Hasher& hasher, const MerkleRule& rule, const Forest& forest, uint8_t* out);

}  // namespace hashjit::engine
