// Quotes text for JSON, for the library's reports and the command's.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "spec/unicode.hpp"

namespace hashjit::engine {

// JSON is UTF-8, and a path need not be. Each byte that isn't becomes U+FFFD, the replacement character.
inline std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const spec::Character character = spec::take_character(text);
    if (!character.is_text()) {
      quoted += fmt::format("\\u{:04x}", static_cast<uint32_t>(character.code.value_or(0xfffd)));
      continue;
    }
    if (character.bytes == "\"" || character.bytes == "\\") quoted += '\\';
    quoted += character.bytes;
  }
  return quoted + '"';
}

}  // namespace hashjit::engine
