// Opens the files that `sum` hashes. Unlike Descriptor, it takes a path of any length, and distrusts what a
// walk found. Failures throw std::system_error.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace hashjit::cli {

// As openat(2), but the path may be longer than PATH_MAX.
int open_long_path(const std::string& path, int flags, int base = AT_FDCWD);

bool is_standard_output(const struct stat& status);

class SourceFile {
 public:
  // A file that the user named, or standard input for `-`.
  static std::unique_ptr<SourceFile> named(const std::string& path);
  // Null for our own output, and for what has stopped being a regular file since the walk saw it.
  static std::unique_ptr<SourceFile> walked(const std::string& path);

  // Takes over the result of open(2).
  explicit SourceFile(int descriptor);
  ~SourceFile();
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;

  // Fills the buffer, unless the file ends.
  size_t fill(std::span<char> buffer) const;
  // Gives what is there, and 0 only at the end.
  size_t read(std::span<char> buffer) const;

  // These three are for a file that can seek. `fill_at` leaves the position alone, so threads may share it.
  size_t fill_at(uint64_t offset, std::span<char> buffer) const;
  [[nodiscard]] uint64_t position() const;
  void seek(uint64_t offset) const;

  [[nodiscard]] struct stat status() const;

 private:
  int descriptor_;
};

}  // namespace hashjit::cli
