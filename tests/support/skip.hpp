// Skips that say their name, and the published vectors whose absence is the commonest reason for one.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <stdexcept>
#include <string>

namespace hashjit::test {

inline void skip(const std::string& what, const std::string& why) {
  std::printf("SKIPPED: %s: %s\n", what.c_str(), why.c_str());
}

// The path of a file in the folder HASHJIT_VECTORS, or a skip where that is unset. A folder that lacks the
// file is an error.
inline std::optional<std::string> vector_path(const std::string& name) {
  const char* folder = std::getenv("HASHJIT_VECTORS");
  if (folder == nullptr || *folder == '\0') {
    skip(name, "HASHJIT_VECTORS is not set");
    return std::nullopt;
  }
  std::string path = std::string(folder) + "/" + name;
  if (!std::ifstream(path)) throw std::runtime_error("can't read " + path);
  return path;
}

}  // namespace hashjit::test
