// The compiler: a pure function from (Spec, Shape, Plan, Target) to position-independent bytes.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "codegen/compiled.hpp"
#include "codegen/estimate.hpp"
#include "codegen/plan.hpp"
#include "codegen/shape.hpp"
#include "codegen/target.hpp"
#include "spec/spec.hpp"

namespace hashjit::codegen {

// The most rounds x blocks x copies that one kernel unrolls.
inline constexpr size_t max_unrolled_rounds = 32768;
// A program's round may be any size. The limit allows that many rounds as large as SHA-2's.
inline constexpr size_t max_unrolled_operations = 20 * max_unrolled_rounds;

// The most stack that a kernel takes. Callers are told to give a thread 128 KiB, and the drivers and a
// signal's frame need the rest.
inline constexpr size_t max_frame_size = size_t{40} * 1024;

// A plan with fewer lanes may still fit.
class FrameTooLarge : public Unsupported {
  using Unsupported::Unsupported;
};

// A relay has one copy for each message of the shape, and one more.
unsigned relay_copies(const Shape& shape);

// Says why the plan can't be compiled. The text is empty if it can.
std::string obstacle(const spec::Spec& spec, const Shape& shape, const Plan& plan, const Target& target);

Code compile(const spec::Spec& spec, const Shape& shape, const Plan& plan, const Target& target,
             Extras extras = {});

// Takes one copy of the plan as far as its instructions, which is about a third of the work of compiling. The
// plan must have no obstacle.
Profile profile(const spec::Spec& spec, const Shape& shape, const Plan& plan, const Target& target);

// Prints the IR that `compile` has after the named pass, or after the last. Throws as `compile` does, and
// std::invalid_argument, with a list of the passes, for an unknown name.
std::string emit_ir(const spec::Spec& spec, const Shape& shape, const Plan& plan, const Target& target,
                    std::optional<std::string_view> after = {});

// A frame's size is known only once the code is, so the compiler runs again, without sharing, if the first
// frame is too large. Throws FrameTooLarge if the second is too.
Code within_max_frame(const std::function<Code(Sharing)>& compiler);

}  // namespace hashjit::codegen
