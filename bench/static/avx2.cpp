// SHA-256 in the eight lanes of AVX2, and the unrolled C again with the BMI of such a CPU.
#include <immintrin.h>

#include "bench/static/kernels.hpp"
#include "bench/static/rounds.hpp"

namespace hashjit::bench {
namespace {

using V = uint32_t __attribute__((vector_size(32)));
using Lanes = Rounds<uint32_t, V>;

ALWAYS_INLINE __m256i swap_bytes(__m256i x) {
  const __m128i order = _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
  return _mm256_shuffle_epi8(x, _mm256_broadcastsi128_si256(order));
}

// Within each half of the registers.
ALWAYS_INLINE void transpose(__m256i (&x)[4]) {
  const __m256i low01 = _mm256_unpacklo_epi32(x[0], x[1]), high01 = _mm256_unpackhi_epi32(x[0], x[1]);
  const __m256i low23 = _mm256_unpacklo_epi32(x[2], x[3]), high23 = _mm256_unpackhi_epi32(x[2], x[3]);
  x[0] = _mm256_unpacklo_epi64(low01, low23);
  x[1] = _mm256_unpackhi_epi64(low01, low23);
  x[2] = _mm256_unpacklo_epi64(high01, high23);
  x[3] = _mm256_unpackhi_epi64(high01, high23);
}

// Lanes i and i + 4 are loaded into the two halves, which spares the slow shuffles between halves.
template <size_t count>
ALWAYS_INLINE void gather(V (&words)[count], const uint8_t* bytes, size_t stride) {
  UNROLLED for (size_t first = 0; first < count; first += 4) {
    const auto at = [&](size_t lane) {
      return reinterpret_cast<const __m128i*>(bytes + lane * stride + 4 * first);
    };
    __m256i x[4];
    UNROLLED for (size_t i = 0; i < 4; ++i) x[i] = swap_bytes(_mm256_loadu2_m128i(at(i + 4), at(i)));
    transpose(x);
    UNROLLED for (size_t i = 0; i < 4; ++i) words[first + i] = reinterpret_cast<V>(x[i]);
  }
}

ALWAYS_INLINE void scatter(const V (&state)[8], uint8_t* bytes) {
  UNROLLED for (size_t first = 0; first < 8; first += 4) {
    const auto at = [&](size_t lane) { return reinterpret_cast<__m128i*>(bytes + lane * 32 + 4 * first); };
    __m256i x[4];
    UNROLLED for (size_t i = 0; i < 4; ++i) x[i] = reinterpret_cast<__m256i>(state[first + i]);
    transpose(x);
    UNROLLED for (size_t i = 0; i < 4; ++i) _mm256_storeu2_m128i(at(i + 4), at(i), swap_bytes(x[i]));
  }
}

void blocks(uint8_t* states, const uint8_t* data, size_t stride, size_t count) {
  V state[8], w[16];
  gather(state, states, 32);
  for (; count != 0; --count, data += 64) {
    gather(w, data, stride);
    Lanes::compress(state, w);
  }
  scatter(state, states);
}

void chain(uint8_t* values, uint64_t iterations) {
  V value[8];
  gather(value, values, 32);
  for (; iterations != 0; --iterations) Lanes::hash_again(value);
  scatter(value, values);
}

void nodes(const uint8_t* data, size_t count, uint8_t* out) {
  for (size_t done = 0; done < count; done += 8) {
    V state[8], w[16];
    Lanes::start(state);
    gather(w, data + 64 * done, 64);
    Lanes::compress(state, w);
    Lanes::pad(w, 0, 512);
    Lanes::compress(state, w);
    scatter(state, out + 32 * done);
  }
}

}  // namespace

const StaticKernels avx2_sha256 = {"static AVX2 x8", 8, 4, blocks, chain, nodes};
const StaticKernels unrolled_sha256_bmi = {"unrolled C, BMI", 1, 4, unrolled_blocks<uint32_t>};
const StaticKernels unrolled_sha512_bmi = {"unrolled C, BMI", 1, 8, unrolled_blocks<uint64_t>};

}  // namespace hashjit::bench
