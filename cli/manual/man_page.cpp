// hashjit(1), which the build makes with `hashjit help --man`.
#include <hashjit/hashjit.h>

#include "cli/manual/outline.hpp"
#include "codegen/planning/backend.hpp"
#include "spec/keys.hpp"
#include "spec/spec.hpp"
#include "spec/text.hpp"

namespace hashjit::cli::manual {
namespace {

// One line of text. Left alone, roff would typeset these characters, and a shell wouldn't take a pasted copy.
std::string roff(std::string_view text) {
  std::string line = text.starts_with('.') ? "\\&" : "";
  for (const char character : text) {
    switch (character) {
      case '\\': line += "\\e"; break;
      case '-': line += "\\-"; break;
      case '\'': line += "\\(aq"; break;
      case '"': line += "\\(dq"; break;
      case '`': line += "\\(ga"; break;
      case '^': line += "\\(ha"; break;
      case '~': line += "\\(ti"; break;
      default: line += character;
    }
  }
  return line + "\n";
}

std::string paragraph(std::string_view text) { return ".PP\n" + roff(text); }

std::string entry(std::string_view term, std::string_view meaning) {
  return ".TP\n.B " + roff(term) + roff(meaning);
}

std::string example_block(const Outline& command) {
  std::string text = paragraph("Example:") + ".RS 2\n.EX\n";
  for (const std::string_view line : spec::split(command.example, '\n')) text += roff(line);
  return text + ".EE\n.RE\n";
}

std::string command_sections(const Outline& parent) {
  std::string text;
  for (const Outline& command : parent.commands) {
    text += ".SS " + roff(command.path + " " + command.synopsis()) + roff(command.purpose + ".");
    for (const Parameter& parameter : command.parameters) {
      if (parameter.names.back() != "--help") text += entry(parameter.label(), parameter.description());
    }
    text += command.commands.empty() ? example_block(command) : command_sections(command);
  }
  return text;
}

std::string name_list(std::string text, const auto& names) {
  for (const auto& name : names) text.append(" ").append(name).append(",");
  text.back() = '.';
  return paragraph(text);
}

}  // namespace

std::string man_page(const Outline& program) {
  // The page has no date, so that a build can be reproduced. Names must not be hyphenated.
  std::string page = std::string(R"(.TH HASHJIT 1 "" "hashjit )") + hashjit_version() +
                     "\" \"User Commands\"\n.nr HY 0\n.nh\n.ds AD l\n.ad l\n";
  page += ".SH NAME\nhashjit \\- " + roff(program.purpose);
  page += ".SH SYNOPSIS\n.B hashjit\n" + roff(program.synopsis());

  page += ".SH DESCRIPTION\n" + roff("Options follow the command's name. Every command takes --help.");
  for (const Outline& command : program.commands) page += entry(command.name(), command.purpose);
  page += paragraph(about_values) + ".SH OPTIONS\n";
  for (const Parameter& parameter : program.parameters)
    page += entry(parameter.label(), parameter.description());
  page += ".SH COMMANDS\n" + command_sections(program);

  page += ".SH SPECS\n" + roff(about_specs) + name_list("The names are", spec::catalogue_names());
  for (const auto& [name, meaning] : spec::key_help()) page += entry(std::string(name) + "=", meaning);
  page += ".SH BACKENDS\n" + roff("`hashjit list` shows those that run on this machine.") +
          name_list("The names are", codegen::backend_names);

  page += ".SH ENVIRONMENT\n" + entry("HASHJIT_BACKEND", "The default backend.") +
          entry("HASHJIT_DISABLE", "CPU features to hide, such as avx512,sha-ni.") +
          entry("HASHJIT_PERF_MAP", "If 1, generated code is named for perf(1) in /tmp/perf-PID.map.") +
          entry("XDG_CACHE_HOME", "Holds hashjit/, where tune saves its plans. The default is ~/.cache.");
  page += ".SH EXIT STATUS\n" + entry("0", "Success.") +
          entry("1",
                "A check failed. For sum, also an unchecked checksum line, and whatever makes sha256sum exit "
                "with 1.") +
          entry("2", "Unusable input, or output that couldn't be written.");
  page +=
      ".SH FILES\n" +
      roff(
          "These are installed in share/doc/hashjit/. The help of each command gives its example with full "
          "paths.") +
      entry("docs/", "The manual. Start at command.md.") +
      entry("examples/", "The specs, proofs and programs that the manual and this page cite.");
  return page + ".SH SEE ALSO\n.BR sha256sum (1),\n.BR b2sum (1),\n.BR b3sum (1)\n";
}

}  // namespace hashjit::cli::manual
