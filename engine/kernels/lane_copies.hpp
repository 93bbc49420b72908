// Copies equally many bytes for each of several lanes. A call of memcpy would take longer than most such
// copies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace hashjit::engine {

// The last move of `width` bytes may overlap the one before.
template <size_t width>
void copy_in_moves(uint8_t* to, size_t pitch, size_t lanes, size_t size, const auto& source_of) {
  for (size_t i = 0; i < lanes; ++i, to += pitch) {
    const uint8_t* const from = source_of(i);
    for (size_t at = 0; at + width < size; at += width) std::memcpy(to + at, from + at, width);
    std::memcpy(to + size - width, from + size - width, width);
  }
}

// Lane i's bytes go from `source_of(i)` to `to + i * pitch`. `size` is at least 1.
void copy_to_lanes(uint8_t* to, size_t pitch, size_t lanes, size_t size, const auto& source_of) {
  if (size >= 64) return copy_in_moves<64>(to, pitch, lanes, size, source_of);
  if (size >= 16) return copy_in_moves<16>(to, pitch, lanes, size, source_of);
  if (size >= 4) return copy_in_moves<4>(to, pitch, lanes, size, source_of);
  copy_in_moves<1>(to, pitch, lanes, size, source_of);
}

}  // namespace hashjit::engine
