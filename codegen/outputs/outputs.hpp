// The IR in other languages. Each is a pure function that prints one program, and knows no hash.
// docs/outputs.md describes the texts.
#pragma once

#include <string>

#include "codegen/plan.hpp"
#include "codegen/shape.hpp"
#include "spec/spec.hpp"

namespace hashjit::codegen {

// What the names in a text start with: the spec's `name`, or else its canonical text, as an identifier.
std::string identifier(const spec::Spec& spec);

// The function that does a shape's job, in C and in OpenCL.
std::string function_name(const spec::Spec& spec, const Shape& shape);

// One C11 file, with a digest function, the `blocks` function, and that of the shape.
std::string emit_c(const spec::Spec& spec, const Shape& shape = Shape::blocks());

// An OpenCL C 1.2 kernel in which each work item does one job. With `multiplier`, the kernel adds on a GPU's
// multiplier, and takes the number 1 as an eighth argument.
std::string emit_opencl(const spec::Spec& spec, const Shape& shape, bool multiplier = false);

// The module holds a KernelFunction named `kernel`, with the plan's width and copies.
std::string emit_llvm(const spec::Spec& spec, const Shape& shape, const Plan& plan, Sharing sharing);

inline constexpr unsigned max_stages = 4096;

// One stage for each round, and one for the work after them.
unsigned default_stages(const spec::Spec& spec);

// A pipelined compression core in Verilog-2001. Throws std::invalid_argument for a count out of range.
std::string emit_verilog(const spec::Spec& spec, unsigned stages, bool precompute);

// One compression as a formula for a SAT solver, in DIMACS.
std::string emit_cnf(const spec::Spec& spec);

}  // namespace hashjit::codegen
