// Standard output and standard error.
#pragma once

#include <string_view>

namespace hashjit::cli {

// A failure throws std::system_error.
void print(std::string_view bytes, bool flush = false);

// Prints a line on standard error, and doesn't throw where the terminal has hung up.
void say(std::string_view notice);

}  // namespace hashjit::cli
