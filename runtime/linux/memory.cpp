// Advises Linux, and talks to MemorySanitizer.
#include "runtime/memory.hpp"

#include <sys/mman.h>

#include <memory>

// The function is null unless the program has the sanitizer's runtime.
extern "C" __attribute__((weak, visibility("default"))) void __msan_unpoison(const volatile void* bytes,
                                                                             size_t size);

namespace hashjit::runtime {

void prefer_huge_pages(void* bytes, size_t size) {
  constexpr size_t huge_page = size_t{2} << 20;
  if (std::align(huge_page, huge_page, bytes, size)) madvise(bytes, size - size % huge_page, MADV_HUGEPAGE);
}

bool writes_need_marking() { return __msan_unpoison != nullptr; }

void mark_written(const void* bytes, size_t size) { __msan_unpoison(bytes, size); }

}  // namespace hashjit::runtime
