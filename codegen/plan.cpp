#include "codegen/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>

#include "spec/source.hpp"
#include "spec/text.hpp"

namespace hashjit::codegen {
namespace {

constexpr std::array<std::string_view, 4> unit_names = {"word", "packed", "hardware", "vector"};
constexpr std::array<std::string_view, 2> switch_names = {"off", "on"};

// The text names the two units apart.
void each_key(auto& plan, auto& units, const auto& visit) {
  visit("rounds", units.rounds);
  visit("schedule", units.schedule);
  visit("width", plan.width);
  visit("streams", plan.copies);
  visit("stagger", plan.stagger);
  visit("balance", plan.balance);
  visit("lag", plan.lag);
  visit("lead", plan.lead);
  visit("window", plan.window);
  visit("slack", plan.slack);
  visit("loop", plan.loop);
  visit("split", plan.split);
  visit("unfold", plan.unfold);
  visit("plain", plan.plain);
  visit("registers", plan.registers);
}

std::string text_of(Unit unit) { return std::string(unit_names[static_cast<size_t>(unit)]); }
std::string text_of(bool on) { return std::string(switch_names[on ? 1 : 0]); }
std::string text_of(unsigned number) { return std::to_string(number); }

template <class T, size_t count>
bool read_name(std::string_view text, const std::array<std::string_view, count>& names, T& value) {
  const auto found = std::ranges::find(names, text);
  value = static_cast<T>(found - names.begin());
  return found != names.end();
}
bool read(std::string_view text, Unit& unit) { return read_name(text, unit_names, unit); }
bool read(std::string_view text, bool& on) { return read_name(text, switch_names, on); }
bool read(std::string_view text, unsigned& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

}  // namespace

std::vector<PlanSetting> settings_of(const Plan& plan) {
  std::vector<PlanSetting> settings;
  bool is_optional = false;
  each_key(plan, unit_pairs[static_cast<size_t>(plan.units)], [&](std::string_view key, auto value) {
    is_optional |= key == "loop";  // as are all keys after it
    if (!is_optional || value != decltype(value){}) settings.push_back({key, text_of(value)});
  });
  return settings;
}

std::string changes_between(const Plan& before, const Plan& after) {
  const auto all_settings = [](const Plan& plan) {
    std::vector<std::string> settings;
    each_key(plan, unit_pairs[static_cast<size_t>(plan.units)], [&](std::string_view key, auto value) {
      settings.push_back(fmt::format("{}={}", key, text_of(value)));
    });
    return settings;
  };
  const std::vector<std::string> kept = all_settings(before);
  std::vector<std::string> changed = all_settings(after);
  std::erase_if(changed, [&](const std::string& setting) { return std::ranges::count(kept, setting) != 0; });
  return fmt::format("{}", fmt::join(changed, ","));
}

std::string to_string(const Plan& plan) {
  std::string text;
  for (const auto& [key, value] : settings_of(plan)) text += fmt::format("{}={},", key, value);
  text.pop_back();
  return text;
}

Plan parse_plan(std::string_view text) {
  Plan plan;
  UnitPair units = unit_pairs[0];
  for (const spec::Setting& setting : spec::read_settings(text)) {
    bool understood = false;
    each_key(plan, units, [&](std::string_view key, auto& value) {
      if (setting.key == key) understood = read(setting.value, value);
    });
    if (!understood)
      spec::reject("{} is not a key and a value of a plan", spec::quote(setting.key + '=' + setting.value));
  }
  const auto* pair = std::ranges::find(unit_pairs, units);
  if (pair == unit_pairs.end()) {
    throw std::invalid_argument(
        fmt::format("rounds={} doesn't go with schedule={}", text_of(units.rounds), text_of(units.schedule)));
  }
  plan.units = static_cast<Units>(pair - unit_pairs.begin());
  return plan;
}

}  // namespace hashjit::codegen
