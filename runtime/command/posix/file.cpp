// Files, by their descriptors.
#include "runtime/command/file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <vector>

#include "runtime/command/posix/particulars.hpp"

namespace hashjit::runtime {
namespace {

FileKind kind_of_mode(mode_t mode) {
  if (S_ISREG(mode)) return FileKind::regular;
  if (S_ISDIR(mode)) return FileKind::folder;
  if (S_ISFIFO(mode) || S_ISSOCK(mode)) return FileKind::pipe;
  return S_ISBLK(mode) ? FileKind::disk : FileKind::other;
}

FileStatus status_from(const struct stat& found) {
  return {.kind = kind_of_mode(found.st_mode),
          .size = static_cast<uint64_t>(found.st_size),
          .identity = {{static_cast<uint64_t>(found.st_dev), found.st_ino, 0}},
          .is_deleted = found.st_nlink == 0};
}

int open_flags(Opening opening) {
  if (opening == Opening::read) return O_RDONLY;
  if (opening == Opening::read_listed) return O_RDONLY | O_NOFOLLOW | O_NONBLOCK;
  return opening == Opening::update ? O_RDWR : O_RDWR | O_CREAT | O_EXCL;
}

}  // namespace

const size_t atomic_write_size = PIPE_BUF;
const size_t long_path_size = PATH_MAX;

// The kernel's limit is on one call's path, so we go down in stretches that end at a slash.
int open_long_path(const std::string& path, int flags, int base, mode_t mode) {
  int folder = base;
  const auto step = [&](const std::string& stretch, int stretch_flags) {
    const int opened = openat(folder, stretch.c_str(), stretch_flags | O_CLOEXEC | O_NOCTTY, mode);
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
    folder = step(path.substr(start, slash + 1 - start), passing_through);
    if (folder < 0) return -1;
    start = next;
  }
  return step(path.substr(start), flags);
}

FileHandle handle_of(FILE* stream) { return fileno(stream); }

FileHandle open_file(const std::string& path, Opening opening) {
  return open_long_path(path, open_flags(opening), AT_FDCWD, opening == Opening::create_draft ? 0600 : 0666);
}

int close_file(FileHandle file) { return close(file); }

size_t spare_handles(size_t wanted) {
  std::vector<int> copies;
  for (int copy = 0; copies.size() < wanted && (copy = dup(STDERR_FILENO)) >= 0;) copies.push_back(copy);
  for (const int copy : copies) close(copy);
  return copies.size();
}

std::optional<FileStatus> status_of(FileHandle file) {
  struct stat found{};
  if (fstat(file, &found) != 0) return std::nullopt;
  return status_from(found);
}

std::optional<FileStatus> status_of(const std::string& path) {
  if (const std::optional<int> descriptor = descriptor_behind(path)) return status_of(*descriptor);
  struct stat found{};
  if (stat(path.c_str(), &found) != 0) return std::nullopt;
  return status_from(found);
}

std::string with_slashes(std::string path) { return path; }

int64_t read_some(FileHandle file, std::span<char> buffer) {
  return read(file, buffer.data(), buffer.size());
}

int64_t read_some_at(FileHandle file, uint64_t offset, std::span<char> buffer) {
  return pread(file, buffer.data(), buffer.size(), static_cast<off_t>(offset));
}

int64_t write_some(FileHandle file, std::string_view bytes) {
  return write(file, bytes.data(), bytes.size());
}

int64_t write_some_at(FileHandle file, uint64_t offset, std::string_view bytes) {
  return pwrite(file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
}

int await_input(FileHandle file, int milliseconds) {
  pollfd wanted{.fd = static_cast<int>(file), .events = POLLIN, .revents = 0};
  return poll(&wanted, 1, milliseconds);
}

int64_t seek_file(FileHandle file, int64_t offset, int origin) { return lseek(file, offset, origin); }

int truncate_file(FileHandle file, uint64_t size) { return ftruncate(file, static_cast<off_t>(size)); }

int lock_file(FileHandle file, FileLock lock) {
  return flock(file, (lock == FileLock::shared ? LOCK_SH : LOCK_EX) | LOCK_NB);
}

void unlock_file(FileHandle file) { flock(file, LOCK_UN); }

}  // namespace hashjit::runtime
