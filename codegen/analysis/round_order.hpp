// Orders the work inside large rounds.
#pragma once

#include <vector>

#include "codegen/analysis/compression.hpp"

namespace hashjit::codegen {

// `on_state` marks the nodes that depend on the state.
OrderByDepth order_by_depth(const Graph& graph, const std::vector<bool>& on_state);

}  // namespace hashjit::codegen
