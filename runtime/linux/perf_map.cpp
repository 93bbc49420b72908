// Names generated code for `perf`.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <string>

#include "runtime/executable.hpp"

namespace hashjit::runtime {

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
