// Reads the arguments of `hashjit sum`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/sum/hash_arguments.hpp"

namespace hashjit::cli {

struct SumArguments {
  // Of --status, --quiet and --warn, the last one given counts.
  enum class Talk : uint8_t { usual, status, quiet, warn };
  enum class Request : uint8_t { work, help, version };

  Request request = Request::work;
  bool through_link = false;  // The command stands in for a program of coreutils, which takes no key.
  HashOptions hash;
  std::vector<std::string> also;          // further specs
  ArgumentSources bound;                  // for every spec
  bool key_is_piped = false;              // Standard input holds a key.
  std::vector<std::string> files;         // empty only with `names_file`
  std::optional<std::string> names_file;  // of --files0-from
  size_t size = 0;                        // of -a's digest in bytes, or 0 for the spec's own
  std::optional<bool> binary;
  bool check = false;
  bool recursive = false;
  bool tag = false;
  bool zero = false;
  bool ignore_missing = false;
  bool strict = false;
  Talk talk = Talk::usual;
};

// An option is unknown, or doesn't go with another.
struct BadUsage : std::invalid_argument {
  using invalid_argument::invalid_argument;
};

// `hash` holds the defaults.
SumArguments read_sum_arguments(const std::string& program, const HashOptions& hash, int argc, char** argv);

std::string sum_help(const std::string& program, const std::string& default_spec);

}  // namespace hashjit::cli
