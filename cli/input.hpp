// Arguments that may stand for a file: `-`, and the spec that -a names.
#pragma once

#include <hashjit/hashjit.hpp>
#include <string>
#include <string_view>

#include "cli/commands.hpp"
#include "cli/descriptor.hpp"
#include "spec/spec.hpp"

namespace hashjit::cli {

// The text of an argument, or of standard input for `-`.
std::string argument_or_input(const std::string& argument);

// Inline text as it is, or a file's content with its overrides as a last line. A file is parsed here, so that
// an error names the file.
std::string spec_text(const HashOptions& options);

// With 0 resolved to every core.
unsigned thread_count(const HashOptions& options);

Options library_options(const HashOptions& options);
// Refuses a hash that needs an argument, which only `sum` can give.
Hash compile(const HashOptions& options);
const spec::Spec& spec_of(const Hash& hash);

// How `sum` takes a hash's argument, as in `--key-file FILE`.
std::string option_for(std::string_view argument);

}  // namespace hashjit::cli
