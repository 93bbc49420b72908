// Builds the last blocks of a message.
//
// A kernel loads them 16 bytes at a time just after they are written. A load that spans several stores must
// wait until those reach the cache, so each 16 bytes are put together in registers and stored whole.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "spec/spec.hpp"

namespace hashjit::engine {

inline constexpr size_t max_tail_size = 2 * spec::max_block_size;

class Padding {
 public:
  explicit Padding(const spec::Spec& spec)
      : block_shift_(std::countr_zero(spec.block_size())),
        least_(1 + 2 * spec.word_size()),
        big_endian_(spec.big_endian()) {}

  // The blocks of a message that are hashed where they lie. A short one has none, to save a kernel call.
  [[nodiscard]] size_t body_blocks(size_t size) const {
    return tail_blocks(size) <= 2 ? 0 : size >> block_shift_;
  }
  [[nodiscard]] size_t tail_blocks(size_t rest_size) const {
    return ((rest_size + least_ - 1) >> block_shift_) + 1;
  }

  // Writes what is left of a message of `total` bytes, and its padding: one or two blocks, which it counts.
  // It reads no byte outside `rest`.
  [[gnu::always_inline]] size_t write(const uint8_t* rest, size_t size, uint64_t total, uint8_t* tail) const {
    const size_t blocks = tail_blocks(size), last = (blocks << block_shift_) - 16, whole = size & ~size_t{15};
    const uint64_t length = big_endian_ ? __builtin_bswap64(total << 3) : total << 3;
    for (size_t at = size & ~size_t{63}; at < last; at += 64) zero_64(tail + at);
    store(tail + last, 0, length);
    for (size_t at = 0; at < whole; at += 16) copy(tail + at, rest + at);

    // The bytes left, then 0x80.
    const uint8_t* const odd = rest + whole;
    const size_t count = size - whole;
    if (count >= 8) {
      store(tail + whole, load<uint64_t>(odd), marked(load<uint64_t>(odd + count - 8), count - 8));
    } else {
      const uint64_t low =
          size >= 8 ? marked(load<uint64_t>(odd + count - 8), count) : few_marked(odd, count);
      store(tail + whole, low, whole == last ? length : 0);
    }
    return blocks;
  }

 private:
  using Chunk [[gnu::vector_size(16)]] = uint64_t;

  static uint64_t little(uint64_t word) {
    return std::endian::native == std::endian::little ? word : __builtin_bswap64(word);
  }
  template <class Word>
  static uint64_t load(const uint8_t* bytes) {
    uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof(Word));
    return little(word);
  }
  static void store(uint8_t* to, uint64_t low, uint64_t high) {
    const Chunk chunk = {little(low), little(high)};
    std::memcpy(to, &chunk, sizeof chunk);
  }
  // The empty asm keeps a loop of these two from becoming a call to the C library.
  static void copy(uint8_t* to, const uint8_t* from) {
    std::memcpy(to, from, sizeof(Chunk));
    asm volatile("");
  }
  static void zero_64(uint8_t* to) {
    store(to, 0, 0), store(to + 16, 0, 0), store(to + 32, 0, 0), store(to + 48, 0, 0);
    asm volatile("");
  }
  // The last `count` bytes of a word, 0 to 7, then 0x80.
  static uint64_t marked(uint64_t word, size_t count) {
    return (word >> 8 | uint64_t{0x80} << 56) >> 8 * (7 - count);
  }
  static uint64_t few_marked(const uint8_t* bytes, size_t count) {
    uint64_t word = uint64_t{0x80} << 8 * count;
    if (count >= 4)
      return word | load<uint32_t>(bytes) | load<uint32_t>(bytes + count - 4) << 8 * (count - 4);
    for (size_t i = 0; i < count; ++i) word |= uint64_t{bytes[i]} << 8 * i;
    return word;
  }

  unsigned block_shift_;
  size_t least_;  // bytes of padding
  bool big_endian_;
};

}  // namespace hashjit::engine
