#include "tests/support/system.hpp"

#include <cstdlib>
#include <new>

#include "runtime/windows/utf16.hpp"

namespace hashjit::test {

GuardedPages::GuardedPages(size_t least_size) {
  constexpr size_t page = 4096;
  const size_t usable = (least_size + page - 1) / page * page;
  void* const start = VirtualAlloc(nullptr, usable + 2 * page, MEM_RESERVE, PAGE_NOACCESS);
  if (start == nullptr) throw std::bad_alloc();
  owner = {start, [](void* pages) { VirtualFree(pages, 0, MEM_RELEASE); }};
  bytes = {static_cast<uint8_t*>(start) + page, usable};
  if (usable > 0 && VirtualAlloc(bytes.data(), usable, MEM_COMMIT, PAGE_READWRITE) == nullptr)
    throw std::bad_alloc();
}

void set_variable(const char* name, const char* value) {
  _wputenv_s(runtime::to_utf16(name).c_str(), runtime::to_utf16(value != nullptr ? value : "").c_str());
}

}  // namespace hashjit::test
