// Wraps the loader, which looks neither in the working folder nor on the PATH.
#include "runtime/shared_library.hpp"

#include <windows.h>

#include <system_error>

namespace hashjit::runtime {

void* open_library(const char* name, std::string& cause) {
  // Another system's path would name a folder that any user may create.
  if (name[0] == '/') return nullptr;
  const HMODULE library = LoadLibraryExA(name, nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  if (library == nullptr)
    cause = name + (": " + std::system_category().message(static_cast<int>(GetLastError())));
  return library;
}

void* find_symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

}  // namespace hashjit::runtime
