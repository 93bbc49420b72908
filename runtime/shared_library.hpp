// Shared libraries that are opened while the program runs. None is ever closed.
#pragma once

#include <string>

namespace hashjit::runtime {

// Opening and finding give null where they fail.
void* open_library(const char* name, std::string& cause);
void* find_symbol(void* library, const char* name);

}  // namespace hashjit::runtime
