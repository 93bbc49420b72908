// Small files, from which the library learns about its surroundings. Paths are UTF-8.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

namespace hashjit::runtime {

struct UnreadableFile : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Up to `most_size` bytes of a regular file, or nothing where there is no file. No pipe is waited for.
// Throws UnreadableFile with the cause.
std::optional<std::string> read_file(const std::string& path, size_t most_size);

// The first page of a file, or nothing where it can't be read.
inline std::string start_of_file(const std::string& path) try {
  return read_file(path, 4096).value_or("");
} catch (const UnreadableFile&) {
  return "";
}

}  // namespace hashjit::runtime
