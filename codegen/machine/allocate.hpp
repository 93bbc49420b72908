// Register allocation, for every architecture.
#pragma once

#include "codegen/machine/placement.hpp"

namespace hashjit::codegen {

// The most that the body holds at once, in registers and on the stack. Finding it is much quicker than
// allocating.
size_t most_bytes_alive(const MachineCode& kernel);

// The result points into the kernel.
Allocation allocate(const MachineCode& kernel, const RegisterFile& registers);

}  // namespace hashjit::codegen
