#include "spec/unicode.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <cstdint>

namespace hashjit::spec {

Character take_character(std::string_view& text) {
  constexpr size_t longest = 4;
  const std::string_view start = text.substr(0, longest);
  const char* end = start.begin();
  std::optional<char32_t> code;
  if (utf8::find_invalid(start.begin(), start.end()) == end) {
    ++end;
  } else {
    code = utf8::unchecked::next(end);
  }
  const std::string_view bytes(start.begin(), end);
  text.remove_prefix(bytes.size());
  return {bytes, code};
}

std::string for_terminal(std::string_view text, std::string_view kept) {
  std::string shown;
  while (!text.empty()) {
    const Character character = take_character(text);
    if (character.is_text() || kept.find(character.bytes) != std::string_view::npos) {
      shown += character.bytes;
    } else {
      for (const char byte : character.bytes) shown += fmt::format("\\x{:02x}", static_cast<uint8_t>(byte));
    }
  }
  return shown;
}

}  // namespace hashjit::spec
