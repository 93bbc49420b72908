#include "spec/mode.hpp"

#include <algorithm>

#include "spec/words.hpp"

namespace hashjit::spec {

void Mode::pad(uint8_t* tail, size_t size, uint64_t total) const {
  uint8_t* const end = tail + padded_blocks(size) * block_size_;
  std::fill(tail + size, end, 0);
  if (closes()) return;
  tail[size] = first_pad_;
  end[-1] ^= last_pad_;
  // The length in bits has up to 67 of them. A field that is too short for it keeps the low ones.
  uint8_t* const field = end - length_size_;
  for (size_t i = 0; i < std::min<size_t>(length_size_, sizeof total + 1); ++i)
    field[big_endian_ ? length_size_ - 1 - i : i] =
        static_cast<uint8_t>(i == 0 ? total << 3 : total >> (8 * i - 3));
}

void Mode::close(uint8_t* mode_words, uint64_t total) const {
  auto write = [mode_words, narrow = word_size_ == 4, big = big_endian_](auto... words) mutable {
    if (narrow) {
      ((store_word(big, static_cast<uint32_t>(words), mode_words), mode_words += 4), ...);
    } else {
      ((store_word(big, static_cast<uint64_t>(words), mode_words), mode_words += 8), ...);
    }
  };
  constexpr uint64_t ones = ~uint64_t{0};
  if (kind_ == Kind::haifa) {
    // The block function counts a whole block, so the count starts one block short, and may wrap below zero.
    const uint64_t before = total - block_size_;
    write(before, word_size_ == 4 ? before >> 32 : total < block_size_ ? ones : 0, ones);
  } else if (kind_ == Kind::blake3_tree) {
    const auto [blocks, rest] = split(total);
    write(0, 0, rest, (blocks == 0 ? tree::chunk_start : 0) | tree::chunk_end | tree::root | flags_);
  }
}

}  // namespace hashjit::spec
