// The LLVM provider: our lanes and shapes, with LLVM's selection, scheduling and allocation.
#pragma once

#include <string>
#include <vector>

#include "engine/kernels/provider.hpp"

namespace hashjit::engine {

extern const Provider llvm_provider;

// Loads LLVM, and says why it can't compile here. The answer is empty where it can.
std::string llvm_obstacle();

// The lanes that the machine's widest vector backend would have. LLVM isn't given the SHA instructions.
std::vector<Choice> llvm_ladder(const spec::Spec& spec, const codegen::Shape& shape,
                                const codegen::Target& machine, unsigned max_lanes);

// The final bytes, for the host, to be placed at the start of a page. The code doesn't wipe its frame.
codegen::Code compile_with_llvm(const spec::Spec& spec, const codegen::Shape& shape, const Choice& choice,
                                codegen::Extras extras = {});
Generated generate_with_llvm(const spec::Spec& spec, const codegen::Shape& shape, const Choice& choice,
                             codegen::Extras extras);

// orc.cpp defines `load_llvm` and `compile_with_orc`, which throw codegen::Unsupported. The module has one
// function, `kernel`, which calls no other. The target is the host, or less.
void load_llvm();
codegen::Code compile_with_orc(const std::string& module, const codegen::Target& target);

}  // namespace hashjit::engine
