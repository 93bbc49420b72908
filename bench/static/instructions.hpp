// The SHA instructions of x86-64 and of Arm, behind the same few functions.
#pragma once

#include "bench/static/rounds.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#define HARDWARE_NAME "static SHA-NI"
#define VECTOR_REGISTER "+x"
#else
#include <arm_neon.h>
#define HARDWARE_NAME "static Arm SHA-2"
#define VECTOR_REGISTER "+w"
#endif

namespace hashjit::bench {
namespace {

using V = uint32_t __attribute__((vector_size(16)));

// Eight words: in their own order, or as a state in the order that the instructions want.
struct Pair {
  V first, second;
};

#ifdef __x86_64__

ALWAYS_INLINE __m128i raw(V x) { return reinterpret_cast<__m128i>(x); }
ALWAYS_INLINE V words(__m128i x) { return reinterpret_cast<V>(x); }

// Two words of `x`, then two of `y`.
template <int a, int b, int c, int d>
ALWAYS_INLINE V pick(V x, V y) {
  const __m128 picked =
      _mm_shuffle_ps(reinterpret_cast<__m128>(x), reinterpret_cast<__m128>(y), _MM_SHUFFLE(d, c, b, a));
  return reinterpret_cast<V>(picked);
}

ALWAYS_INLINE V swap_bytes(V x) {
  return words(_mm_shuffle_epi8(raw(x), _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12)));
}
ALWAYS_INLINE Pair to_state(Pair x) {
  return {pick<1, 0, 1, 0>(x.second, x.first), pick<3, 2, 3, 2>(x.second, x.first)};
}
ALWAYS_INLINE Pair to_words(Pair x) {
  return {pick<3, 2, 3, 2>(x.first, x.second), pick<1, 0, 1, 0>(x.first, x.second)};
}
ALWAYS_INLINE void two_rounds(Pair& state, V sums) {
  state = {words(_mm_sha256rnds2_epu32(raw(state.second), raw(state.first), raw(sums))), state.first};
}
ALWAYS_INLINE void four_rounds(Pair& state, V sums) {
  two_rounds(state, sums);
  two_rounds(state, words(_mm_shuffle_epi32(raw(sums), 0x0e)));
}
ALWAYS_INLINE V next_words(V w0, V w4, V w8, V w12) {
  const V w9 = words(_mm_alignr_epi8(raw(w12), raw(w8), 4));
  return words(_mm_sha256msg2_epu32(raw(words(_mm_sha256msg1_epu32(raw(w0), raw(w4))) + w9), raw(w12)));
}
ALWAYS_INLINE V bare_sha1_rounds(V state, V sums) {
  return words(_mm_sha1rnds4_epu32(raw(state), raw(sums), 0));
}
ALWAYS_INLINE void bare_sha256_rounds(Pair& state, V sums) {
  two_rounds(state, sums);
  two_rounds(state, sums);
}

#else

ALWAYS_INLINE V swap_bytes(V x) { return vreinterpretq_u32_u8(vrev32q_u8(vreinterpretq_u8_u32(x))); }
ALWAYS_INLINE Pair to_state(Pair x) { return x; }
ALWAYS_INLINE Pair to_words(Pair x) { return x; }
ALWAYS_INLINE void four_rounds(Pair& state, V sums) {
  state = {vsha256hq_u32(state.first, state.second, sums), vsha256h2q_u32(state.second, state.first, sums)};
}
ALWAYS_INLINE V next_words(V w0, V w4, V w8, V w12) {
  return vsha256su1q_u32(vsha256su0q_u32(w0, w4), w8, w12);
}
ALWAYS_INLINE V bare_sha1_rounds(V state, V sums) { return vsha1pq_u32(state, 0, sums); }
ALWAYS_INLINE void bare_sha256_rounds(Pair& state, V sums) { four_rounds(state, sums); }

#endif

}  // namespace
}  // namespace hashjit::bench
