// What `hashjit help` and --help print.
#include <filesystem>
#include <system_error>

#include "cli/manual/outline.hpp"
#include "cli/text.hpp"
#include "engine/lab/table.hpp"
#include "runtime/command/process.hpp"
#include "spec/keys.hpp"
#include "spec/text.hpp"

namespace hashjit::cli::manual {
namespace {

// The folder that holds docs/ and examples/, or nothing if the command isn't installed. The search starts at
// the command's own place, because a prefix may be moved.
std::filesystem::path installed_documents() {
  std::error_code error;
  const std::filesystem::path command = runtime::command_path();
  const std::filesystem::path folder = (command.parent_path() / DOCUMENTS_FROM_COMMAND).lexically_normal();
  return !command.empty() && std::filesystem::is_directory(folder / "examples", error) ? folder : "";
}

// An example names a file as the source tree does. The user of a package has it in another place.
std::string with_installed_paths(std::string example) {
  const std::filesystem::path documents = installed_documents();
  if (documents.empty()) return example;
  const std::string_view in_source = " examples/";
  const std::string installed = " " + quoted_name((documents / "examples/").generic_string());
  for (size_t at = 0; (at = example.find(in_source, at)) != std::string::npos; at += installed.size())
    example.replace(at, in_source.size(), installed);
  return example;
}

std::string titled_list(const std::string& title, const std::vector<engine::TableRow>& rows) {
  return rows.empty() ? "" : "\n" + title + ":\n" + engine::table({{""}, {""}}, rows);
}

std::string key_list() {
  std::vector<engine::TableRow> keys;
  for (const auto& [name, meaning] : spec::key_help())
    keys.push_back({std::string(name) + "=", std::string(meaning)});
  return titled_list("Spec keys", keys);
}

std::string further_reading() {
  const std::filesystem::path documents = installed_documents();
  return "\n`hashjit help COMMAND` has each command's options.\nThe manual is in " +
         quoted_name((documents / "docs/").generic_string()) + "\n";
}

}  // namespace

std::string help_text(const Outline& command) {
  std::vector<engine::TableRow> commands, operands, options;
  for (const Outline& inner : command.commands) commands.push_back({inner.name(), inner.purpose});
  for (const Parameter& parameter : command.parameters)
    (parameter.is_operand() ? operands : options).push_back({parameter.label(), parameter.description()});

  std::string text = engine::wrapped("", command.purpose) +
                     engine::wrapped("Usage: " + command.path + " ", command.synopsis()) +
                     titled_list("Commands", commands) + titled_list("Operands", operands) +
                     titled_list("Options", options);
  if (command.is_program())
    text += "\n" + engine::wrapped("", about_specs) + key_list() + "\n" + engine::wrapped("", about_values);
  text += "\nExample:\n";
  const std::string example = with_installed_paths(command.example);
  for (const std::string_view line : spec::split(example, '\n')) text.append("  ").append(line).append("\n");
  return command.is_program() ? text + further_reading() : text;
}

}  // namespace hashjit::cli::manual
