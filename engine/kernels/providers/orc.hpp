// LLVM's ORC, as a function from a module's text to bytes. Both functions throw codegen::Unsupported.
#pragma once

#include <string>

#include "codegen/compile.hpp"

namespace hashjit::engine {

void load_llvm();

// The module has one function, `kernel`, which calls no other. The target is the host, or less.
codegen::Code compile_with_orc(const std::string& module, const codegen::Target& target);

}  // namespace hashjit::engine
