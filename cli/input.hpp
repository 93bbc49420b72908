// Files and standard input, and the spec that -a names.
#pragma once

#include <cstddef>
#include <hashjit/hashjit.hpp>
#include <span>
#include <string>

#include "cli/commands.hpp"
#include "spec/spec.hpp"

namespace hashjit::cli {

// A file to read, or standard input for `-`. Failures throw std::system_error with the file's name.
class Input {
 public:
  explicit Input(const std::string& path);
  ~Input();
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  // Returns 0 only at the end.
  size_t read(std::span<char> buffer);
  std::string read_all(size_t most);

  [[nodiscard]] bool is_regular() const;

  // For messages.
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  int descriptor_;
};

// The text of an argument, or of standard input for `-`.
std::string argument_or_input(const std::string& argument);

// Inline text as it is, or a file's content with its overrides as a last line. It has been parsed, so that an
// error names the file.
std::string spec_text(const HashOptions& options);

// With 0 resolved to every core.
unsigned thread_count(const HashOptions& options);

Options library_options(const HashOptions& options);
Hash compile(const HashOptions& options);
const spec::Spec& spec_of(const Hash& hash);

}  // namespace hashjit::cli
