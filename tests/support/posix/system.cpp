#include "tests/support/system.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <new>

namespace hashjit::test {

GuardedPages::GuardedPages(size_t least_size) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const size_t usable = (least_size + page - 1) / page * page, total = usable + 2 * page;
  void* const start = mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  owner = {start, [total](void* pages) { munmap(pages, total); }};
  bytes = {static_cast<uint8_t*>(start) + page, usable};
  if (usable > 0 && mprotect(bytes.data(), usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
}

void set_variable(const char* name, const char* value) {
  value != nullptr ? setenv(name, value, 1) : unsetenv(name);
}

}  // namespace hashjit::test
