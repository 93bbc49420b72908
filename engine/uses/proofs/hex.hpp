// Reads hex 32 digits at a time. A digit at a time, a checkpoint takes longer to read than to hash.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace hashjit::engine {

inline constexpr size_t hex_chunk_bytes = 16;

// Reads `size` bytes, which are at least a chunk, in either letter case. False if any digit isn't hex. With
// no `out`, it only checks them.
[[gnu::always_inline]] inline bool read_hex_chunks(const char* digits, size_t size, uint8_t* out) {
  using Chunk [[gnu::vector_size(hex_chunk_bytes)]] = uint8_t;
  using SignedChunk [[gnu::vector_size(hex_chunk_bytes)]] = int8_t;
  // SSE2 compares only signed bytes, so the range is moved to the top of those.
  const auto within = [](Chunk chars, uint8_t first, uint8_t last) {
    const auto moved = std::bit_cast<SignedChunk>(chars + static_cast<uint8_t>(INT8_MAX - last));
    return std::bit_cast<Chunk>(moved > static_cast<int8_t>(INT8_MAX - (last - first + 1)));
  };
  Chunk all_hex = ~Chunk{};
  const auto values_at = [&](const char* text) {
    Chunk chars;
    std::memcpy(&chars, text, sizeof chars);
    const Chunk is_letter = within(chars | ('a' - 'A'), 'a', 'f');
    all_hex &= within(chars, '0', '9') | is_letter;
    return (chars & 15) + (is_letter & 9);
  };
  for (size_t done = 0; done < size; done += hex_chunk_bytes) {
    const size_t at = std::min(done, size - hex_chunk_bytes);  // The last chunk may overlap the one before.
    const Chunk a = values_at(digits + 2 * at), b = values_at(digits + 2 * at + hex_chunk_bytes);
    if (out == nullptr) continue;
    const Chunk high =
        __builtin_shufflevector(a, b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    const Chunk low =
        __builtin_shufflevector(a, b, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
    const Chunk bytes = high << 4 | low;
    std::memcpy(out + at, &bytes, sizeof bytes);
  }
  const auto halves = std::bit_cast<std::array<uint64_t, 2>>(all_hex);
  return (halves[0] & halves[1]) == UINT64_MAX;
}

}  // namespace hashjit::engine
