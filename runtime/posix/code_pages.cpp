// The calls on pages that Linux and macOS share.
#include "runtime/code_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace hashjit::runtime {

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

bool unmap_pages(Pages pages) { return munmap(pages.data(), pages.size()) == 0; }

}  // namespace hashjit::runtime
