// A command line as plain data. The parser gives it, and the help, the man page and the completions are all
// written from it, so none of them can drift from what the command accepts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hashjit::cli::manual {

// An option or an operand.
struct Parameter {
  std::vector<std::string> names;  // like "-a" and "--algorithm", or only "FILE" for an operand
  std::string kind;                // names the value, and is empty for a flag
  std::string help;
  bool required = false;
  bool repeats = false;
  std::vector<std::string> needs = {};
  std::vector<std::string> excludes = {};

  [[nodiscard]] bool is_operand() const { return !names.front().starts_with('-'); }
  // `-a,--algorithm SPEC` or `FILE...`
  [[nodiscard]] std::string label() const;
  // The help, and then the rules for giving it.
  [[nodiscard]] std::string description() const;
};

struct Outline {
  std::string path;  // like "hashjit vdf prove"
  std::string purpose;
  std::string example;
  std::vector<Parameter> parameters;
  std::vector<Outline> commands;

  [[nodiscard]] std::string name() const { return path.substr(path.rfind(' ') + 1); }
  [[nodiscard]] bool is_program() const { return name() == path; }
  // What follows the path on a line of usage: `[OPTIONS] -n N HEX...`
  [[nodiscard]] std::string synopsis() const;
  // An unknown name gives null.
  [[nodiscard]] const Outline* command(std::string_view wanted) const;
  [[nodiscard]] const Parameter* option(std::string_view wanted) const;
};

// `sum` has a parser of its own.
std::vector<Parameter> sum_parameters();

inline constexpr std::string_view about_specs =
    "A SPEC is a name from `hashjit list` and any keys, as in sha256,rounds=90. A .toml or .hj file may take "
    "the place of the name.";
inline constexpr std::string_view about_values =
    "A count N may be written 1000000, 1_000_000, 1e6 or 2^20. A DURATION is a number with ms, s, m, h or d.";

// What --help prints.
std::string help_text(const Outline& command);

// hashjit(1), in roff.
std::string man_page(const Outline& program);

// Answers a shell's completion script. `words` follow the program's name, and the last is being typed. Each
// line is a whole word, a tab and its meaning. The lone line `(files)` asks the shell for file names.
std::string completions(const Outline& program, const std::vector<std::string_view>& words);

}  // namespace hashjit::cli::manual
