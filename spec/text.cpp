// Trimming, quoting, encodings, hex and spelling suggestions.
#include "spec/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>

namespace hashjit::spec {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";

constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

constexpr uint8_t not_hex = 0xff;
constexpr auto hex_values = [] {
  std::array<uint8_t, 256> values{};
  for (size_t c = 0; c < values.size(); ++c) {
    const size_t value = hex_digits.find(lower(static_cast<char>(c)));
    values[c] = value == std::string_view::npos ? not_hex : static_cast<uint8_t>(value);
  }
  return values;
}();

uint8_t hex_value(char c) { return hex_values[static_cast<uint8_t>(c)]; }

std::string_view checked_digits(std::string_view text) {
  const std::string_view digits = without_0x(text);
  for (const char c : digits) {
    if (hex_value(c) == not_hex) {
      throw std::invalid_argument(fmt::format("{} is not hex: it has {}", quote(text), quote({&c, 1})));
    }
  }
  return digits;
}

std::optional<uint64_t> number_in_base(std::string_view digits, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return value;
}

// Insertions, deletions, replacements and swaps of neighbours.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      const size_t replace = cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, replace});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  const size_t first = text.find_first_not_of(spaces);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(spaces) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = lower(c);
  return result;
}

std::string upper_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> items;
  while (true) {
    const size_t end = text.find(separator);
    items.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return items;
    text.remove_prefix(end + 1);
  }
}

std::string printable(std::string_view text, size_t shown) {
  std::string result;
  for (const char c : text.substr(0, shown)) {
    const auto byte = static_cast<uint8_t>(c);
    result += byte >= 0x20 && byte < 0x7f ? std::string(1, c) : fmt::format("\\x{:02x}", byte);
  }
  return text.size() > shown ? result + "..." : result;
}

std::string quote(std::string_view text) { return fmt::format("'{}'", printable(text, 72)); }

std::string_view without_bom(std::string_view text) {
  // With no mark, wide text still shows as a zero byte beside the first character.
  const bool padded = text.size() >= 2 && (text[0] == '\0') != (text[1] == '\0');
  if (padded || text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
      text.starts_with(std::string_view("\0\0\xfe\xff", 4))) {
    throw std::invalid_argument("the text looks like UTF-16 or UTF-32; save it as UTF-8");
  }
  return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

std::optional<uint64_t> from_decimal(std::string_view text) { return number_in_base(text, 10); }

std::optional<uint64_t> from_decimal_or_hex(std::string_view text) {
  const std::string_view digits = without_0x(text);
  return number_in_base(digits, digits == text ? 10 : 16);
}

std::string to_hex(std::span<const uint8_t> bytes) {
  std::string text(2 * bytes.size(), '0');
  for (size_t i = 0; i < bytes.size(); ++i) {
    text[2 * i] = hex_digits[bytes[i] >> 4];
    text[2 * i + 1] = hex_digits[bytes[i] & 15];
  }
  return text;
}

std::string_view without_0x(std::string_view text) {
  return text.starts_with("0x") || text.starts_with("0X") ? text.substr(2) : text;
}

void from_hex(std::string_view text, std::span<uint8_t> out) {
  const std::string_view digits = checked_digits(text);
  if (digits.size() != 2 * out.size()) {
    throw std::invalid_argument(
        fmt::format("{} has {} hex digits, not {}", quote(text), digits.size(), 2 * out.size()));
  }
  for (size_t i = 0; i < out.size(); ++i) {
    out[i] = static_cast<uint8_t>(hex_value(digits[2 * i]) << 4 | hex_value(digits[2 * i + 1]));
  }
}

std::vector<uint8_t> from_hex(std::string_view text) {
  const size_t digits = checked_digits(text).size();
  if (digits % 2 != 0) {
    throw std::invalid_argument(fmt::format("{} has an odd number of hex digits", quote(text)));
  }
  std::vector<uint8_t> bytes(digits / 2);
  from_hex(text, bytes);
  return bytes;
}

std::string did_you_mean(std::string_view word, std::span<const std::string_view> choices) {
  const std::string lowered = lower_case(word);
  size_t too_far = word.size() <= 3 ? 2 : 3;
  std::string_view nearest;
  for (const std::string_view choice : choices) {
    if (word.size() >= choice.size() + too_far) continue;
    const size_t distance = edit_distance(lowered, choice);
    if (distance < too_far) {
      too_far = distance;
      nearest = choice;
    }
  }
  return nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest);
}

}  // namespace hashjit::spec
