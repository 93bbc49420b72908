// Shared libraries that are opened while the program runs. None is ever closed.
#pragma once

#include <dlfcn.h>

#include <string>

namespace hashjit::runtime {

// Opening and finding give null where they fail.
inline void* open_library(const char* name) { return dlopen(name, RTLD_LAZY | RTLD_LOCAL); }
inline void* find_symbol(void* library, const char* name) { return dlsym(library, name); }

// Why this thread's last call to either failed.
inline std::string library_error() { return dlerror(); }

}  // namespace hashjit::runtime
