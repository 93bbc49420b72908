// A spec's keys as written, before they have a meaning. Every text form is read into a list of them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hashjit::spec {

struct Setting {
  std::string key;    // in lower case
  std::string value;  // as the inline form spells it
};

constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
inline constexpr std::string_view not_ascii =
    "a character outside ASCII, such as a curly quote or a no-break space";

// Throws std::invalid_argument.
std::vector<Setting> read_toml(std::string_view text);

}  // namespace hashjit::spec
