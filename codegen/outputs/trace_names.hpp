// Finds the values that `hashjit compress --trace` shows, so that a text can call them what the trace does.
#pragma once

#include <string>
#include <vector>

#include "codegen/ir/program.hpp"
#include "spec/spec.hpp"

namespace hashjit::codegen {

// Takes a `blocks` program after fold_swaps, and gives each value a name such as r12_e, or an empty one.
std::vector<std::string> trace_names(const spec::Spec& spec, const Program& program);

}  // namespace hashjit::codegen
