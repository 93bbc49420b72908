// What comes of compiling, for the compiler's own steps as well as its callers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "codegen/plan.hpp"

namespace hashjit::codegen {

// The plan doesn't fit the spec or the target.
class Unsupported : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Code {
  // A KernelFunction starts at offset 0, and its constants follow. The bytes must lie at a multiple of 64.
  std::vector<uint8_t> bytes;
  size_t code_size = 0;
  size_t frame_size = 0;         // bytes of stack that the kernel may leave data in
  size_t loop_instructions = 0;  // in the loop's body
  size_t loop_stack_references = 0;
  std::string assembly;                  // empty unless Extras asks for it
  Sharing sharing = Sharing::schedules;  // what `within_max_frame` settled on
};

struct Extras {
  bool assembly = false;
  // For keyed work: the kernel clears its frame and the scratch registers before it returns, and uses only
  // instructions that the CPU's maker lists as taking a fixed time.
  bool wipe = false;
};

}  // namespace hashjit::codegen
