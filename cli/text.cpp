// Reads and prints numbers and file names.
#include "cli/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <utility>

#include "spec/text.hpp"
#include "spec/unicode.hpp"

namespace hashjit::cli {
namespace {

// Digits, with single underscores between them.
std::optional<uint64_t> from_digits(std::string_view text) {
  if (text.starts_with('_') || text.ends_with('_') || text.find("__") != std::string_view::npos) return {};
  std::string digits(text);
  std::erase(digits, '_');
  return spec::from_decimal(digits);
}

// Gives factor * base^exponent, unless that overflows.
std::optional<uint64_t> times_power(uint64_t factor, uint64_t base, uint64_t exponent) {
  // Any power that still changes after 64 steps has overflowed by then.
  for (uint64_t step = 0; step < std::min<uint64_t>(exponent, 64); ++step) {
    if (__builtin_mul_overflow(factor, base, &factor)) return {};
  }
  return factor;
}

std::optional<uint64_t> from_count(std::string_view text) {
  const size_t mark = text.find_first_of("^eE");
  if (mark == std::string_view::npos) return from_digits(text);
  std::string front(text.substr(0, mark));
  size_t decimals = 0;
  if (const size_t point = front.find('.'); text[mark] != '^' && point != std::string::npos)
    decimals = front.erase(point, 1).size() - point;
  const auto number = spec::from_decimal(front), exponent = spec::from_decimal(text.substr(mark + 1));
  if (!number || !exponent || *exponent < decimals) return {};
  return text[mark] == '^' ? times_power(1, *number, *exponent)
                           : times_power(*number, 10, *exponent - decimals);
}

}  // namespace

uint64_t parse_number(std::string_view what, std::string_view text, uint64_t least, uint64_t most) {
  const auto number = from_count(text);
  if (number && *number >= least && *number <= most) return *number;
  const bool shows_forms = !number && most > UINT_MAX;
  throw std::invalid_argument(
      fmt::format("{} needs a decimal number from {} to {}, not {}{}", what, least,
                  most == UINT64_MAX ? "2^64 - 1" : std::to_string(most), spec::quote(text),
                  shows_forms ? "; write it like 1000000, 1_000_000, 1e6 or 2^20" : ""));
}

double parse_duration(std::string_view what, std::string_view text) {
  constexpr auto units = std::to_array<std::pair<std::string_view, double>>(
      {{"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 60 * 60}, {"d", 24 * 60 * 60}});
  // Apple's library has no `from_chars` for real numbers, and `strtod` alone would take hex and spaces.
  const std::string digits(text.substr(0, text.find_first_not_of("0123456789.eE+-")));
  char* end = nullptr;
  const double number = std::strtod(digits.c_str(), &end);
  const std::string_view unit = text.substr(end - digits.c_str());
  for (const auto& [name, seconds] : units) {
    if (unit == name && number > 0 && std::isfinite(number * seconds)) return number * seconds;
  }
  throw std::invalid_argument(fmt::format("{} needs a number above 0 with ms, s, m, h or d, like 90s, not {}",
                                          what, spec::quote(text)));
}

std::string with_commas(uint64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string hash_rate(double per_second) {
  if (per_second >= 1e6) return fmt::format("{:.1f} MH/s", per_second / 1e6);
  return fmt::format("{:.1f} kH/s", per_second / 1e3);
}

std::string quoted_name(std::string_view name) {
  constexpr std::string_view harmless = "%+,-./@_";
  const auto plain = [&](unsigned char c) {
    return std::isalnum(c) != 0 || c >= 0x80 || harmless.find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!name.empty() && std::ranges::all_of(name, plain) && spec::for_terminal(name) == name)
    return std::string(name);
  std::string text = "'";
  while (!name.empty()) {
    const spec::Character character = spec::take_character(name);
    if (character.is_text()) {
      text += character.bytes == "'" ? "'\\''" : character.bytes;
    } else {
      for (const char byte : character.bytes)
        text += fmt::format("'$'\\{:03o}''", static_cast<uint8_t>(byte));
    }
  }
  return text + "'";
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (!spec::take_character(text).code) return false;
  }
  return true;
}

}  // namespace hashjit::cli
