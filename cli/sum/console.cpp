// Writes the lines and the messages of `hashjit sum`.
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>

#include "cli/sum/sum.hpp"

namespace hashjit::cli {

void Console::print(std::string_view line) {
  if (pending_.size() + line.size() > PIPE_BUF) flush();
  pending_ += line;
}

void Console::complain(std::string_view cause) {
  flush();
  std::fputs((program_ + ": " + std::string(cause) + "\n").c_str(), stderr);
}

void Console::flush() {
  for (std::string_view left = pending_; !left.empty() && write_error_ == 0;) {
    const ssize_t size = write(STDOUT_FILENO, left.data(), left.size());
    if (size >= 0) {
      left.remove_prefix(size);
    } else if (errno != EINTR) {
      write_error_ = errno;
    }
  }
  pending_.clear();
}

int Console::finish(bool success) {
  flush();
  // A network file system may report a full disk only now.
  if (close(STDOUT_FILENO) != 0 && write_error_ == 0) write_error_ = errno;
  if (write_error_ != 0) complain(std::string("write error: ") + std::strerror(write_error_));
  return success && write_error_ == 0 && std::ferror(stderr) == 0 ? 0 : exit_check_failed;
}

}  // namespace hashjit::cli
