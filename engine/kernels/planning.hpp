// What the engine adds to the planner: the CPU that it plans for, and the most lanes that it drives.
#pragma once

#include <cstddef>

#include "codegen/planning/planner.hpp"
#include "runtime/cpu.hpp"

namespace hashjit::engine {

using codegen::Backend;
using codegen::Choice;

// The drivers' lane tables live on the stack.
inline constexpr size_t max_lanes = 64;

inline codegen::Target target_of(const runtime::Cpu& cpu) {
  return {cpu.arch.value_or(codegen::Arch::x86_64), cpu.features, cpu.core};
}

}  // namespace hashjit::engine
