// Integers as decimal text, eight digits at a time, so that their count decides almost no branch.
#pragma once

#include <bit>
#include <cstring>
#include <hashjit/values.hpp>

namespace hashjit::python {

// Each byte has one digit's value, and the lowest byte has the first. A quotient, less 100 times the one
// before it, is a pair of digits; the 16-bit fields overflow only on the way. 103 / 1024 divides by 10.
inline uint64_t eight_digits(uint32_t number) {
  static_assert(std::endian::native == std::endian::little);
  const uint64_t quotients =
      (number / 1'000'000) + (uint64_t{number / 10'000} << 16) + (uint64_t{number / 100} << 32);
  const uint64_t pairs = quotients + (uint64_t{number} << 48) - (quotients * (100 << 16));
  const uint64_t tens = (pairs * 103 >> 10) & 0x000f000f000f000f;
  return tens + ((pairs - (tens * 10)) << 8);
}

// Whole groups of digits, and a byte for the sign.
template <class Integer>
inline constexpr size_t decimal_room = sizeof(Integer) <= 4   ? 17
                                       : sizeof(Integer) == 8 ? 25
                                                              : 41;

// The text ends at `end`, and all of `decimal_room` before that may be written.
template <class Integer>
View write_decimal(Integer number, uint8_t* const end) {
  using Magnitude = std::conditional_t<sizeof number <= 8, uint64_t, __uint128_t>;
  constexpr uint32_t group = 100'000'000;
  const bool is_negative = number < Integer{0};
  Magnitude rest = number;  // NOLINT(bugprone-signed-char-misuse,cert-str34-c): an int8_t is a number here
  if (is_negative) [[unlikely]]
    rest = -rest;
  uint8_t* start = end;
  const auto write = [&](uint64_t digits) {
    const uint64_t text = digits | 0x3030303030303030;
    start -= sizeof text;
    std::memcpy(start, &text, sizeof text);
  };
  for (; rest >= group; rest /= group) write(eight_digits(rest % group));
  const uint64_t digits = eight_digits(rest);
  write(digits);
  start += std::countr_zero(digits | uint64_t{1} << 56) / 8;
  if (is_negative) *--start = '-';
  return {start, static_cast<size_t>(end - start)};
}

// Gives `use` a zero of the integer type that has this size, in bytes.
template <class Use>
auto with_integer_type(size_t size, bool is_signed, Use use) {
  if (size == 1) return is_signed ? use(int8_t{}) : use(uint8_t{});
  if (size == 2) return is_signed ? use(int16_t{}) : use(uint16_t{});
  if (size == 4) return is_signed ? use(int32_t{}) : use(uint32_t{});
  if (size == 8) return is_signed ? use(int64_t{}) : use(uint64_t{});
  return is_signed ? use(__int128_t{}) : use(__uint128_t{});
}

}  // namespace hashjit::python
