// Two rewrites that suit a text but no instruction set. No pass of the compiler may follow them.
#pragma once

#include "codegen/ir/program.hpp"

namespace hashjit::codegen {

// The IR's memory is little-endian, so a big-endian hash swaps each word that it loads or stores. This marks
// such a load or store as big-endian instead, and drops any swap that undoes another.
Program fold_swaps(Program program);

inline bool is_big_endian(const Node& load_or_store) { return load_or_store.imm[3] != 0; }

// Gives one iteration as a straight line from loads to stores, all in the phase `body`.
Program without_loop(Program program);

}  // namespace hashjit::codegen
