#include "cli/manual/outline.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "cli/sum/options.hpp"

namespace hashjit::cli::manual {
namespace {

std::string joined(const std::vector<std::string>& items, std::string_view separator) {
  return fmt::to_string(fmt::join(items, separator));
}

}  // namespace

std::string Parameter::label() const {
  if (is_operand()) return names.front() + (repeats ? "..." : "");
  return joined(names, ",") + (kind.empty() ? "" : " " + kind);
}

std::string Parameter::description() const {
  std::string text = help;
  if (required && !is_operand()) text += " (required)";
  if (!needs.empty()) text += " (only with " + joined(needs, ", ") + ")";
  if (!excludes.empty()) text += " (not with " + joined(excludes, ", ") + ")";
  return text;
}

std::string Outline::synopsis() const {
  std::string text = commands.empty() ? "[OPTIONS]" : "COMMAND [OPTIONS]";
  for (const Parameter& parameter : parameters) {
    if (parameter.required && !parameter.is_operand())
      text += " " + parameter.names.front() + " " + parameter.kind;
  }
  for (const Parameter& parameter : parameters) {
    if (parameter.is_operand())
      text += parameter.required ? " " + parameter.label() : " [" + parameter.label() + "]";
  }
  return text;
}

const Outline* Outline::command(std::string_view wanted) const {
  const auto found = std::ranges::find_if(commands, [&](const Outline& one) { return one.name() == wanted; });
  return found == commands.end() ? nullptr : &*found;
}

const Parameter* Outline::option(std::string_view wanted) const {
  const auto found = std::ranges::find_if(parameters, [&](const Parameter& one) {
    return !one.is_operand() && std::ranges::count(one.names, wanted) != 0;
  });
  return found == parameters.end() ? nullptr : &*found;
}

std::vector<Parameter> sum_parameters() {
  std::vector<Parameter> parameters = {{.names = {"FILE"},
                                        .kind = "",
                                        .help = "With no FILE, or for -, standard input is read",
                                        .repeats = true}};
  for (const SumOption& option : sum_options()) {
    Parameter parameter = {.names = {}, .kind = std::string(option.kind), .help = std::string(option.help)};
    if (option.letter != 0) parameter.names.push_back({'-', option.letter});
    parameter.names.push_back("--" + std::string(option.name));
    if (option.only_with_check) parameter.needs.emplace_back("--check");
    parameters.push_back(parameter);
  }
  return parameters;
}

}  // namespace hashjit::cli::manual
