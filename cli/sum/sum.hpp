// What the parts of `hashjit sum` share.
#pragma once

#include <hashjit/hashjit.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.hpp"
#include "cli/meter.hpp"
#include "cli/sum/algorithm.hpp"
#include "cli/sum/arguments.hpp"
#include "cli/sum/file_hasher.hpp"

namespace hashjit::cli {

// Standard output and standard error, kept in step. Output is written in whole lines, at most a pipe's atomic
// size at a time, so that programs that share it don't mix their lines. A terminal gets the control
// characters of a file's name as escapes, since a list from elsewhere can hold any name.
class Console {
 public:
  explicit Console(std::string program);

  void print(std::string_view line);
  void complain(std::string_view cause);
  void flush();
  [[nodiscard]] bool has_lost_output() const { return write_error_ != 0; }

  // Counts bytes that have been hashed, and shows progress. `files` is all of the run's, or empty if unknown.
  void advance(uint64_t bytes, std::span<const FileJob> files);

  // Flushes, and reports output that was lost. Returns the exit status.
  int finish(bool success);

 private:
  std::string program_;
  bool to_terminal_;
  std::string pending_;
  int write_error_ = 0;
  Meter meter_{"hashing", Meter::Unit::bytes};
  uint64_t done_ = 0;
  std::optional<uint64_t> total_;  // found only once it is to be shown
};

// True where every file could be read.
bool print_sums(std::span<Algorithm> algorithms, const SumArguments& options, Console& console);

// `sum -c`. True where every list passes.
bool check_lists(std::span<Algorithm> algorithms, const SumArguments& options, Console& console);

}  // namespace hashjit::cli
