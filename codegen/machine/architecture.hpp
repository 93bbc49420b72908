// All that an architecture gives the compiler.
#pragma once

#include <memory>

#include "codegen/compiled.hpp"
#include "codegen/machine/placement.hpp"
#include "codegen/machine/select.hpp"
#include "codegen/target.hpp"

namespace hashjit::codegen {

struct Architecture {
  std::unique_ptr<InstructionSelector> (*selector)(MachineCode& kernel, const Program& program,
                                                   const Plan& plan, const Target& target, Extras extras);
  RegisterFile (*registers)(const Plan& plan, const Target& target);
  // Fills all of Code but `loop_stack_references`.
  Code (*encode)(const MachineCode& kernel, const Allocation& allocation, const Target& target,
                 Extras extras);
};

extern const Architecture x86_architecture, a64_architecture;

std::unique_ptr<InstructionSelector> x86_selector(MachineCode& kernel, const Program& program,
                                                  const Plan& plan, const Target& target, Extras extras);
std::unique_ptr<InstructionSelector> a64_selector(MachineCode& kernel, const Program& program,
                                                  const Plan& plan, const Target& target, Extras extras);

}  // namespace hashjit::codegen
