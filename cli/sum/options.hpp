// The command line of `hashjit sum`. One table serves the parser, the help, the man page and the completions.
#pragma once

#include <span>
#include <string_view>

namespace hashjit::cli {

struct SumOption {
  char letter;            // 0 where there is only the long name
  std::string_view name;  // without its dashes
  std::string_view kind;  // names the value in the help, and is empty for a flag
  std::string_view help;
  bool only_with_check = false;
};

// In the order of the help.
std::span<const SumOption> sum_options();

}  // namespace hashjit::cli
