// What a command says about its part of the command line. CLI11 does the parsing, and is so slow to
// compile that it stays behind this header.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/commands.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace hashjit::cli {

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option required() const;
  Option needs(Option other) const;
  Option excludes(Option other) const;

 private:
  CLI::Option* option_;
};

// A name is like "-n,--iterations", or like "FILE" for an operand. A kind names the value in the help.
class Command {
 public:
  using Action = std::function<int()>;

  // `chosen` gets the action of the command that the user names.
  Command(CLI::App& app, Action& chosen) : app_(&app), chosen_(&chosen) {}

  [[nodiscard]] Command add(const std::string& name, const std::string& purpose,
                            const std::string& example) const;

  // Gives the options to fill in, which `run` then gets.
  template <class Options>
  Options& runs(int (*run)(const Options&)) const {
    const auto options = std::make_shared<Options>();
    set_action([=] { return run(*options); });
    return *options;
  }

  // `value` is a string, or an optional one.
  Option text(const std::string& name, const std::string& kind, auto& value, const std::string& help) const {
    return option(name, kind, help, [&value](const std::string& given) { value = given; });
  }
  Option texts(const std::string& name, const std::string& kind, std::vector<std::string>& values,
               const std::string& help) const;
  template <class Number>
  Option number(const std::string& name, Number& value, uint64_t least, const std::string& help,
                uint64_t most = std::numeric_limits<Number>::max()) const {
    return count(name, help, least, most, [&value](uint64_t given) { value = static_cast<Number>(given); });
  }
  Option number(const std::string& name, std::optional<uint64_t>& value, const std::string& help) const;
  Option duration(const std::string& name, double& seconds, const std::string& help) const;
  Option flag(const std::string& name, bool& value, const std::string& help) const;

  Option json(bool& value) const { return flag("--json", value, "Print JSON"); }
  Option words(bool& value) const {
    return flag("--words", value, "Take hex as words, like a spec's iv, and not as bytes");
  }
  // `code_options` includes `spec_and_backend`, and `hash_options` includes both.
  void spec_and_backend(HashOptions& hash) const;
  void code_options(HashOptions& hash) const;
  void hash_options(HashOptions& hash) const;

 private:
  void set_action(const Action& action) const;
  Option count(const std::string& name, const std::string& help, uint64_t least, uint64_t most,
               const std::function<void(uint64_t)>& store) const;
  Option option(const std::string& name, const std::string& kind, const std::string& help,
                const std::function<void(const std::string&)>& store) const;

  CLI::App* app_;
  Action* chosen_;
};

inline constexpr const char* shape_help =
    "blocks, messages, fixed:BYTES, chain, pbkdf2, layout:TEXT or search:FROM+BYTES:TEXT";

}  // namespace hashjit::cli
