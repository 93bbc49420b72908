// An open file, and the system calls on it. A failure throws std::system_error with the file's name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "runtime/command/file.hpp"

namespace hashjit::cli {

using runtime::FileKind;
using runtime::FileStatus;
using runtime::Opening;

class Descriptor {
 public:
  // The path `-` is standard input.
  explicit Descriptor(const std::string& path, Opening opening = Opening::read);
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }
  // What messages call the file.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] FileStatus status() const;
  [[nodiscard]] bool is_regular() const { return status().kind == FileKind::regular; }
  [[nodiscard]] uint64_t size() const { return status().size; }
  // The size without any zero bytes at the end, which a power failure may leave.
  [[nodiscard]] uint64_t size_before_zeros() const;
  // Whether the file has been deleted, or another has taken its path. A file that was only moved hasn't.
  [[nodiscard]] bool was_replaced() const;

  // Returns 0 only at the end.
  size_t read(std::span<char> buffer);
  // Fills the buffer, unless the file ends.
  size_t fill(std::span<char> buffer);
  // Throws std::invalid_argument beyond `most` bytes.
  std::string read_all(size_t most);
  // Whether `read` would return at once, after waiting up to so long for that.
  [[nodiscard]] bool readable_within(double seconds) const;
  [[nodiscard]] uint64_t position() const;
  void seek(uint64_t offset);
  void step_back(uint64_t bytes) { seek(position() - bytes); }

  // A call with an offset leaves the position alone, so threads may share the file. A read is short only
  // where the file ends.
  size_t fill_at(uint64_t offset, std::span<char> buffer) const;
  [[nodiscard]] std::string read_at(uint64_t offset, size_t size) const;
  void write_at(uint64_t offset, std::string_view bytes);
  void truncate(uint64_t size);
  void sync();

  // False if another process holds the lock. Our lock ends with this process, however that ends.
  bool try_lock();
  // Whether another process holds the lock. Asking takes the lock for an instant, which `try_lock` waits out.
  bool is_locked();

 private:
  [[noreturn]] void fail(int error) const;
  template <class Call>
  auto checked(const Call& call) const;

  std::string path_;
  runtime::FileHandle handle_;
};

}  // namespace hashjit::cli
