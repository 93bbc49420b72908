#include "cli/parser.hpp"

#include <hashjit/hashjit.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <set>
#include <stdexcept>

#include "cli/manual/outline.hpp"
#include "cli/output.hpp"
#include "cli/text.hpp"
#include "spec/text.hpp"
#include "spec/unicode.hpp"

namespace hashjit::cli {

Option Option::required() const { return Option(option_->required()); }
Option Option::needs(Option other) const { return Option(option_->needs(other.option_)); }
Option Option::excludes(Option other) const { return Option(option_->excludes(other.option_)); }

// The footer holds the example until `outline_of` reads it.
Command Command::add(const std::string& name, const std::string& purpose, const std::string& example) const {
  return {*app_->add_subcommand(name, purpose)->footer(example), *chosen_};
}

void Command::set_action(const Action& action) const {
  app_->callback([chosen = chosen_, action] { *chosen = action; });
}

Option Command::option(const std::string& name, const std::string& kind, const std::string& help,
                       const std::function<void(const std::string&)>& store) const {
  const auto take = [store](const CLI::results_t& given) {
    store(given.front());
    return true;
  };
  return Option(app_->add_option(name, take, help)->type_name(kind));
}

Option Command::texts(const std::string& name, const std::string& kind, std::vector<std::string>& values,
                      const std::string& help) const {
  return Option(app_->add_option(name, values, help)->type_name(kind));
}

// CLI11's own numbers take 010 as octal.
Option Command::count(const std::string& name, const std::string& help, uint64_t least, uint64_t most,
                      const std::function<void(uint64_t)>& store) const {
  return option(name, "N", help, [=](const std::string& given) {
    store(parse_number(name.substr(0, name.find(',')), given, least, most));
  });
}

Option Command::number(const std::string& name, std::optional<uint64_t>& value,
                       const std::string& help) const {
  return count(name, help, 0, UINT64_MAX, [&value](uint64_t given) { value = given; });
}

Option Command::duration(const std::string& name, double& seconds, const std::string& help) const {
  return option(name, "DURATION", help,
                [name, &seconds](const std::string& given) { seconds = parse_duration(name, given); });
}

Option Command::flag(const std::string& name, bool& value, const std::string& help) const {
  return Option(app_->add_flag(name, value, help));
}

void Command::spec_and_backend(HashOptions& hash) const {
  text("-a,--algorithm", "SPEC", hash.spec,
       "An inline spec, or a .toml or .hj file; `hashjit help` lists the keys (default: sha256)");
  text("--backend", "NAME", hash.backend, "See `hashjit list` (default: HASHJIT_BACKEND, else auto)");
}

void Command::code_options(HashOptions& hash) const {
  spec_and_backend(hash);
  number("--lanes", hash.lanes, 0, "The most hashes in flight on a thread");
}

void Command::hash_options(HashOptions& hash) const {
  code_options(hash);
  number("--threads", hash.threads, 0, "Threads to use (default: 0, every core)");
  number("--device", hash.device, 0, "For the backend opencl; see `hashjit list` (default: 1)");
}

namespace {

// CLI11 keeps these in the order of their addresses, which differs from run to run.
std::vector<std::string> sorted_names(const std::set<CLI::Option*>& options) {
  std::vector<std::string> names;
  for (const CLI::Option* option : options) names.push_back(option->get_name());
  std::ranges::sort(names);
  return names;
}

manual::Parameter parameter_of(const CLI::Option& option) {
  std::vector<std::string> names;
  for (const std::string& letter : option.get_snames()) names.push_back("-" + letter);
  for (const std::string& word : option.get_lnames()) names.push_back("--" + word);
  if (names.empty()) names.push_back(option.get_name());
  return {.names = names,
          .kind = option.get_items_expected_max() == 0 ? "" : option.get_type_name(),
          .help = option.get_description(),
          .required = option.get_required(),
          .repeats = option.get_expected_max() > 1,
          .needs = sorted_names(option.get_needs()),
          .excludes = sorted_names(option.get_excludes())};
}

std::string path_of(const CLI::App& app) {
  return app.get_parent() == nullptr ? app.get_name() : path_of(*app.get_parent()) + " " + app.get_name();
}

manual::Outline outline_of(const CLI::App& app) {
  manual::Outline outline = {path_of(app), app.get_description(), app.get_footer(), {}, {}};
  for (const CLI::Option* option : app.get_options()) outline.parameters.push_back(parameter_of(*option));
  if (app.get_name() == "sum") outline.parameters = manual::sum_parameters();
  for (const CLI::App* command : app.get_subcommands([](const CLI::App*) { return true; }))
    outline.commands.push_back(outline_of(*command));
  return outline;
}

// Finds the command that a word names. CLI11 would call a misspelt one an unexpected argument.
const CLI::App& command_named(const CLI::App& parent, std::string_view word) {
  std::vector<std::string_view> names;
  std::string list;
  for (const CLI::App* command : parent.get_subcommands([](const CLI::App*) { return true; })) {
    if (command->get_name() == word) return *command;
    names.emplace_back(command->get_name());
    list += " " + command->get_name();
  }
  if (names.empty())
    throw std::invalid_argument("'" + path_of(parent) + "' has no command " + spec::quote(word));
  const std::string cause = word.empty() || word[0] == '-'
                                ? "a command must come first"
                                : "unknown command " + spec::quote(word) + spec::did_you_mean(word, names);
  throw std::invalid_argument(cause + "\nThe commands are:" + list + "\nTry '" + path_of(parent) +
                              " --help' for more information.");
}

void require_command(const CLI::App& app, char** words) {
  if (app.get_subcommands([](const CLI::App*) { return true; }).empty()) return;
  const std::string_view word = *words == nullptr ? "" : *words;
  if (word == "-h" || word == "--help" || word == "--version") return;
  require_command(command_named(app, word), words + 1);
}

struct HelpOptions {
  const CLI::App* program = nullptr;
  std::vector<std::string> path;
  bool man = false;
};

int run_help(const HelpOptions& options) {
  const CLI::App* topic = options.program;
  for (const std::string& word : options.path) topic = &command_named(*topic, word);
  if (topic->get_name() == "sum") {
    std::string name = "sum", flag = "--help";
    std::vector<char*> words = {name.data(), flag.data(), nullptr};
    return run_sum(path_of(*topic), {}, 2, words.data());
  }
  print(options.man ? manual::man_page(outline_of(*topic)) : manual::help_text(outline_of(*topic)));
  return 0;
}

void add_help(const Command& program, const CLI::App& app) {
  const Command command = program.add("help", "Show the commands and the spec keys, or one command's options",
                                      "hashjit help vdf prove");
  HelpOptions& options = command.runs<HelpOptions>(run_help);
  options.program = &app;
  const Option path = command.texts("COMMAND", "", options.path, "The command to describe");
  command.flag("--man", options.man, "Print the man page, in roff").excludes(path);
}

}  // namespace

int run_command(int argc, char** argv) {
  CLI::App app("Compiles a hash function's spec to machine code, and runs it", "hashjit");
  app.allow_windows_style_options(false);  // A path may begin with a slash.
  app.set_version_flag("--version", std::string("hashjit ") + hashjit_version(),
                       "Print the version and exit");
  app.footer("printf abc | hashjit sum -a sha256,rounds=90");
  app.formatter_fn([](const CLI::App* command, const std::string&, CLI::AppFormatMode) {
    return manual::help_text(outline_of(*command));
  });
  app.require_subcommand(0, 1);
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    const bool extra_words = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr &&
                             std::string_view(error.what()).find(" -") == std::string_view::npos;
    return "hashjit: " + spec::for_terminal(error.what()) +
           (extra_words ? "\nA value with spaces needs quotes." : "") +
           "\nAdd --help for more information.\n";
  });

  Command::Action action;
  const Command program(app, action);
  // main.cpp runs `sum` without coming here, so that it starts fast.
  (void)program.add("sum", "Print or check checksums, as sha256sum does",
                    "hashjit sum -a sha256,rounds=90 *.iso > SUMS\nhashjit sum -a sha256,rounds=90 -c SUMS");
  add_chain(program);
  add_search(program);
  add_vdf(program);
  add_bench(program);
  add_stream(program);
  add_compress(program);
  add_avalanche(program);
  add_explain(program);
  add_emit(program);
  add_audit(program);
  add_tune(program);
  add_list(program);
  add_help(program, app);

  // The words of a half-typed command line mustn't be parsed.
  if (argc > 1 && std::string_view(argv[1]) == "--complete") {
    print(manual::completions(outline_of(app), std::vector<std::string_view>(argv + 2, argv + argc)));
    return 0;
  }
  require_command(app, argv + 1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_unusable;
  }
  return action();
}

}  // namespace hashjit::cli
