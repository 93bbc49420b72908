#include "cli/sum/option_table.hpp"

#include <fmt/format.h>

#include "engine/lab/table.hpp"
#include "spec/unicode.hpp"

namespace hashjit::cli {

// The first colon makes getopt_long keep quiet, and tell a missing value from an unknown option.
std::string short_options(OptionTable table) {
  std::string letters = ":";
  for (const SumOption& known : table) {
    if (known.letter != 0) letters += fmt::format("{}{}", known.letter, known.kind.empty() ? "" : ":");
  }
  return letters;
}

std::vector<option> long_options(OptionTable table) {
  std::vector<option> options;
  for (const SumOption& known : table) {
    const int has_value = known.kind.empty() ? no_argument : required_argument;
    options.push_back({known.name.data(), has_value, nullptr, code_in(table, known.name)});
  }
  return options;
}

// getopt's own messages would send an argument's control characters to the terminal.
std::string option_fault(OptionTable table, int code, std::string_view argument) {
  const std::string shown = spec::for_terminal(argument);
  // The BSDs' getopt_long also returns a colon for a flag with a value.
  if (code == ':' && argument.find('=') == std::string_view::npos)
    return fmt::format("option '{}' requires an argument", shown);
  if (optopt != 0) {
    for (const SumOption& known : table) {
      if (code_in(table, known.name) == optopt)
        return fmt::format("option '--{}' doesn't allow an argument", known.name);
    }
    return fmt::format("invalid option -- '{}'",
                       spec::for_terminal(std::string(1, static_cast<char>(optopt))));
  }
  const std::string_view start = argument.substr(2, argument.find('=') - 2);
  std::string matches;
  for (const SumOption& known : table) {
    if (known.name.starts_with(start)) matches += fmt::format(" '--{}'", known.name);
  }
  if (matches.empty()) return fmt::format("unrecognized option '{}'", shown);
  return fmt::format("option '{}' is ambiguous; possibilities:{}", shown, matches);
}

std::string option_help(OptionTable table) {
  std::vector<engine::TableRow> general, for_check;
  for (const SumOption& known : table) {
    const std::string letter = known.letter != 0 ? fmt::format("-{},", known.letter) : "";
    (known.only_with_check ? for_check : general)
        .push_back({fmt::format("{}--{} {}", letter, known.name, known.kind), std::string(known.help)});
  }
  const std::vector<engine::TableColumn> columns = {{""}, {""}};
  return fmt::format("Options:\n{}\nWith --check:\n{}", engine::table(columns, general),
                     engine::table(columns, for_check));
}

}  // namespace hashjit::cli
