// Rolls rounds that repeat into loops, so that a long kernel fits a core's cache of decoded instructions.
#pragma once

#include "codegen/machine/code.hpp"
#include "codegen/machine/select.hpp"
#include "codegen/plan.hpp"

namespace hashjit::codegen {

// Moves the body's repeats of `plan.loop` rounds into `kernel.inner_loops`. Each straight run of instructions
// is then reordered by itself. Where nothing repeats, the whole body is one such run.
void roll_and_reorder(MachineCode& kernel, InstructionSelector& selector, const Plan& plan);

}  // namespace hashjit::codegen
