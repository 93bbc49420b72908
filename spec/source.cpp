// A text is inline unless it has = or # before its first comma. Any other is a program or TOML, and may end
// in lines of overrides.
#include "spec/source.hpp"

#include <algorithm>
#include <set>

#include "spec/language/language.hpp"
#include "spec/spec.hpp"
#include "spec/text.hpp"

namespace hashjit::spec {
namespace {

// Reads `BASE,KEY=VALUE,...`. The base is the first setting.
std::vector<Setting> read_inline(std::string_view text) {
  std::vector<Setting> settings;
  for (const std::string_view item : split(text, ',')) {
    if (!std::ranges::all_of(item, is_ascii)) reject("{}: {}", quote(item), not_ascii);
    if (!settings.empty() && !item.empty() && item.find('=') == std::string_view::npos)
      reject("{} is not KEY=VALUE (a list is joined with ':')", quote(item));
    settings.push_back(settings.empty() ? Setting{"base", std::string(item)} : read_setting(item));
  }
  return settings;
}

bool closes_a_bracket(std::string_view line) {
  int depth = 0;
  for (const char c : line) {
    if (c == '(' || c == '[') ++depth;
    if ((c == ')' || c == ']') && --depth < 0) return true;
  }
  return false;
}

// Removes the last line if it holds overrides, and gives them. A program or a TOML array can also end in a
// line that starts with a comma, but that one closes a bracket.
std::vector<Setting> take_overrides(std::string_view& text) {
  const size_t start = text.rfind('\n', text.find_last_not_of(" \t\r\n")) + 1;
  const std::string_view line = trim(text.substr(start));
  if (start == 0 || !line.starts_with(',') || closes_a_bracket(line)) return {};
  text = text.substr(0, start);
  std::vector<Setting> overrides = read_inline(line);
  overrides.erase(overrides.begin());
  return overrides;
}

// A program's heading is a comment in TOML, where a spec is free to start with it.
bool is_toml_spec(std::string_view text) {
  try {
    return std::ranges::any_of(read_toml(text),
                               [](const Setting& s) { return s.key == "base" || s.key == "family"; });
  } catch (const std::invalid_argument&) {
    return false;
  }
}

}  // namespace

Setting read_setting(std::string_view item) {
  if (item.empty()) reject("a comma has nothing after it");
  const size_t equals = item.find('=');
  if (equals == std::string_view::npos) reject("{} is not KEY=VALUE", quote(item));
  return {lower_case(trim(item.substr(0, equals))), std::string(trim(item.substr(equals + 1)))};
}

std::vector<Setting> read_settings(std::string_view text) {
  std::vector<Setting> settings;
  if (trim(text).empty()) return settings;
  for (const std::string_view item : split(text, ',')) settings.push_back(read_setting(item));
  check_settings(settings);
  return settings;
}

void check_settings(std::span<const Setting> settings) {
  std::set<std::string_view> given;
  for (const auto& [key, value] : settings) {
    if (value.empty()) reject("{}: has no value", printable(key, 72));
    if (settings.size() > 1 && !given.insert(key).second) reject("{}: is given twice", printable(key, 72));
  }
}

std::string_view value_of(std::span<const Setting> settings, std::string_view key) {
  const auto found = std::ranges::find(settings, key, &Setting::key);
  return found == settings.end() ? std::string_view() : found->value;
}

std::string take_key(std::vector<Setting>& settings, std::string_view key) {
  std::string value(value_of(settings, key));
  std::erase_if(settings, [&](const Setting& each) { return each.key == key; });
  return value;
}

unsigned read_number(std::string_view key, std::string_view text, size_t least, size_t most) {
  const auto number = from_decimal_or_hex(text);
  if (!number || *number < least || *number > most)
    reject("{}: {} is not a number from {} to {}", key, quote(text), least, most);
  return static_cast<unsigned>(*number);
}

bool has_program_heading(std::string_view text) {
  return trim(without_bom(text)).starts_with(program_heading);
}

void override_settings(std::vector<Setting>& settings, const std::vector<Setting>& overrides) {
  if (overrides.empty()) return;
  std::set<std::string_view> replaced = {"name"};
  for (const Setting& each : overrides) replaced.insert(each.key);
  std::erase_if(settings, [&](const Setting& each) { return replaced.contains(each.key); });
  settings.insert(settings.end(), overrides.begin(), overrides.end());
}

Source read_source(std::string_view text) {
  if (text.size() > max_text_size) reject("a spec is at most {} KiB, and this is more", max_text_size / 1024);
  text = without_bom(text);
  if (trim(text).empty()) reject("the spec is empty");
  if (text.find('\0') != std::string_view::npos) reject("the spec is not text: it has a zero byte");
  if (is_inline(text)) return {{}, read_inline(text)};

  // A file may end in overrides of its own, and then the command adds a second line.
  const std::vector<Setting> last = take_overrides(text), earlier = take_overrides(text);
  Source source;
  if (has_program_heading(text) && !is_toml_spec(text)) {
    source.program = text;
  } else {
    source.settings = read_toml(text);
  }
  override_settings(source.settings, earlier);
  override_settings(source.settings, last);
  return source;
}

}  // namespace hashjit::spec
