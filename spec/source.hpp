// Tells a spec's three forms apart, and reads their keys.
#pragma once

#include <string_view>
#include <vector>

#include "spec/settings.hpp"

namespace hashjit::spec {

struct Source {
  std::string_view program;  // It is empty for inline text and for TOML.
  std::vector<Setting> settings;
};

// Throws std::invalid_argument.
Source read_source(std::string_view text);

// TOML and programs have = or # before any comma.
inline bool is_inline(std::string_view text) { return text.find_first_of("=#") >= text.find(','); }

// Whether the text starts as a program does.
bool has_program_heading(std::string_view text);

// A `name` among the old settings goes too, since it was another function's.
void override_settings(std::vector<Setting>& settings, const std::vector<Setting>& overrides);

}  // namespace hashjit::spec
