#include "tests/spec/oracle.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <initializer_list>
#include <tuple>
#include <utility>

namespace hashjit::spec::oracle {
namespace {

template <typename Word>
Word choose(Word x, Word y, Word z) {
  return z ^ (x & (y ^ z));
}

template <typename Word>
Word majority(Word x, Word y, Word z) {
  return (x & y) | (z & (x | y));
}

// All ones where the old state enters the new one.
template <typename Word>
Word feed_forward_mask(const Spec& spec) {
  return spec.feed_forward ? ~Word{0} : 0;
}

template <typename Word>
void end_block(const Spec& spec, Word* state, std::initializer_list<Word> variables) {
  const Word kept = feed_forward_mask<Word>(spec);
  for (const Word variable : variables) {
    *state = (*state & kept) + variable;
    ++state;
  }
}

// Each family compresses the block in `w` onto `state`, and calls `seen` after each round with the message
// words that it took and the working variables. Word t of a schedule replaces word t - 16, and the
// schedule also runs through the rounds that are skipped.
template <typename Word>
void sha2(const Spec& spec, Word* state, Word* w, auto seen) {
  const auto rotate = [](Word x, unsigned amount) { return std::rotr(x, static_cast<int>(amount)); };
  const auto big = [&](Word x, Sigma s) { return rotate(x, s[0]) ^ rotate(x, s[1]) ^ rotate(x, s[2]); };
  const auto small = [&](Word x, Sigma s) { return rotate(x, s[0]) ^ rotate(x, s[1]) ^ (x >> s[2]); };
  Word a = state[0], b = state[1], c = state[2], d = state[3];
  Word e = state[4], f = state[5], g = state[6], h = state[7];
  for (unsigned t = 0; t < spec.end_round(); ++t) {
    if (t >= 16) {
      w[t % 16] += small(w[(t - 2) % 16], spec.small_sigma1) + w[(t - 7) % 16] +
                   small(w[(t - 15) % 16], spec.small_sigma0);
    }
    if (t < spec.first_round) continue;
    const auto k = static_cast<Word>(spec.constants[t]);
    const Word t1 = h + big(e, spec.big_sigma1) + choose(e, f, g) + k + w[t % 16];
    const Word t2 = big(a, spec.big_sigma0) + majority(a, b, c);
    h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    seen({w[t % 16]}, {a, b, c, d, e, f, g, h});
  }
  end_block(spec, state, {a, b, c, d, e, f, g, h});
}

void sha1(const Spec& spec, uint32_t* state, uint32_t* w, auto seen) {
  uint32_t a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];
  for (unsigned t = 0; t < spec.end_round(); ++t) {
    if (t >= 16) w[t % 16] = std::rotl(w[(t - 3) % 16] ^ w[(t - 8) % 16] ^ w[(t - 14) % 16] ^ w[t % 16], 1);
    if (t < spec.first_round) continue;
    const unsigned stage = t / 20 % 4;
    uint32_t f = b ^ c ^ d;
    if (stage == 0) f = choose(b, c, d);
    if (stage == 2) f = majority(b, c, d);
    const uint32_t sum = std::rotl(a, 5) + f + e + static_cast<uint32_t>(spec.constants[stage]) + w[t % 16];
    e = d, d = c, c = std::rotl(b, 30), b = a, a = sum;
    seen({w[t % 16]}, {a, b, c, d, e});
  }
  end_block(spec, state, {a, b, c, d, e});
}

void md5(const Spec& spec, uint32_t* state, const uint32_t* w, auto seen) {
  static constexpr std::array<int, 16> rotations = {7, 12, 17, 22, 5, 9,  14, 20,
                                                    4, 11, 16, 23, 6, 10, 15, 21};
  uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
  for (unsigned t = spec.first_round; t < spec.end_round(); ++t) {
    const unsigned stage = t / 16 % 4;
    uint32_t f = 0, word = 0;
    switch (stage) {
      case 0: f = choose(b, c, d), word = w[t % 16]; break;
      case 1: f = choose(d, b, c), word = w[(5 * t + 1) % 16]; break;
      case 2: f = b ^ c ^ d, word = w[(3 * t + 5) % 16]; break;
      default: f = c ^ (b | ~d), word = w[7 * t % 16]; break;
    }
    const uint32_t sum = a + static_cast<uint32_t>(spec.constants[t]) + word + f;
    a = d, d = c, c = b, b += std::rotl(sum, rotations[4 * stage + t % 4]);
    seen({word}, {a, b, c, d});
  }
  end_block(spec, state, {a, b, c, d});
}

// By stage and message word, for both lines.
constexpr std::array<std::array<uint8_t, 16>, 5> ripemd_rotations = {{
    {11, 14, 15, 12, 5, 8, 7, 9, 11, 13, 14, 15, 6, 7, 9, 8},
    {12, 13, 11, 15, 6, 9, 9, 7, 12, 15, 11, 13, 7, 8, 7, 7},
    {13, 15, 14, 11, 7, 7, 6, 8, 13, 14, 13, 12, 5, 5, 6, 9},
    {14, 11, 12, 14, 8, 6, 5, 5, 15, 12, 15, 14, 9, 9, 8, 6},
    {15, 12, 13, 13, 9, 5, 8, 6, 14, 11, 12, 11, 8, 6, 5, 5},
}};

// The message words of the left and the right line in each round. Each stage permutes the one before.
constexpr auto ripemd_words = [] {
  constexpr std::array<uint8_t, 16> rho = {7, 4, 13, 1, 10, 6, 15, 3, 12, 0, 9, 5, 2, 14, 11, 8};
  std::array<std::pair<unsigned, unsigned>, 80> words{};
  for (unsigned t = 0; t < 16; ++t) words[t] = {t, (9 * t + 5) % 16};
  for (unsigned t = 16; t < 80; ++t) words[t] = {rho[words[t - 16].first], rho[words[t - 16].second]};
  return words;
}();

template <size_t N>
[[gnu::always_inline]] inline std::array<uint32_t, N> ripemd_step(const std::array<uint32_t, N>& v,
                                                                  size_t function, uint32_t addend,
                                                                  int rotation) {
  uint32_t f = 0;
  switch (function) {
    case 0: f = v[1] ^ v[2] ^ v[3]; break;
    case 1: f = choose(v[1], v[2], v[3]); break;
    case 2: f = (v[1] | ~v[2]) ^ v[3]; break;
    case 3: f = choose(v[3], v[1], v[2]); break;
    default: f = v[1] ^ (v[2] | ~v[3]); break;
  }
  const uint32_t x = std::rotl(v[0] + addend + f, rotation);
  if constexpr (N == 4) {
    return {v[3], x, v[1], v[2]};
  } else {
    return {v[4], x + v[4], v[1], std::rotl(v[2], 10), v[3]};
  }
}

// A line has N words and N stages. The wide forms keep both lines, and trade one word after each stage.
template <size_t N>
void ripemd(const Spec& spec, uint32_t* state, const uint32_t* w, auto seen) {
  constexpr std::array<size_t, 5> traded_of_five = {1, 3, 0, 2, 4};
  const bool wide = spec.iv.size() > N;
  std::array<uint32_t, N> left{}, right{};
  std::copy_n(state, N, left.begin());
  std::copy_n(state + (wide ? N : 0), N, right.begin());
  for (unsigned t = spec.first_round; t < spec.end_round(); ++t) {
    const size_t stage = t / 16;
    const unsigned l = ripemd_words[t].first, r = ripemd_words[t].second;
    const auto& rotations = ripemd_rotations[stage];
    left = ripemd_step(left, stage, w[l] + static_cast<uint32_t>(spec.constants[stage]), rotations[l]);
    right = ripemd_step(right, N - 1 - stage, w[r] + static_cast<uint32_t>(spec.constants[N + stage]),
                        rotations[r]);
    if (wide && t % 16 == 15) {
      const size_t traded = N == 4 ? stage : traded_of_five[stage];
      std::swap(left[traded], right[traded]);
    }
    const auto report = [&](auto... variables) { seen({w[l], w[r]}, {variables...}); };
    std::apply(report, std::tuple_cat(left, right));
  }
  for (size_t i = 0; i < spec.iv.size(); ++i) state[i] &= feed_forward_mask<uint32_t>(spec);
  if (wide) {
    for (size_t i = 0; i < N; ++i) state[i] += left[i], state[N + i] += right[i];
  } else {
    std::rotate(state, state + 1, state + N);
    for (size_t i = 0; i < N; ++i) state[i] += left[(i + 2) % N] + right[(i + 3) % N];
  }
}

template <typename Word>
void compress_words(const Spec& spec, uint8_t* state, const uint8_t* blocks, size_t count, auto seen) {
  std::array<Word, 10> words{};
  std::array<Word, 16> w{};
  load_words(spec.big_endian(), state, words.data(), spec.iv.size());
  for (size_t i = 0; i < count; ++i) {
    load_words(spec.big_endian(), blocks + i * sizeof w, w.data(), w.size());
    if constexpr (sizeof(Word) == 8) {
      sha2(spec, words.data(), w.data(), seen);
    } else {
      switch (spec.family) {
        case Family::sha2: sha2(spec, words.data(), w.data(), seen); break;
        case Family::sha1: sha1(spec, words.data(), w.data(), seen); break;
        case Family::md5: md5(spec, words.data(), w.data(), seen); break;
        case Family::ripemd128:
        case Family::ripemd256: ripemd<4>(spec, words.data(), w.data(), seen); break;
        case Family::ripemd160:
        case Family::ripemd320: ripemd<5>(spec, words.data(), w.data(), seen); break;
        case Family::program: break;
      }
    }
  }
  for (size_t i = 0; i < spec.iv.size(); ++i)
    store_word(spec.big_endian(), words[i], state + i * sizeof(Word));
}

void compress_any(const Spec& spec, uint8_t* state, const uint8_t* blocks, size_t count, auto seen) {
  if (spec.word_bits == 64) {
    compress_words<uint64_t>(spec, state, blocks, count, seen);
  } else {
    compress_words<uint32_t>(spec, state, blocks, count, seen);
  }
}

using Seen = std::initializer_list<uint64_t>;

}  // namespace

std::vector<Round> compress(const Spec& spec, uint8_t* state, const uint8_t* blocks, size_t count) {
  std::vector<Round> rounds;
  compress_any(spec, state, blocks, count,
               [&](Seen schedule, Seen variables) { rounds.push_back({schedule, variables}); });
  return rounds;
}

}  // namespace hashjit::spec::oracle
