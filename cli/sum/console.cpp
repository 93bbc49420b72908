// Writes the lines, the messages and the progress of `hashjit sum`.

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "cli/sum/sum.hpp"
#include "runtime/command/process.hpp"
#include "spec/unicode.hpp"

namespace hashjit::cli {
namespace {

// 0 where a pipe or a device leaves it unknown.
uint64_t total_size(std::span<const FileJob> files) {
  uint64_t total = 0;
  for (const FileJob& file : files) {
    const std::string& name = file.name;
    const auto status =
        name == "-" ? runtime::status_of(runtime::handle_of(stdin)) : runtime::status_of(name);
    if (!status || status->kind == FileKind::folder) continue;
    if (status->kind != FileKind::regular) return 0;
    total += status->size;
  }
  return total;
}

}  // namespace

Console::Console(std::string program)
    : program_(std::move(program)), to_terminal_(runtime::is_terminal(stdout)) {}

void Console::print(std::string_view line) {
  constexpr std::string_view line_ends("\n\0", 2);
  if (pending_.size() + line.size() > runtime::atomic_write_size) flush();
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
    const int64_t size = runtime::write_some(runtime::handle_of(stdout), left);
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
  if (runtime::close_file(runtime::handle_of(stdout)) != 0 && write_error_ == 0) write_error_ = errno;
  if (write_error_ != 0) complain(std::string("write error: ") + std::strerror(write_error_));
  return success && write_error_ == 0 && std::ferror(stderr) == 0 ? 0 : exit_check_failed;
}

}  // namespace hashjit::cli
