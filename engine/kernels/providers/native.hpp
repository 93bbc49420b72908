// The native provider: the planner's plans, compiled by our own compiler.
#pragma once

#include "engine/kernels/provider.hpp"

namespace hashjit::engine {

extern const Provider native_provider;

// Copies code into executable memory.
Generated make_callable(const codegen::Code& code);

Generated generate_native(const spec::Spec& spec, const codegen::Shape& shape, const Choice& choice,
                          codegen::Extras extras);

}  // namespace hashjit::engine
