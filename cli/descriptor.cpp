// Wraps each system call.
#include "cli/descriptor.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <stdexcept>
#include <system_error>
#include <thread>

#include "cli/text.hpp"

namespace hashjit::cli {

// Calls again where a signal has interrupted the call.
template <class Call>
auto Descriptor::checked(const Call& call) const {
  for (;;) {
    if (const auto result = call(); result >= 0) return result;
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), name_);
  }
}

Descriptor::Descriptor(const std::string& path, int flags)
    : path_(path), name_(path == "-" ? "standard input" : quoted_name(path)), number_(STDIN_FILENO) {
  if (path != "-") number_ = checked([&] { return open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, 0666); });
}

Descriptor::~Descriptor() {
  if (number_ != STDIN_FILENO) close(number_);
}

bool Descriptor::is_regular() const {
  struct stat status{};
  return fstat(number_, &status) == 0 && S_ISREG(status.st_mode);
}

uint64_t Descriptor::size() const {
  struct stat status{};
  checked([&] { return fstat(number_, &status); });
  return status.st_size;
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
  struct stat ours{}, named{};
  checked([&] { return fstat(number_, &ours); });
  if (stat(path_.c_str(), &named) != 0) return ours.st_nlink == 0;
  return named.st_dev != ours.st_dev || named.st_ino != ours.st_ino;
}

size_t Descriptor::read(std::span<char> buffer) {
  return checked([&] { return ::read(number_, buffer.data(), buffer.size()); });
}

std::string Descriptor::read_all(size_t most) {
  std::string text;
  std::array<char, 16384> buffer;
  while (const size_t size = read(buffer)) {
    text.append(buffer.data(), size);
    if (text.size() > most)
      throw std::invalid_argument(fmt::format("{} is longer than {} KiB", name_, most / 1024));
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

void Descriptor::step_back(uint64_t bytes) {
  checked([&] { return lseek(number_, -static_cast<off_t>(bytes), SEEK_CUR); });
}

std::string Descriptor::read_at(uint64_t offset, size_t size) const {
  std::string bytes(size, '\0');
  bytes.resize(checked([&] { return pread(number_, bytes.data(), size, static_cast<off_t>(offset)); }));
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
    if (errno != EWOULDBLOCK) throw std::system_error(errno, std::generic_category(), name_);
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
