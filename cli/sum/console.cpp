// Writes the lines, the messages and the progress of `hashjit sum`.
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>

#include "cli/sum/sum.hpp"
#include "spec/unicode.hpp"

namespace hashjit::cli {
namespace {

// 0 where a pipe or a device leaves it unknown.
uint64_t total_size(std::span<const FileJob> files) {
  uint64_t total = 0;
  for (const FileJob& file : files) {
    const std::string& name = file.name;
    struct stat status{};
    if ((name == "-" ? fstat(STDIN_FILENO, &status) : stat(name.c_str(), &status)) != 0) continue;
    if (S_ISDIR(status.st_mode)) continue;
    if (!S_ISREG(status.st_mode)) return 0;
    total += status.st_size;
  }
  return total;
}

}  // namespace

Console::Console(std::string program)
    : program_(std::move(program)), to_terminal_(isatty(STDOUT_FILENO) != 0) {}

void Console::print(std::string_view line) {
  constexpr std::string_view line_ends("\n\0", 2);
  if (pending_.size() + line.size() > PIPE_BUF) flush();
  pending_ += to_terminal_ ? spec::for_terminal(line, line_ends) : line;
}

void Console::complain(std::string_view cause) {
  flush();
  meter_.clear();
  std::fputs((program_ + ": " + std::string(cause) + "\n").c_str(), stderr);
}

void Console::flush() {
  if (!pending_.empty()) meter_.make_room();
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

void Console::advance(uint64_t bytes, std::span<const FileJob> files) {
  done_ += bytes;
  if (!meter_.due()) return;
  if (!total_) total_ = total_size(files);
  meter_.show(done_, *total_);
}

int Console::finish(bool success) {
  meter_.clear();
  flush();
  // A network file system may report a full disk only now.
  if (close(STDOUT_FILENO) != 0 && write_error_ == 0) write_error_ = errno;
  if (write_error_ != 0) complain(std::string("write error: ") + std::strerror(write_error_));
  return success && write_error_ == 0 && std::ferror(stderr) == 0 ? 0 : exit_check_failed;
}

}  // namespace hashjit::cli
