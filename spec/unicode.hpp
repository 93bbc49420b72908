// Makes paths and arguments, which are bytes of any kind, fit for a reader that expects UTF-8 text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hashjit::spec {

struct Character {
  std::string_view bytes;
  std::optional<char32_t> code;  // none for a byte that is no part of valid UTF-8

  // A terminal may take a control character, or a stray byte, as a command.
  [[nodiscard]] bool is_text() const { return code && *code >= 0x20 && (*code < 0x7f || *code >= 0xa0); }
};

// Removes the first character of `text`, which must have one.
Character take_character(std::string_view& text);

// Text in any script stays as it is. Other bytes become \xNN, except the control characters in `kept`.
std::string for_terminal(std::string_view text, std::string_view kept = "");

}  // namespace hashjit::spec
