// Pages by Apple's rules. A hardened process may run only code that lies in a mapping with MAP_JIT, and gets
// none without the entitlement `allow-jit`. On Apple's own CPUs each thread switches such pages between
// writing and running for itself, and `mprotect` fails on them.
#include "runtime/code_pages.hpp"

#include <libkern/OSCacheControl.h>
#include <pthread.h>
#include <sys/mman.h>

#include "runtime/posix/protection.hpp"
#include "runtime/unwinding.hpp"

namespace hashjit::runtime {

Pages built_in_pages() { return {}; }

Pages map_pages(size_t size) {
  void* const start =
      mmap(nullptr, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON | MAP_JIT, -1, 0);
  if (start == MAP_FAILED) refuse_execution("mmap", {errno, std::generic_category()});
  const Pages pages(static_cast<uint8_t*>(start), size);
  if (pthread_jit_write_protect_supported_np() == 0) mprotect(start, size, PROT_READ | PROT_WRITE);
  return pages;
}

void open_pages(Pages pages) {
  if (pthread_jit_write_protect_supported_np() != 0) return pthread_jit_write_protect_np(0);
  protect(pages, PROT_READ | PROT_WRITE);
}

void seal_pages(Pages pages) {
  if (pthread_jit_write_protect_supported_np() != 0) return pthread_jit_write_protect_np(1);
  protect(pages, PROT_READ | PROT_EXEC);
}

void publish_code(std::span<uint8_t> code) { sys_icache_invalidate(code.data(), code.size()); }

void discard_pages(Pages pages) { madvise(pages.data(), pages.size(), MADV_FREE); }

// Apple's tools follow frame pointers, and need no unwind data.
[[clang::disable_tail_calls]] void hashjit_call_generated(const void* first, uint64_t second,
                                                          void (*code)()) {
  reinterpret_cast<void (*)(const void*, uint64_t)>(code)(first, second);
}

}  // namespace hashjit::runtime
