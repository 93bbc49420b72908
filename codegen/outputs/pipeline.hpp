// Cuts one pass through a program into pipeline stages of equal depth.
//
// Depth is counted in adders: beside a carry chain, logic is short and a rotation is only wire. A hash with
// no adder, such as Keccak, is cut by its levels of logic.
#pragma once

#include <vector>

#include "codegen/ir/program.hpp"

namespace hashjit::codegen {

struct Pipeline {
  Program program;  // without its loop, and with its swaps folded
  bool counts_adders = true;
  std::vector<unsigned> stage;  // that computes each value. Loads are in the first and stores in the last.
  std::vector<unsigned> last_read;  // the last stage that needs each value
  unsigned depth = 0;               // levels on the longest path, from end to end
  unsigned stage_depth = 0;         // and within any one stage
};

Pipeline cut_into_stages(const Program& program, unsigned stages);

}  // namespace hashjit::codegen
