// Private pages, whose protection is switched between writing and running.
#include "runtime/code_pages.hpp"

#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/posix/protection.hpp"

namespace hashjit::runtime {

Pages map_pages(size_t size) {
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  madvise(start, size, MADV_NOHUGEPAGE);
  return {static_cast<uint8_t*>(start), size};
}

void open_pages(Pages pages) { protect(pages, PROT_READ | PROT_WRITE); }
void seal_pages(Pages pages) { protect(pages, PROT_READ | PROT_EXEC); }

// Addresses are reused, and an Arm core may run the instructions that it fetched from one earlier. On x86-64
// a change of protection interrupts the other cores, which is enough.
void publish_code(std::span<uint8_t> code) {
  char* const start = reinterpret_cast<char*>(code.data());
  __builtin___clear_cache(start, start + code.size());
#ifdef __aarch64__
  if (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) != 0 ||
      syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) != 0)
    refuse_execution("membarrier", {errno, std::generic_category()});
#endif
}

void discard_pages(Pages pages) { madvise(pages.data(), pages.size(), MADV_DONTNEED); }

}  // namespace hashjit::runtime
