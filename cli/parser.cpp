#include "cli/parser.hpp"

#include <hashjit/hashjit.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/text.hpp"
#include "spec/text.hpp"
#include "spec/unicode.hpp"

namespace hashjit::cli {

Option Option::required() const { return Option(option_->required()); }
Option Option::needs(Option other) const { return Option(option_->needs(other.option_)); }
Option Option::excludes(Option other) const { return Option(option_->excludes(other.option_)); }

Command Command::add(const std::string& name, const std::string& purpose, const std::string& example) const {
  return {*app_->add_subcommand(name, purpose)->footer("Example:\n  " + example), *chosen_};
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

Option Command::duration(const std::string& name, double& seconds, const std::string& help) const {
  return option(name, "DURATION", help,
                [name, &seconds](const std::string& given) { seconds = parse_duration(name, given); });
}

Option Command::flag(const std::string& name, bool& value, const std::string& help) const {
  return Option(app_->add_flag(name, value, help));
}

void Command::spec_and_backend(HashOptions& hash) const {
  text("-a,--algorithm", "SPEC", hash.spec, "An inline spec, or a .toml or .hj file (default: sha256)");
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

// CLI11 would call a misspelt command an unexpected argument.
void require_command(CLI::App& app, const std::string& path, char** words) {
  const auto commands = app.get_subcommands([](CLI::App*) { return true; });
  if (commands.empty()) return;
  const std::string_view word = *words == nullptr ? "" : *words;
  if (word == "-h" || word == "--help" || word == "--version") return;
  std::vector<std::string_view> names;
  std::string list;
  for (CLI::App* command : commands) {
    if (command->get_name() == word)
      return require_command(*command, path + " " + command->get_name(), words + 1);
    names.emplace_back(command->get_name());
    list += " " + command->get_name();
  }
  const std::string cause = word.empty() || word[0] == '-'
                                ? "a command must come first"
                                : "unknown command " + spec::quote(word) + spec::did_you_mean(word, names);
  throw std::invalid_argument(cause + "\nThe commands are:" + list + "\nTry '" + path +
                              " --help' for more information.");
}

}  // namespace

int run_command(int argc, char** argv) {
  CLI::App app("Compiles a hash function's spec to machine code, and runs it", "hashjit");
  app.set_version_flag("--version", std::string("hashjit ") + hashjit_version(),
                       "Print the version and exit");
  app.footer("Example:\n  hashjit sum -a sha256,rounds=90 README.md\n\nEach command has its own --help.");
  app.require_subcommand(0, 1);
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    return "hashjit: " + spec::for_terminal(error.what()) + "\nAdd --help for more information.\n";
  });

  Command::Action action;
  app.add_subcommand("sum", "Print or check checksums, as sha256sum does");  // main.cpp runs it
  const Command program(app, action);
  add_chain(program);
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

  require_command(app, "hashjit", argv + 1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_unusable;
  }
  return action();
}

}  // namespace hashjit::cli
