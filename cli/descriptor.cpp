// Wraps each system call.
#include "cli/descriptor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <stdexcept>
#include <system_error>
#include <thread>

#include "cli/text.hpp"

namespace hashjit::cli {

void Descriptor::fail(int error) const { throw std::system_error(error, std::generic_category(), name()); }

// Calls again where a signal has interrupted the call.
template <class Call>
auto Descriptor::checked(const Call& call) const {
  for (;;) {
    if (const auto result = call(); result >= 0) return result;
    if (errno != EINTR) fail(errno);
  }
}

Descriptor::Descriptor(const std::string& path, Opening opening)
    : path_(path),
      handle_(path == "-" ? runtime::handle_of(stdin)
                          : checked([&] { return runtime::open_file(path, opening); })) {}

Descriptor::~Descriptor() {
  if (path_ != "-") runtime::close_file(handle_);
}

std::string Descriptor::name() const { return path_ == "-" ? "standard input" : quoted_name(path_); }

FileStatus Descriptor::status() const {
  const std::optional<FileStatus> found = runtime::status_of(handle_);
  if (!found) fail(errno);
  return *found;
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
  const FileStatus ours = status();
  const std::optional<FileStatus> named = runtime::status_of(path_);
  return named ? named->identity != ours.identity : ours.is_deleted;
}

size_t Descriptor::read(std::span<char> buffer) {
  return checked([&] { return runtime::read_some(handle_, buffer); });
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
  return checked([&] { return runtime::await_input(handle_, static_cast<int>(1000 * seconds)); }) != 0;
}

uint64_t Descriptor::position() const {
  return checked([&] { return runtime::seek_file(handle_, 0, SEEK_CUR); });
}

void Descriptor::seek(uint64_t offset) {
  checked([&] { return runtime::seek_file(handle_, static_cast<int64_t>(offset), SEEK_SET); });
}

size_t Descriptor::fill_at(uint64_t offset, std::span<char> buffer) const {
  size_t filled = 0;
  for (size_t size = 1; size != 0 && filled < buffer.size(); filled += size) {
    const std::span<char> room = buffer.subspan(filled);
    size = checked([&] { return runtime::read_some_at(handle_, offset + filled, room); });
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
    const size_t size = checked([&] { return runtime::write_some_at(handle_, offset, bytes); });
    bytes.remove_prefix(size);
    offset += size;
  }
}

void Descriptor::truncate(uint64_t size) {
  checked([&] { return runtime::truncate_file(handle_, size); });
}

void Descriptor::sync() {
  checked([&] { return runtime::sync_file(handle_); });
}

bool Descriptor::try_lock() {
  for (int tries = 0; tries < 20; ++tries) {
    if (runtime::lock_file(handle_, runtime::FileLock::exclusive) == 0) return true;
    if (errno != EWOULDBLOCK) fail(errno);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

bool Descriptor::is_locked() {
  if (runtime::lock_file(handle_, runtime::FileLock::shared) != 0) return errno == EWOULDBLOCK;
  runtime::unlock_file(handle_);
  return false;
}

}  // namespace hashjit::cli
