// Reads arguments that may stand for a file.
#include "cli/input.hpp"

#include <fmt/format.h>

#include <optional>

#include "engine/uses/status.hpp"
#include "runtime/threads.hpp"
#include "spec/hints.hpp"
#include "spec/source.hpp"
#include "spec/spec.hpp"
#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

// A file with another name than *.toml or *.hj is taken as inline text. Where that text is no
// spec, the error explains the rule.
void refuse_misnamed_file(const std::string& text) {
  // No hash has a dot in its name or starts with a slash.
  const std::string base = text.substr(0, text.find(','));
  const bool like_a_path =
      spec::is_inline(text) && (base.find('.') != std::string::npos || base.starts_with('/'));
  const std::optional<FileStatus> file = runtime::status_of(text);
  if (!like_a_path && !(file && file->kind == FileKind::regular)) return;
  try {
    spec::parse(text);
  } catch (const std::invalid_argument& error) {
    // The library's own advice on files is for programs, which pass a file's text.
    std::string_view cause = error.what();
    if (cause.ends_with(spec::file_name_hint)) cause.remove_suffix(spec::file_name_hint.size());
    throw std::invalid_argument(
        fmt::format("{}\n-a reads a spec from a file only where its name ends in .toml or .hj", cause));
  }
}

bool ends_in(std::string_view text, std::string_view suffix) {
  return spec::lower_case(text).ends_with(suffix);
}

// The path in `FILE[,KEY=VALUE...]`, or nothing if the argument is a spec's own text. A path may have commas,
// and a spec may have `name=mine.hj`, so in doubt the files that exist decide.
std::string_view path_in(std::string_view argument) {
  const auto exists = [](std::string_view path) { return runtime::status_of(std::string(path)).has_value(); };
  const auto is_spec_file = [](std::string_view path) {
    return ends_in(path, ".toml") || ends_in(path, ".hj");
  };
  if (is_spec_file(argument) && exists(argument)) return argument;
  for (size_t end = 0; end != std::string_view::npos;) {
    end = argument.find(',', end + 1);
    const std::string_view path = argument.substr(0, end);
    if (is_spec_file(path) && (path.find_first_of("=\n") == std::string_view::npos || exists(path)))
      return path;
  }
  return ends_in(argument, ".toml") ? argument : "";
}

}  // namespace

std::string argument_or_input(const std::string& argument) {
  constexpr size_t most = size_t{64} << 20;
  return argument == "-" ? std::string(spec::without_bom(Descriptor(argument).read_all(most))) : argument;
}

std::string spec_text(const HashOptions& options) {
  const std::string path(path_in(options.spec));
  if (path.empty()) {
    refuse_misnamed_file(options.spec);
    return options.spec;
  }
  Descriptor file(path);
  std::string text = file.read_all(spec::max_text_size);
  try {
    if (ends_in(path, ".hj") && !spec::has_program_heading(text))
      throw std::invalid_argument("line 1: a program starts with the line '# hashjit-program 1'");
    if (path != options.spec) text += "\n" + options.spec.substr(path.size());
    spec::parse(text);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{}: {}", file.name(), error.what()));
  }
  return text;
}

unsigned thread_count(const HashOptions& options) {
  return options.threads != 0 ? options.threads : runtime::core_count();
}

Options library_options(const HashOptions& options) {
  return {.backend = options.backend,
          .lanes = options.lanes,
          .threads = options.threads,
          .tuned = true,
          .device = options.device,
          .compile = "lazy"};  // under HASHJIT_STRICT too, so that the tests run the command as users do
}

Hash compile(const HashOptions& options) {
  Hash hash = hashjit::compile(spec_text(options), library_options(options));
  if (!spec_of(hash).needs_argument()) return hash;
  const std::string& name = spec_of(hash).program->needed_argument;
  throw std::invalid_argument(fmt::format(
      "this hash needs the argument '{}', which only `hashjit sum` takes, with {}", name, option_for(name)));
}

const spec::Spec& spec_of(const Hash& hash) { return engine::any_hasher_of(hash.handle()).spec(); }

std::string option_for(std::string_view argument) {
  if (argument == "key") return "--key-file FILE";
  if (argument == "hmac_key") return "--hmac-key-file FILE";
  return fmt::format("--bind {}=TEXT", argument);
}

}  // namespace hashjit::cli
