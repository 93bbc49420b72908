// Small files and environment variables, from which the library learns about its surroundings.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

namespace hashjit::runtime {

// The first page of a file, or nothing where it can't be read.
std::string start_of_file(const std::string& path);

struct UnreadableFile : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Up to `most_size` bytes of a regular file, or nothing where there is no file. No pipe is waited for.
// Throws UnreadableFile with the cause.
std::optional<std::string> read_file(const std::string& path, size_t most_size);

// Empty where the variable is unset, or where the process has privileges that its user lacks.
std::string environment_variable(const char* name);

}  // namespace hashjit::runtime
