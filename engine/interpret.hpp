// Every shape on the portable implementation, called as a kernel is. It is the portable backend, and the
// judge of generated kernels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "codegen/shape.hpp"
#include "spec/spec.hpp"

namespace hashjit::engine {

// Does what a kernel of `lane_count` lanes does. It doesn't allocate.
void interpret(const spec::Spec& spec, const codegen::Shape& shape, const codegen::Lane* lanes,
               size_t lane_count, uint64_t count);

#ifdef __clang__
// This sanitizer looks for a signature in front of the code, where there may be no page.
__attribute__((no_sanitize("function")))
#endif
inline void
call_generated(codegen::KernelFunction kernel, const codegen::Lane* lanes, uint64_t count) {
  kernel(lanes, count);
}

// Runs both on data that differs in every lane.
bool agrees_with_portable(const spec::Spec& spec, const codegen::Shape& shape, codegen::KernelFunction kernel,
                          size_t lane_count);

}  // namespace hashjit::engine
