// Words in memory, in a hash's byte order.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace hashjit::spec {

static_assert(std::endian::native == std::endian::little);

inline uint32_t byte_swap(uint32_t word) { return __builtin_bswap32(word); }
inline uint64_t byte_swap(uint64_t word) { return __builtin_bswap64(word); }

template <typename Word>
void load_words(bool big_endian, const uint8_t* bytes, Word* words, size_t count) {
  std::memcpy(words, bytes, count * sizeof(Word));
  if (big_endian) std::transform(words, words + count, words, [](Word w) { return byte_swap(w); });
}

template <typename Word>
Word load_word(bool big_endian, const uint8_t* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return big_endian ? byte_swap(word) : word;
}

template <typename Word>
void store_word(bool big_endian, Word word, uint8_t* bytes) {
  if (big_endian) word = byte_swap(word);
  std::memcpy(bytes, &word, sizeof word);
}

// Zeroes a secret, in a way that the optimiser can't remove.
inline void wipe(void* bytes, size_t size) {
  std::memset(bytes, 0, size);
  asm volatile("" : : "r"(bytes) : "memory");
}

}  // namespace hashjit::spec
