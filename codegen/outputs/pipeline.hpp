// Cuts one pass through a program into pipeline stages of equal depth.
//
// Depth is counted in adders: beside a carry chain, logic is short and a rotation is only wire.
#pragma once

#include <vector>

#include "codegen/ir/program.hpp"

namespace hashjit::codegen {

struct Pipeline {
  std::vector<Node> nodes;      // the program's, with a `last` reading its carry's next value
  std::vector<unsigned> stage;  // that computes each value. Loads are in the first and stores in the last.
  std::vector<unsigned> last_read;  // the last stage that needs each value
  unsigned depth = 0;               // adders on the longest path, from end to end
  unsigned stage_depth = 0;         // and within any one stage
};

Pipeline cut_into_stages(const Program& program, unsigned stages);

}  // namespace hashjit::codegen
