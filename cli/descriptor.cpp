// Wraps each system call.
#include "cli/descriptor.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <climits>
#include <stdexcept>
#include <system_error>
#include <thread>

#include "cli/text.hpp"

namespace hashjit::cli {

// The kernel's limit is on one call's path, so we go down in stretches that end at a slash.
int open_long_path(const std::string& path, int flags, int base) {
  int folder = base;
  const auto step = [&](const std::string& stretch, int stretch_flags) {
    const int opened = openat(folder, stretch.c_str(), stretch_flags | O_CLOEXEC | O_NOCTTY, 0666);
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

void Descriptor::fail(int error) const { throw std::system_error(error, std::generic_category(), name()); }

// Calls again where a signal has interrupted the call.
template <class Call>
auto Descriptor::checked(const Call& call) const {
  for (;;) {
    if (const auto result = call(); result >= 0) return result;
    if (errno != EINTR) fail(errno);
  }
}

Descriptor::Descriptor(const std::string& path, int flags) : path_(path) {
  if (path != "-") number_ = checked([&] { return open_long_path(path, flags); });
}

Descriptor::~Descriptor() {
  if (number_ != STDIN_FILENO) close(number_);
}

std::string Descriptor::name() const { return path_ == "-" ? "standard input" : quoted_name(path_); }

struct stat Descriptor::status() const {
  struct stat found{};
  checked([&] { return fstat(number_, &found); });
  return found;
}

uint64_t Descriptor::size_before_zeros() const {
  for (uint64_t end = size(); end != 0;) {
    const uint64_t begin = end - std::min<uint64_t>(end, 4096);
    const size_t last = read_at(begin, end - begin).find_last_not_of('\0');
    if (last != std::string::npos) return begin + last + 1;
    end = begin;
  }
  return 0;
}

bool Descriptor::was_replaced() const {
  if (path_ == "-") return false;
  const struct stat ours = status();
  struct stat named{};
  if (stat(path_.c_str(), &named) != 0) return ours.st_nlink == 0;
  return named.st_dev != ours.st_dev || named.st_ino != ours.st_ino;
}

size_t Descriptor::read(std::span<char> buffer) {
  return checked([&] { return ::read(number_, buffer.data(), buffer.size()); });
}

size_t Descriptor::fill(std::span<char> buffer) {
  size_t filled = 0;
  for (size_t size = 1; size != 0 && filled < buffer.size(); filled += size)
    size = read(buffer.subspan(filled));
  return filled;
}

std::string Descriptor::read_all(size_t most) {
  std::string text;
  std::array<char, 16384> buffer;
  while (const size_t size = read(buffer)) {
    text.append(buffer.data(), size);
    if (text.size() > most)
      throw std::invalid_argument(fmt::format("{} is longer than {} KiB", name(), most / 1024));
  }
  return text;
}

bool Descriptor::readable_within(double seconds) const {
  pollfd wanted{.fd = number_, .events = POLLIN, .revents = 0};
  return checked([&] { return poll(&wanted, 1, static_cast<int>(1000 * seconds)); }) != 0;
}

uint64_t Descriptor::position() const {
  return checked([&] { return lseek(number_, 0, SEEK_CUR); });
}

void Descriptor::seek(uint64_t offset) {
  checked([&] { return lseek(number_, static_cast<off_t>(offset), SEEK_SET); });
}

size_t Descriptor::fill_at(uint64_t offset, std::span<char> buffer) const {
  size_t filled = 0;
  for (size_t size = 1; size != 0 && filled < buffer.size(); filled += size) {
    const std::span<char> room = buffer.subspan(filled);
    size = checked(
        [&] { return pread(number_, room.data(), room.size(), static_cast<off_t>(offset + filled)); });
  }
  return filled;
}

std::string Descriptor::read_at(uint64_t offset, size_t size) const {
  std::string bytes(size, '\0');
  bytes.resize(fill_at(offset, bytes));
  return bytes;
}

void Descriptor::write_at(uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const size_t size =
        checked([&] { return pwrite(number_, bytes.data(), bytes.size(), static_cast<off_t>(offset)); });
    bytes.remove_prefix(size);
    offset += size;
  }
}

void Descriptor::truncate(uint64_t size) {
  checked([&] { return ftruncate(number_, static_cast<off_t>(size)); });
}

void Descriptor::sync() {
  checked([&] { return fdatasync(number_); });
}

bool Descriptor::try_lock() {
  for (int tries = 0; tries < 20; ++tries) {
    if (flock(number_, LOCK_EX | LOCK_NB) == 0) return true;
    if (errno != EWOULDBLOCK) fail(errno);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

bool Descriptor::is_locked() {
  if (flock(number_, LOCK_SH | LOCK_NB) != 0) return errno == EWOULDBLOCK;
  flock(number_, LOCK_UN);
  return false;
}

}  // namespace hashjit::cli
