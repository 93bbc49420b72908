// Tells a spec's three forms apart, and reads their keys.
#pragma once

#include <fmt/format.h>

#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "spec/settings.hpp"

namespace hashjit::spec {

struct Source {
  std::string_view program;  // empty for inline text and for TOML
  std::vector<Setting> settings;
};

// Every reader here refuses text in this way.
template <typename... Args>
[[noreturn]] void reject(fmt::format_string<Args...> message, Args&&... args) {
  throw std::invalid_argument(fmt::format(message, std::forward<Args>(args)...));
}

Source read_source(std::string_view text);

// Reads KEY=VALUE, and any number of those between commas, as specs, options, plans and layouts have them.
Setting read_setting(std::string_view item);
std::vector<Setting> read_settings(std::string_view text);

// Refuses a key that has no value or is given twice.
void check_settings(std::span<const Setting> settings);

// An absent key has an empty value. `take_key` also removes the key.
std::string_view value_of(std::span<const Setting> settings, std::string_view key);
std::string take_key(std::vector<Setting>& settings, std::string_view key);

// A key's value, in decimal or in hex after 0x.
unsigned read_number(std::string_view key, std::string_view text, size_t least, size_t most);

// TOML and programs have = or # before any comma.
inline bool is_inline(std::string_view text) { return text.find_first_of("=#") >= text.find(','); }

// Whether the text starts as a program does.
bool has_program_heading(std::string_view text);

// A `name` among the old settings goes too, since it was another function's.
void override_settings(std::vector<Setting>& settings, const std::vector<Setting>& overrides);

}  // namespace hashjit::spec
