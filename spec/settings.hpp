// A spec's keys as written, before they have a meaning. Both text forms are read into this.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hashjit::spec {

struct Setting {
  std::string key;    // in lower case
  std::string value;  // as the inline form spells it
};

// Throws std::invalid_argument.
std::vector<Setting> read_toml(std::string_view text);

}  // namespace hashjit::spec
