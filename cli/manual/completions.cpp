// What the Tab key offers. The scripts for bash and zsh know no command or option: they pass the words so far
// to `hashjit --complete`, which follows them through the outline to see what may come next.
#include <algorithm>
#include <cstddef>
#include <span>

#include "cli/manual/outline.hpp"
#include "codegen/planning/backend.hpp"
#include "spec/keys.hpp"
#include "spec/spec.hpp"
#include "spec/text.hpp"

namespace hashjit::cli::manual {
namespace {

constexpr std::string_view file_names = "(files)\n";

// Collects the words that begin with what was typed. `kept` is the part of the shell's word before that, such
// as `--backend=`.
struct Offers {
  std::string kept;
  std::string_view typed;
  std::string lines = {};

  void add(std::string_view word, std::string_view meaning = {}) {
    if (word.starts_with(typed)) lines.append(kept).append(word).append("\t").append(meaning).append("\n");
  }
  void keep_through(size_t position) {
    kept += typed.substr(0, position + 1);
    typed.remove_prefix(position + 1);
  }
};

// An option with a few values lists them at the start of its help, or after a colon, as in "For ir: lower,
// expand or sink". Of `fixed:BYTES`, only `fixed:` can be offered. Any other help gives nothing.
std::vector<std::string_view> listed_values(std::string_view help) {
  constexpr std::string_view last_separator = " or ";
  const size_t last_at = help.find(last_separator);
  if (last_at == std::string_view::npos) return {};
  std::string_view list = help.substr(0, last_at);
  if (const size_t colon = list.rfind(": "); colon != std::string_view::npos) list.remove_prefix(colon + 1);
  std::vector<std::string_view> values = spec::split(list, ',');
  const std::string_view rest = help.substr(last_at + last_separator.size());
  values.push_back(rest.substr(0, rest.find_first_of(" ,;.")));
  for (std::string_view& value : values) {
    if (value.empty() || value.find(' ') != std::string_view::npos) return {};
    if (const size_t colon = value.find(':'); colon != std::string_view::npos)
      value = value.substr(0, colon + 1);
  }
  return values;
}

// Keys follow a comma. What begins no hash's name may be a file's.
std::string complete_spec(Offers offers) {
  if (const size_t comma = offers.typed.rfind(','); comma != std::string_view::npos) {
    offers.keep_through(comma);
    for (const auto& [name, meaning] : spec::key_help()) offers.add(std::string(name) + "=", meaning);
    return offers.lines;
  }
  for (const std::string& name : spec::catalogue_names()) offers.add(name);
  return offers.lines.empty() ? std::string(file_names) : offers.lines;
}

const std::string& kind_of(const Parameter& parameter) {
  return parameter.kind.empty() ? parameter.names.front() : parameter.kind;
}

// A command may say of another kind, in the help of one option or operand, that it "may be a file".
bool may_be_file(const Outline& command, const std::string& kind) {
  return kind == "FILE" || std::ranges::any_of(command.parameters, [&](const Parameter& parameter) {
           return kind_of(parameter) == kind && parameter.help.find("may be a file") != std::string::npos;
         });
}

std::string complete_value(const Outline& command, const Parameter& parameter, Offers offers) {
  if (kind_of(parameter) == "SPEC") return complete_spec(offers);
  if (may_be_file(command, kind_of(parameter))) return std::string(file_names);
  if (parameter.names.back() == "--backend") {
    for (const std::string_view name : codegen::backend_names) offers.add(name);
  } else {
    for (const std::string_view value : listed_values(parameter.help)) offers.add(value);
  }
  return offers.lines;
}

std::string complete_command(const Outline& parent, std::string_view typed) {
  Offers offers = {"", typed};
  for (const Outline& command : parent.commands) offers.add(command.name(), command.purpose);
  return offers.lines;
}

std::string complete_option(const Outline& command, std::string_view typed) {
  Offers offers = {"", typed};
  if (const size_t equals = typed.find('='); equals != std::string_view::npos) {
    const Parameter* const option = command.option(typed.substr(0, equals));
    offers.keep_through(equals);
    return option == nullptr || option->kind.empty() ? "" : complete_value(command, *option, offers);
  }
  for (const Parameter& parameter : command.parameters) {
    for (const std::string& name : parameter.names) offers.add(name, parameter.help);
  }
  return offers.lines;
}

// The option whose value is the next word, or null. After `-ca` that is -a, but not after `-amd5`.
const Parameter* awaiting_value(const Outline& command, std::string_view word) {
  const auto with_value = [&](std::string_view name) {
    const Parameter* const option = command.option(name);
    return option != nullptr && !option->kind.empty() ? option : nullptr;
  };
  if (word.starts_with("--")) return with_value(word);
  for (size_t i = 1; i < word.size(); ++i) {
    if (const Parameter* const option = with_value(std::string{'-', word[i]}))
      return i + 1 == word.size() ? option : nullptr;
  }
  return nullptr;
}

// The operands of `help` are the names of commands.
std::string complete_topic(const Outline& program, const std::vector<std::string_view>& path,
                           std::string_view typed) {
  const Outline* topic = &program;
  for (const std::string_view name : path) {
    topic = topic->command(name);
    if (topic == nullptr) return "";
  }
  return complete_command(*topic, typed);
}

}  // namespace

std::string completions(const Outline& program, const std::vector<std::string_view>& words) {
  if (words.empty()) return "";
  const Outline* command = &program;
  const Parameter* awaiting = nullptr;
  std::vector<std::string_view> operands;
  bool options_ended = false;
  for (const std::string_view word : std::span(words).first(words.size() - 1)) {
    if (awaiting != nullptr) {
      awaiting = nullptr;
    } else if (!options_ended && word.size() > 1 && word.starts_with('-')) {
      options_ended = word == "--";
      awaiting = awaiting_value(*command, word);
    } else if (command->commands.empty()) {
      operands.push_back(word);
    } else {
      command = command->command(word);
      if (command == nullptr) return "";
    }
  }

  const std::string_view typed = words.back();
  if (awaiting != nullptr) return complete_value(*command, *awaiting, {"", typed});
  if (!options_ended && typed.starts_with('-')) return complete_option(*command, typed);
  if (!command->commands.empty()) return complete_command(*command, typed);
  size_t given = operands.size();
  for (const Parameter& parameter : command->parameters) {
    if (!parameter.is_operand() || (!parameter.repeats && given-- != 0)) continue;
    return parameter.names.front() == "COMMAND" ? complete_topic(program, operands, typed)
                                                : complete_value(*command, parameter, {"", typed});
  }
  return typed.empty() && !options_ended ? complete_option(*command, "--") : "";
}

}  // namespace hashjit::cli::manual
