// The keys and other arguments that `sum` binds its hashes to.
#pragma once

#include <hashjit/hashjit.hpp>
#include <map>
#include <string>
#include <vector>

#include "engine/run/framing.hpp"

namespace hashjit::cli {

// Both are by the argument's name.
struct ArgumentSources {
  std::map<std::string, std::string> key_files;
  std::map<std::string, std::string> texts;

  [[nodiscard]] bool empty() const { return key_files.empty() && texts.empty(); }
};

// Whether reading the file takes away what standard input holds, as with `-`, or with /dev/stdin on a pipe.
bool drains_standard_input(const std::string& path);

// Why such a file can't be read after a key.
std::string piped_key_fault(const std::string& path);

// Holds the keys until they are bound, and wipes them. No message shows a key.
class HashArguments {
 public:
  // Throws where a key file is unreadable, empty or too long.
  explicit HashArguments(const ArgumentSources& sources = {});

  // A hash must take every argument, so that none is computed without its key.
  [[nodiscard]] Hash bind(const Hash& plain) const;

  // These stand around a tag, as in HMAC-SHA256 and BLAKE3+key, so that a line can't pass for a plain hash's.
  [[nodiscard]] std::string tag_prefix() const;
  [[nodiscard]] std::string tag_suffix() const;

 private:
  [[nodiscard]] std::string advice(const Hash& plain, std::vector<Argument> arguments) const;

  std::map<std::string, std::string> texts_;
  std::map<std::string, engine::WipedVector<char>> keys_;
};

}  // namespace hashjit::cli
