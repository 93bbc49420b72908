// What the parts of `b3sum` share. Its options and its rules for lists are its own, and `sum` hashes its
// files.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/sum/sum.hpp"

namespace hashjit::cli {

struct B3sumArguments {
  SumArguments::Request request = SumArguments::Request::work;
  std::vector<std::string> files;
  HashOptions reading;  // how many threads and files at a time
  std::optional<std::string> context;
  uint64_t length = 32;
  uint64_t seek = 0;
  bool keyed = false;
  bool no_names = false;
  bool raw = false;
  bool tag = false;
  bool check = false;
  bool quiet = false;
};

// Throws std::invalid_argument.
B3sumArguments read_b3sum_arguments(int argc, char** argv);
std::string b3sum_help();

// Each is true where all went well.
bool print_b3sums(const SizedHash& hash, const B3sumArguments& options, Console& console);
bool check_b3sums(const SizedHash& hash, const B3sumArguments& options, Console& console);

// b3sum writes this for what isn't UTF-8 in a name, and checks no name that has it.
inline constexpr std::string_view replacement_character = "\xef\xbf\xbd";

// As in `No such file or directory (os error 2)`.
std::string os_error(int error);

}  // namespace hashjit::cli
