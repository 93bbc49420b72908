// What the parts of `hashjit sum` share.
#pragma once

#include <hashjit/hashjit.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.hpp"

namespace hashjit::cli {

struct SumOptions {
  // Of --status, --quiet and --warn, the last one given counts.
  enum class Talk : uint8_t { usual, status, quiet, warn };

  HashOptions hash;
  std::vector<std::string> files;
  std::optional<bool> binary;
  bool check = false;
  bool tag = false;
  bool zero = false;
  bool ignore_missing = false;
  bool strict = false;
  Talk talk = Talk::usual;
};

// Standard output and standard error, kept in step. Output is written in whole lines, at most a pipe's atomic
// size at a time, so that programs that share it don't mix their lines.
class Console {
 public:
  explicit Console(std::string program) : program_(std::move(program)) {}

  void print(std::string_view line);
  void complain(std::string_view cause);
  void flush();

  // Flushes, and reports output that was lost. Returns the exit status.
  int finish(bool success);

 private:
  std::string program_;
  std::string pending_;
  int write_error_ = 0;
};

// `sum -c`. True where every list passes.
bool check_lists(const Hash& hash, const SumOptions& options, Console& console);

}  // namespace hashjit::cli
