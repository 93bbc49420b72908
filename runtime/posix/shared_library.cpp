// Wraps the dynamic loader.
#include "runtime/shared_library.hpp"

#include <dlfcn.h>

namespace hashjit::runtime {

void* open_library(const char* name, std::string& cause) {
  void* const library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) cause = dlerror();
  return library;
}

void* find_symbol(void* library, const char* name) { return dlsym(library, name); }

}  // namespace hashjit::runtime
