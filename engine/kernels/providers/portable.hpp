// The portable provider runs every shape with no generated code, and is called as a kernel is. Generated
// kernels are checked against it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "codegen/shape.hpp"
#include "engine/kernels/provider.hpp"
#include "spec/message.hpp"
#include "spec/spec.hpp"

namespace hashjit::engine {

// The provider generates nothing, so its ladders have only the portable kernel that every ladder ends in.
inline constexpr Provider portable_provider;

// The lanes that are worth using for so many jobs. Only the interpreter has several.
size_t portable_lanes(const spec::Spec& spec, const codegen::Shape& shape, size_t jobs);

// Does what a kernel of `lane_count` lanes does, and doesn't allocate.
void run_portably(const spec::Spec& spec, const codegen::Shape& shape, const codegen::Lane* lanes,
                  size_t lane_count, uint64_t count, const spec::BlockRunner* runner = nullptr);

}  // namespace hashjit::engine
