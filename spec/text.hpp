// What every reader of people's text needs. Nothing here depends on the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hashjit::spec {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);

// The trimmed items between separators, empty ones too.
std::vector<std::string_view> split(std::string_view text, char separator);

// Text for a message: cut short, with unprintable bytes escaped, and in the second form within quotes.
std::string printable(std::string_view text, size_t shown);
std::string quote(std::string_view text);

// Drops a UTF-8 byte order mark from the start of a file. Throws std::invalid_argument on UTF-16 or UTF-32.
std::string_view without_bom(std::string_view text);

// Digits alone, below 2^64.
std::optional<uint64_t> from_decimal(std::string_view text);
// Decimal digits, or hex digits after 0x, below 2^64.
std::optional<uint64_t> from_decimal_or_hex(std::string_view text);

// Hex is for public values: both directions branch on, or index by, the data.
std::string to_hex(std::span<const uint8_t> bytes);
std::string_view without_0x(std::string_view text);

// Reads either case, with or without 0x. Throws std::invalid_argument that names the cause. The second
// form wants exactly `out.size()` bytes and doesn't allocate.
std::vector<uint8_t> from_hex(std::string_view text);
void from_hex(std::string_view text, std::span<uint8_t> out);

// The end of a message about an unknown word: "; did you mean 'rounds'?", or nothing if no choice is near.
std::string did_you_mean(std::string_view word, std::span<const std::string_view> choices);

}  // namespace hashjit::spec
