// SHA-2's constants and rounds, for a word or a vector of words. All of it has internal linkage, since each
// file that includes it is built for other instructions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#define ALWAYS_INLINE [[gnu::always_inline]] inline
#define UNROLLED _Pragma("GCC unroll 128")
#define EACH_COPY(s) UNROLLED for (int s = 0; s < copies; ++s)  // NOLINT(bugprone-macro-parentheses)

namespace hashjit::bench {
namespace {

#ifdef __x86_64__
using Quad = __float128;
#else
using Quad = long double;
#endif

// The first 64 bits of the fraction of a square or cube root.
constexpr uint64_t root_fraction(unsigned number, int degree) {
  Quad root = 4;
  for (int step = 0; step < 16; ++step)
    root = ((degree - 1) * root + number / (degree == 2 ? root : root * root)) / degree;
  return static_cast<uint64_t>((root - static_cast<unsigned>(root)) * (1ULL << 32) * (1ULL << 32));
}

template <class Word>
struct Sha2 {
  static constexpr bool wide = sizeof(Word) == 8;
  static constexpr int rounds = wide ? 80 : 64;
  alignas(64) Word k[rounds] = {};
  Word iv[8] = {};

  constexpr Sha2() {
    for (unsigned number = 2, found = 0; found < rounds; ++number) {
      unsigned divisor = 2;
      while (number % divisor != 0) ++divisor;
      if (divisor != number) continue;
      if (found < 8) iv[found] = static_cast<Word>(root_fraction(number, 2) >> (wide ? 0 : 32));
      k[found++] = static_cast<Word>(root_fraction(number, 3) >> (wide ? 0 : 32));
    }
  }
};
template <class Word>
constexpr Sha2<Word> sha2;

template <class Word, class V = Word>
struct Rounds {
  static constexpr bool wide = Sha2<Word>::wide;

  ALWAYS_INLINE static constexpr V rotate(V x, unsigned narrow_by, unsigned wide_by) {
    const unsigned by = wide ? wide_by : narrow_by;
    return x >> by | x << (8 * sizeof(Word) - by);
  }

  // Turns w[t % 16] from word t - 16 into word t.
  ALWAYS_INLINE static constexpr void expand(V (&w)[16], int t) {
    const V x = w[(t + 1) % 16], y = w[(t + 14) % 16];
    w[t % 16] += (rotate(x, 7, 1) ^ rotate(x, 18, 8) ^ x >> (wide ? 7 : 3)) + w[(t + 9) % 16] +
                 (rotate(y, 17, 19) ^ rotate(y, 19, 61) ^ y >> (wide ? 6 : 10));
  }

  // The variables stay where they are, and their names move. `b_xor_c` is the round before's a ^ b.
  ALWAYS_INLINE static void round(V (&v)[8], int t, V word_and_constant, V& b_xor_c) {
    const auto at = [&](int name) -> V& { return v[(name - t) & 7]; };
    const V a = at(0), b = at(1), e = at(4), f = at(5), g = at(6);
    const V sum = at(7) + word_and_constant + (g ^ (e & (f ^ g))) +
                  (rotate(e, 6, 14) ^ rotate(e, 11, 18) ^ rotate(e, 25, 41));
    at(3) += sum;
    at(7) = sum + (b ^ ((a ^ b) & b_xor_c)) + (rotate(a, 2, 28) ^ rotate(a, 13, 34) ^ rotate(a, 22, 39));
    b_xor_c = a ^ b;
  }

  ALWAYS_INLINE static void compress(V (&state)[8], V (&w)[16]) {
    V v[8], b_xor_c = state[1] ^ state[2];
    UNROLLED for (int i = 0; i < 8; ++i) v[i] = state[i];
    UNROLLED for (int t = 0; t < Sha2<Word>::rounds; ++t) {
      if (t >= 16) expand(w, t);
      round(v, t, w[t % 16] + sha2<Word>.k[t], b_xor_c);
    }
    UNROLLED for (int i = 0; i < 8; ++i) state[i] += v[i];
  }

  ALWAYS_INLINE static void start(V (&state)[8]) {
    UNROLLED for (int i = 0; i < 8; ++i) state[i] = V{} + sha2<Word>.iv[i];
  }

  // Fills a block from word `first` on with the padding of a message of `bits`.
  ALWAYS_INLINE static constexpr void pad(V (&w)[16], int first, Word bits) {
    UNROLLED for (int i = first; i < 15; ++i) w[i] = V{} + (Word{i == first} << (8 * sizeof(Word) - 1));
    w[15] = V{} + bits;
  }

  ALWAYS_INLINE static void hash_again(V (&value)[8]) {
    V w[16];
    UNROLLED for (int i = 0; i < 8; ++i) w[i] = value[i];
    pad(w, 8, 64 * sizeof(Word));
    start(value);
    compress(value, w);
  }
};

// SHA-256's K for a block of `data_words` that ends a message of `bits`, plus each W that no data reaches.
struct PaddedConstants {
  alignas(64) uint32_t sums[64] = {};
  constexpr PaddedConstants(int data_words, uint32_t bits) {
    uint32_t w[16] = {};
    if (data_words < 16) Rounds<uint32_t>::pad(w, data_words, bits);
    for (int t = 0; t < 64; ++t) {
      if (t >= 16) Rounds<uint32_t>::expand(w, t);
      sums[t] = sha2<uint32_t>.k[t] + (t < 16 || data_words == 0 ? w[t % 16] : 0);
    }
  }
};

template <class Word>
ALWAYS_INLINE Word swapped(Word word) {
  if constexpr (sizeof(Word) == 8) return __builtin_bswap64(word);
  return __builtin_bswap32(static_cast<uint32_t>(word));
}

template <class Word, size_t count>
ALWAYS_INLINE void read_words(Word (&words)[count], const uint8_t* bytes) {
  UNROLLED for (size_t i = 0; i < count; ++i) {
    Word word;
    std::memcpy(&word, bytes + i * sizeof word, sizeof word);
    words[i] = swapped(word);
  }
}

template <class Word, size_t count>
ALWAYS_INLINE void write_words(const Word (&words)[count], uint8_t* bytes) {
  UNROLLED for (size_t i = 0; i < count; ++i) {
    const Word word = swapped(words[i]);
    std::memcpy(bytes + i * sizeof word, &word, sizeof word);
  }
}

template <class Word>
void unrolled_blocks(uint8_t* bytes, const uint8_t* data, size_t /*stride*/, size_t count) {
  Word state[8], w[16];
  read_words(state, bytes);
  for (; count != 0; --count, data += sizeof w) {
    read_words(w, data);
    Rounds<Word>::compress(state, w);
  }
  write_words(state, bytes);
}

}  // namespace
}  // namespace hashjit::bench
