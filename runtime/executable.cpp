// Seals and names machine code.
#include "runtime/executable.hpp"

#include <fcntl.h>
#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <new>
#include <string>
#include <system_error>

#include "runtime/pages.hpp"

namespace hashjit::runtime {
namespace {

// Addresses are reused, and an Arm core may run the instructions that it fetched from one earlier. On x86-64
// a change of protection interrupts the other cores, which is enough.
bool synchronise_cores() {
#ifdef __aarch64__
  return syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0 &&
         syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0;
#else
  return true;
#endif
}

}  // namespace

Executable::Executable(std::span<const uint8_t> bytes) : pages_(take_pages(bytes.size())) {
  const auto refuse = [&](const char* call) {
    const int cause = errno;
    give_back_pages(pages_);
    if (cause == ENOMEM) throw std::bad_alloc();
    throw ExecutionRefused(std::string("the system refuses executable memory (") + call + ": " +
                           std::generic_category().message(cause) + ")");
  };
  const auto protect = [&](int rights) {
    if (mprotect(pages_.data(), pages_.size(), rights) != 0) refuse("mprotect");
  };
  protect(PROT_READ | PROT_WRITE);
  std::memcpy(pages_.data(), bytes.data(), bytes.size());
  protect(PROT_READ | PROT_EXEC);
  char* const start = reinterpret_cast<char*>(pages_.data());
  __builtin___clear_cache(start, start + bytes.size());
  if (!synchronise_cores()) refuse("membarrier");
}

Executable::~Executable() { give_back_pages(pages_); }

void name_for_perf(uintptr_t address, size_t size, std::string_view name) {
  // Anyone can plant a link or a pipe in /tmp. The map is an aid, so a failure to write it is no error.
  const std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  const int file =
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
  if (file < 0) return;
  struct stat status{};
  if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid()) {
    dprintf(file, "%" PRIxPTR " %zx %.*s\n", address, size, static_cast<int>(name.size()), name.data());
  }
  close(file);
}

}  // namespace hashjit::runtime
