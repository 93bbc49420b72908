// The steps from selected instructions to placed ones, in order. Each serves every architecture.
#pragma once

#include "codegen/machine/placement.hpp"
#include "codegen/machine/select.hpp"

namespace hashjit::codegen {

void remove_unused(Loop& loop, size_t values);

// Delays each instruction to the time of its operands, so that the order of time is a valid order.
void sort_by_time(Instructions& instructions, size_t values);

// Merges the plan's copies into `kernel.loop`: all used, in order of time, and without the count-down.
void interleave(MachineCode& kernel, InstructionSelector& selector, const Plan& plan);

// Part of a body that could be a loop. Each iteration reads only constants, its own results and those of the
// iteration before. The rest of the body reads only what the last iteration would hand on.
struct Repeat {
  size_t start = 0;   // the position of its first instruction
  size_t length = 0;  // the instructions of one iteration
  size_t count = 0;   // of iterations
  // For each instruction of an iteration whose result the next one reads, what the first reads in its place.
  std::map<size_t, Reg> initials;

  [[nodiscard]] size_t start_of(size_t iteration) const { return start + iteration * length; }
  [[nodiscard]] size_t end() const { return start_of(count); }
};

// The repeats of `rounds` rounds an iteration, in order. The loop's body must be sorted by time.
std::vector<Repeat> find_repeats(const Loop& loop, const MachineCode& kernel, unsigned rounds);

// Moves the body's repeats of `plan.loop` rounds into `kernel.inner_loops`. Each straight run of instructions
// is then reordered by itself. Where nothing repeats, the whole body is one such run.
void roll_and_reorder(MachineCode& kernel, InstructionSelector& selector, const Plan& plan);

// Puts each instruction about where a core could start it.
void reorder(Instructions& instructions, const MachineCode& kernel, const Plan& plan);

void add_count_down(MachineCode& kernel, const InstructionSelector& selector);

// Makes the loop of a relay, whose copies take turns at the vector units and the SHA instructions.
// A relay takes the place of `interleave`, `reorder` and `add_count_down`. Afterwards the instructions depend
// on each other through memory, so nothing may reorder them.
void relay(MachineCode& kernel, InstructionSelector& selector, const Plan& plan);

// A relay's steps, in order. `loop` is one copy's.

// Gives each instruction of the body a time, in passes of the final loop, and sorts them by it.
void time_relay(Loop& loop, const MachineCode& kernel);

// Moves the vectors that wait for long to the copy's buffer, which `buffer` points at. Gives its size.
size_t use_buffer(Loop& loop, MachineCode& kernel, const FrameInstructions& frame, Reg buffer,
                  unsigned copies);

// The most that the body holds at once, in registers and on the stack. Finding it is much quicker than
// allocating.
size_t most_bytes_alive(const MachineCode& kernel);

// The result points into the kernel.
Allocation allocate(const MachineCode& kernel, const RegisterFile& registers);

}  // namespace hashjit::codegen
