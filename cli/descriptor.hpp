// An open file, and the system calls on it. A failure throws std::system_error with its name.
#pragma once

#include <fcntl.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace hashjit::cli {

class Descriptor {
 public:
  // `flags` are those of open(2). The path `-` is standard input.
  explicit Descriptor(const std::string& path, int flags = O_RDONLY);
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_regular() const;
  [[nodiscard]] uint64_t size() const;
  // The size without any zero bytes at the end, which a power failure may leave.
  [[nodiscard]] uint64_t size_before_zeros() const;
  // Whether the file has been deleted, or another has taken its path. A file that was only moved hasn't.
  [[nodiscard]] bool was_replaced() const;

  // Returns 0 only at the end.
  size_t read(std::span<char> buffer);
  // Throws std::invalid_argument beyond `most` bytes.
  std::string read_all(size_t most);
  // Whether `read` would return at once, after waiting up to so long for that.
  [[nodiscard]] bool readable_within(double seconds) const;
  [[nodiscard]] uint64_t position() const;
  void step_back(uint64_t bytes);

  // These leave the place of `read` as it is. `read_at` gives fewer bytes where the file ends.
  [[nodiscard]] std::string read_at(uint64_t offset, size_t size) const;
  void write_at(uint64_t offset, std::string_view bytes);
  void truncate(uint64_t size);
  void sync();

  // False if another process holds the lock. It is let go when this process ends, however that happens.
  bool try_lock();
  // Whether another process holds the lock. Asking takes the lock for an instant, which `try_lock` waits out.
  bool is_locked();

 private:
  template <class Call>
  auto checked(const Call& call) const;

  std::string path_, name_;
  int number_;
};

}  // namespace hashjit::cli
