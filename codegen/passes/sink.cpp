// Where a block of a chain holds only input, the builder computes its whole message schedule before the loop,
// and each word of it then waits on the stack. With many rounds and blocks, that is more than a thread has.
//
// So this pass moves the loads of the input into the loop. Arguments come before their users, so one walk
// forwards takes along everything that depends on them.
#include <algorithm>

#include "codegen/passes/passes.hpp"

namespace hashjit::codegen {

Program sink(Program program, const Plan& plan) {
  if (bytes_kept_for_loop(program, plan) <= max_kept_bytes) return program;
  for (Node& node : program.nodes) {
    if (node.op == Op::load && node.field() == Field::input) node.phase = Phase::body;
    for (const Value arg : node.operands()) {
      node.phase = std::max(node.phase, program.nodes[arg].phase);
    }
  }
  return program;
}

}  // namespace hashjit::codegen
