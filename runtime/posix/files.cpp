// Reads files without leaking a descriptor to a program that another thread starts.
#include "runtime/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "runtime/locks.hpp"

namespace hashjit::runtime {

std::optional<std::string> read_file(const std::string& path, size_t most_size) {
  const NoCancellation no_cancellation;
  const struct File {
    int descriptor;
    ~File() {
      if (descriptor >= 0) close(descriptor);
    }
  } file = {open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  if (file.descriptor < 0 && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  struct stat status = {};
  if (file.descriptor < 0 || fstat(file.descriptor, &status) != 0) throw UnreadableFile(std::strerror(errno));
  if (!S_ISREG(status.st_mode)) throw UnreadableFile("it is no regular file");
  // The files under /proc claim to be empty.
  std::string text(status.st_size == 0 ? most_size : std::min(static_cast<size_t>(status.st_size), most_size),
                   '\0');
  const ssize_t size = read(file.descriptor, text.data(), text.size());
  if (size < 0) throw UnreadableFile(std::strerror(errno));
  text.resize(static_cast<size_t>(size));
  return text;
}

}  // namespace hashjit::runtime
