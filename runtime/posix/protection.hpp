// Changes what may be done with pages.
#pragma once

#include <sys/mman.h>

#include <cerrno>

#include "runtime/code_pages.hpp"

namespace hashjit::runtime {

inline void protect(Pages pages, int protection) {
  if (mprotect(pages.data(), pages.size(), protection) != 0)
    refuse_execution("mprotect", {errno, std::generic_category()});
}

}  // namespace hashjit::runtime
