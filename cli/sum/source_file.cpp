// Opens and reads the files that `sum` hashes.
#include "cli/sum/source_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <system_error>

namespace hashjit::cli {
namespace {

[[noreturn]] void throw_errno() { throw std::system_error(errno, std::generic_category()); }

// Repeats a system call that a signal interrupts.
size_t result_of(const auto& call) {
  for (;;) {
    if (const ssize_t result = call(); result >= 0) return result;
    if (errno != EINTR) throw_errno();
  }
}

// `read` takes the room that is left, and the bytes read so far.
size_t fill_by(std::span<char> buffer, const auto& read) {
  size_t filled = 0;
  for (size_t size = 0; filled < buffer.size() && (size = read(buffer.subspan(filled), filled)) != 0;)
    filled += size;
  return filled;
}

}  // namespace

// The kernel's limit is on one call's path, so we go down in stretches that end at a slash.
int open_long_path(const std::string& path, int flags, int base) {
  int folder = base;
  const auto step = [&](const std::string& stretch, int stretch_flags) {
    const int opened = openat(folder, stretch.c_str(), stretch_flags | O_CLOEXEC | O_NOCTTY);
    const int cause = errno;
    if (folder != base) close(folder);
    errno = cause;
    return opened;
  };
  size_t start = 0;
  while (path.size() - start >= PATH_MAX) {
    const size_t slash = path.rfind('/', start + PATH_MAX - 2);
    const size_t next = path.find_first_not_of('/', slash);
    if (slash < start || next == std::string::npos) break;  // The last step reports a name that is too long.
    folder = step(path.substr(start, slash + 1 - start), O_PATH | O_DIRECTORY);
    if (folder < 0) return -1;
    start = next;
  }
  return step(path.substr(start), flags);
}

bool is_standard_output(const struct stat& status) {
  static const struct stat output = [] {
    struct stat found{};
    fstat(STDOUT_FILENO, &found);
    return found;
  }();
  return status.st_ino == output.st_ino && status.st_dev == output.st_dev;
}

std::unique_ptr<SourceFile> SourceFile::named(const std::string& path) {
  return std::make_unique<SourceFile>(path == "-" ? STDIN_FILENO : open_long_path(path, O_RDONLY));
}

std::unique_ptr<SourceFile> SourceFile::walked(const std::string& path) {
  // The flags matter where a link or a named pipe has taken the file's place.
  auto file = std::make_unique<SourceFile>(open_long_path(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK));
  const struct stat status = file->status();
  if (!S_ISREG(status.st_mode) || is_standard_output(status)) return nullptr;
  return file;
}

SourceFile::SourceFile(int descriptor) : descriptor_(descriptor) {
  if (descriptor_ < 0) throw_errno();
}

SourceFile::~SourceFile() {
  if (descriptor_ != STDIN_FILENO) close(descriptor_);
}

size_t SourceFile::fill(std::span<char> buffer) const {
  return fill_by(buffer, [&](std::span<char> room, size_t /*filled*/) { return read(room); });
}

size_t SourceFile::read(std::span<char> buffer) const {
  return result_of([&] { return ::read(descriptor_, buffer.data(), buffer.size()); });
}

size_t SourceFile::fill_at(uint64_t offset, std::span<char> buffer) const {
  return fill_by(buffer, [&](std::span<char> room, size_t filled) {
    return result_of(
        [&] { return pread(descriptor_, room.data(), room.size(), static_cast<off_t>(offset + filled)); });
  });
}

uint64_t SourceFile::position() const {
  return result_of([&] { return lseek(descriptor_, 0, SEEK_CUR); });
}

void SourceFile::seek(uint64_t offset) const {
  result_of([&] { return lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET); });
}

struct stat SourceFile::status() const {
  struct stat found{};
  if (fstat(descriptor_, &found) != 0) throw_errno();
  return found;
}

}  // namespace hashjit::cli
