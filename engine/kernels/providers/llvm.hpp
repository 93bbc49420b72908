// The LLVM provider: our lanes and shapes, with LLVM's selection, scheduling and allocation.
#pragma once

#include <string>
#include <vector>

#include "engine/kernels/provider.hpp"

namespace hashjit::engine {

extern const Provider llvm_provider;

// Why it can't compile here, or empty. This and the two that compile load LLVM.
std::string llvm_obstacle();

// The lanes that the machine's widest vector backend would have. LLVM isn't given the SHA instructions.
std::vector<Choice> llvm_ladder(const spec::Spec& spec, const codegen::Shape& shape,
                                const codegen::Target& machine, unsigned max_lanes);

// The final bytes, for the host, to be placed at the start of a page. They don't wipe their frame.
codegen::Code compile_with_llvm(const spec::Spec& spec, const codegen::Shape& shape, const Choice& choice);

// A Generator.
Generated generate_with_llvm(const spec::Spec& spec, const codegen::Shape& shape, const Choice& choice,
                             codegen::Extras extras);

}  // namespace hashjit::engine
