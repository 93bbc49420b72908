// Finds rounds that are the same instructions but for their constants.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "codegen/machine/code.hpp"

namespace hashjit::codegen {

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

}  // namespace hashjit::codegen
