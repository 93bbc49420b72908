// What a table of options gives: the arguments of getopt_long, the messages for its faults, and the help.
#pragma once

#include <getopt.h>

#include <algorithm>
#include <climits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/sum/options.hpp"

namespace hashjit::cli {

using OptionTable = std::span<const SumOption>;

// What getopt_long returns for an option: its letter, or a number that no letter has.
constexpr int code_in(OptionTable table, std::string_view name) {
  const auto known = std::ranges::find(table, name, &SumOption::name);
  return known->letter != 0 ? known->letter : UCHAR_MAX + 1 + static_cast<int>(known - table.begin());
}

std::string short_options(OptionTable table);
// The caller adds the empty entry that ends them.
std::vector<option> long_options(OptionTable table);

// Why getopt_long returned `code` for this word of the command line.
std::string option_fault(OptionTable table, int code, std::string_view argument);

std::string option_help(OptionTable table);

}  // namespace hashjit::cli
