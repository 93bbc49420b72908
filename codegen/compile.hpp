// The compiler: a pure function from (Spec, Shape, Plan, Target) to position-independent bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "codegen/plan.hpp"
#include "codegen/shape.hpp"
#include "codegen/target.hpp"
#include "spec/spec.hpp"

namespace hashjit::codegen {

// The plan doesn't fit the spec or the target.
class Unsupported : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The most rounds x blocks x streams that one kernel unrolls.
inline constexpr size_t max_unrolled_rounds = 32768;

struct Code {
  // A KernelFunction at offset 0, then its constants. To be placed at a multiple of 64.
  std::vector<uint8_t> bytes;
  size_t code_size = 0;
  size_t frame_size = 0;         // bytes of stack that the kernel may leave data in
  size_t loop_instructions = 0;  // in the loop's body
  size_t loop_stack_references = 0;
  std::string assembly;  // where asked for
};

struct Extras {
  bool assembly = false;
  bool wipe = false;  // clear the frame and the scratch registers before returning
};

// Why the plan can't be compiled, or empty where it can.
std::string obstacle(const spec::Spec& spec, const Shape& shape, const Plan& plan, const Target& target);

Code compile(const spec::Spec& spec, const Shape& shape, const Plan& plan, const Target& target,
             Extras extras = {});

}  // namespace hashjit::codegen
