// Reorders instructions so that each comes about when a core could start it.
#pragma once

#include "codegen/machine/kernel.hpp"
#include "codegen/plan.hpp"

namespace hashjit::codegen {

void schedule(Instructions& instructions, const Kernel& kernel, const Plan& plan);

}  // namespace hashjit::codegen
