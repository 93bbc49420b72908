// Reorders instructions so that each comes about when a core could start it.
#pragma once

#include "codegen/machine/allocate.hpp"
#include "codegen/machine/kernel.hpp"

namespace hashjit::codegen {

void schedule(Instructions& instructions, const Kernel& kernel, const RegisterFile& registers,
              unsigned window);

}  // namespace hashjit::codegen
