// The steps by which analyse.cpp reads a primitive, in order.
#pragma once

#include <span>
#include <vector>

#include "codegen/analysis/compression.hpp"
#include "spec/primitive.hpp"

namespace hashjit::codegen {

// A message schedule, however the program's loops were written. Schedule, in compression.hpp, describes the
// members. Without a rule, `words` are only the block's.
struct Recurrence {
  std::vector<spec::WordId> words;
  spec::Primitive rule;
  std::vector<std::vector<uint64_t>> constants;
};
Recurrence find_recurrence(const spec::Primitive& primitive);

// Says which nodes depend on more than the block.
std::vector<bool> depends_on_state(const spec::Primitive& primitive);

struct Fused {
  Graph graph;
  std::vector<Value> words;  // the nodes that the schedule's words became
};

// Turns plain formulas into the IR's larger ops: logic of three inputs, sigmas and rotations.
// No op swallows one of the schedule's `words`, and a sum adds its constant to such a word first.
Fused fuse(const spec::Primitive& primitive, std::span<const spec::WordId> words);

// Says which nodes of a primitive's graph depend on more than the block.
std::vector<bool> depends_on_state(const Graph& graph, const spec::Primitive& primitive);

// Sets `sha` or `near_miss`, or neither if the hash is nothing like SHA. The graph may gain nodes.
void match_sha_rounds(Compression& compression, const spec::Primitive& primitive);

// Orders the work inside large rounds. `on_state` marks the nodes that depend on the state.
OrderByDepth order_by_depth(const Graph& graph, const std::vector<bool>& on_state);

}  // namespace hashjit::codegen
