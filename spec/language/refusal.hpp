// How the language's parts say what is wrong. `define` turns a Refusal into the message that a user sees.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hashjit::spec::language {

using Offset = uint32_t;  // of a byte in the program's text

struct Refusal {
  std::string cause;
  std::optional<Offset> offset;  // An operation leaves this to the evaluator, which knows where it is.
};

// Refusals stay out of line, so that their callers' frames stay small.
template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(fmt::format_string<const Args&...> format,
                                                   const Args&... args) {
  throw Refusal{fmt::format(format, args...), std::nullopt};
}

template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(Offset offset, fmt::format_string<const Args&...> format,
                                                   const Args&... args) {
  throw Refusal{fmt::format(format, args...), offset};
}

// "1 word", "2 words".
std::string counted(size_t count, std::string_view noun);

size_t line_number(std::string_view text, size_t offset);

}  // namespace hashjit::spec::language
