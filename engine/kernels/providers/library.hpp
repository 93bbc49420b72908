// A shared library that is opened at run time, so that a process which names no optional backend loads none.
#pragma once

#include <initializer_list>
#include <string>

#include "codegen/compile.hpp"
#include "runtime/shared_library.hpp"

namespace hashjit::engine {

// A library is never closed. Opening and finding throw codegen::Unsupported.
class Library {
 public:
  // The first of the names that opens.
  Library(std::initializer_list<const char*> names) {
    std::string cause;
    for (const char* name : names) {
      if (handle_ == nullptr) handle_ = runtime::open_library(name, cause);
    }
    if (handle_ == nullptr) throw codegen::Unsupported("can't load " + cause);
  }

  template <class Function>
  Function* find(const char* name) const {
    void* const symbol = runtime::find_symbol(handle_, name);
    if (symbol == nullptr) throw codegen::Unsupported(std::string("its library lacks ") + name);
    return reinterpret_cast<Function*>(symbol);
  }

 private:
  void* handle_ = nullptr;
};

// In a class with a member `library`: a member with the name and the type of one of the library's functions.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define HASHJIT_IMPORT(name) decltype(::name)* const name = library.find<decltype(::name)>(#name)

}  // namespace hashjit::engine
