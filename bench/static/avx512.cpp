// SHA-256 in the sixteen lanes of AVX-512, in one copy or in two that hide each other's latency.
//
// The rounds that read padding are unrolled, so the compiler knows which words are padding and folds their
// share of the schedule. It can't fold vpternlogd, so constants take the plain formulas of rounds.hpp.
#include <immintrin.h>

#include "bench/static/kernels.hpp"
#include "bench/static/rounds.hpp"

namespace hashjit::bench {
namespace {

using V = uint32_t __attribute__((vector_size(64)));
using Plain = Rounds<uint32_t, V>;
using State = V[8];
using Block = V[16];

constexpr size_t width = 16;
constexpr int parity = 0x96, choice = 0xca, majority = 0xe8;  // truth tables

ALWAYS_INLINE __m512i raw(V x) { return reinterpret_cast<__m512i>(x); }
ALWAYS_INLINE V words(__m512i x) { return reinterpret_cast<V>(x); }

// The first input's register is overwritten.
template <int table>
ALWAYS_INLINE V logic(V x, V y, V z) {
  return words(_mm512_ternarylogic_epi32(raw(x), raw(y), raw(z), table));
}
ALWAYS_INLINE V rotate(V x, unsigned by) { return x >> by | x << (32 - by); }
ALWAYS_INLINE V big_sigma(V x, unsigned a, unsigned b, unsigned c) {
  return logic<parity>(rotate(x, a), rotate(x, b), rotate(x, c));
}
ALWAYS_INLINE V small_sigma(V x, unsigned a, unsigned b, unsigned shift, bool is_constant) {
  if (is_constant) return rotate(x, a) ^ rotate(x, b) ^ x >> shift;
  return logic<parity>(rotate(x, a), rotate(x, b), x >> shift);
}

// Keeps the compiler from reordering a sum, whose latest term must be added last.
ALWAYS_INLINE V settled(V x) {
  asm("" : "+v"(x));
  return x;
}

// Keeps the compiler from unrolling the loop that this counts. GCC 12 does so in spite of a pragma.
ALWAYS_INLINE int hidden(int counter) {
  asm("" : "+r"(counter));
  return counter;
}

// The new e waits for only three instructions after the old one. That is worth a subtraction.
ALWAYS_INLINE void round(State& v, int t, V word_and_constant) {
  const auto at = [&](int name) -> V& { return v[(name - t) & 7]; };
  const V early = settled(at(7) + word_and_constant), chosen = logic<choice>(at(4), at(5), at(6));
  const V sigma = big_sigma(at(4), 6, 11, 25), d = at(3);
  at(3) = settled(settled(settled(early + d) + chosen) + sigma);
  at(7) = settled(settled(logic<majority>(at(2), at(1), at(0)) - d) + at(3)) + big_sigma(at(0), 2, 13, 22);
}

// Compresses blocks of `data_words`, after which comes the padding of a message of `bits`.
template <int data_words, uint32_t bits, int copies>
ALWAYS_INLINE void compress(State (&state)[copies], Block (&w)[copies]) {
  const auto is_constant = [](int t) { return t < 16 ? t >= data_words : data_words == 0; };
  static constexpr PaddedConstants table(data_words, bits);
  // With the table hidden, a constant is broadcast from memory, which takes no vector unit.
  const uint32_t* constants = table.sums;
  asm volatile("" : "+r"(constants));

  State v[copies];
  EACH_COPY(s) {
    if constexpr (data_words < 16) Plain::pad(w[s], data_words, bits);
    UNROLLED for (int i = 0; i < 8; ++i) v[s][i] = state[s][i];
    // From a fixed state, the first round folds to two additions.
    V b_xor_c = v[s][1] ^ v[s][2];
    if (data_words != 0) Plain::round(v[s], 0, w[s][0] + sha2<uint32_t>.k[0], b_xor_c);
  }
  // Runs round `t + skipped`. Rounds that lie a multiple of 16 apart use the same registers.
  const auto step = [&](int t, int skipped) __attribute__((always_inline)) {
    const uint32_t constant = constants[t + skipped];
    EACH_COPY(s) {
      round(v[s], t, is_constant(t) ? V{} + constant : w[s][t % 16] + constant);
      // Each word is ready two rounds early, so that no round waits for it.
      const int next = t + 2;
      if (next < 16 || next >= 64 || is_constant(next)) continue;
      w[s][next % 16] += small_sigma(w[s][(next - 15) % 16], 7, 18, 3, is_constant(next - 15)) +
                         w[s][(next - 7) % 16] +
                         small_sigma(w[s][(next - 2) % 16], 17, 19, 10, is_constant(next - 2));
    }
  };
  // Two copies would outgrow the cache of decoded instructions, so they loop over the rounds that are alike.
  constexpr int loop_end = 62, loop_start = copies == 1 ? loop_end : data_words % 16 == 0 ? 14 : 30;
  UNROLLED for (int t = data_words != 0 ? 1 : 0; t < loop_start; ++t) step(t, 0);
  for (int skipped = 0; loop_start + skipped < loop_end; skipped = hidden(skipped + 16)) {
    UNROLLED for (int t = loop_start; t < loop_start + 16; ++t) step(t, skipped);
  }
  UNROLLED for (int t = loop_end; t < 64; ++t) step(t, 0);
  EACH_COPY(s) UNROLLED for (int i = 0; i < 8; ++i) state[s][i] += v[s][i];
}

ALWAYS_INLINE V swap_bytes(V x) {
  return words(
      _mm512_shuffle_epi8(raw(x), _mm512_set4_epi32(0x0c0d0e0f, 0x08090a0b, 0x04050607, 0x00010203)));
}

// Within each quarter of four registers.
ALWAYS_INLINE void transpose(V* x) {
  const __m512i low01 = _mm512_unpacklo_epi32(raw(x[0]), raw(x[1]));
  const __m512i high01 = _mm512_unpackhi_epi32(raw(x[0]), raw(x[1]));
  const __m512i low23 = _mm512_unpacklo_epi32(raw(x[2]), raw(x[3]));
  const __m512i high23 = _mm512_unpackhi_epi32(raw(x[2]), raw(x[3]));
  x[0] = words(_mm512_unpacklo_epi64(low01, low23));
  x[1] = words(_mm512_unpackhi_epi64(low01, low23));
  x[2] = words(_mm512_unpacklo_epi64(high01, high23));
  x[3] = words(_mm512_unpackhi_epi64(high01, high23));
}

// Reads eight words of each lane. A register starts with two lanes, one in each half, and the transposes
// leave it with four words of four lanes. Neighbouring lanes share a register, so `scatter` can store it
// whole.
ALWAYS_INLINE void gather(V* x, const uint8_t* bytes, size_t stride) {
  const auto load = [&](size_t lane) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes + lane * stride));
  };
  V pairs[8];
  UNROLLED for (size_t i = 0; i < 8; ++i) pairs[i] =
      swap_bytes(words(_mm512_inserti64x4(_mm512_castsi256_si512(load(2 * i)), load(2 * i + 1), 1)));
  transpose(pairs);
  transpose(pairs + 4);
  UNROLLED for (size_t i = 0; i < 4; ++i) {
    x[i] = words(_mm512_shuffle_i32x4(raw(pairs[i]), raw(pairs[i + 4]), _MM_SHUFFLE(2, 0, 2, 0)));
    x[i + 4] = words(_mm512_shuffle_i32x4(raw(pairs[i]), raw(pairs[i + 4]), _MM_SHUFFLE(3, 1, 3, 1)));
  }
}

ALWAYS_INLINE void scatter(const State& x, uint8_t* bytes) {
  const __m512i low = _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11);
  const __m512i high = _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15);
  V pairs[8];
  UNROLLED for (size_t i = 0; i < 4; ++i) {
    pairs[i] = words(_mm512_permutex2var_epi64(raw(x[i]), low, raw(x[i + 4])));
    pairs[i + 4] = words(_mm512_permutex2var_epi64(raw(x[i]), high, raw(x[i + 4])));
  }
  transpose(pairs);
  transpose(pairs + 4);
  UNROLLED for (size_t i = 0; i < 8; ++i) _mm512_storeu_si512(bytes + 64 * i, raw(swap_bytes(pairs[i])));
}

template <int copies>
ALWAYS_INLINE void read_states(State (&state)[copies], const uint8_t* bytes) {
  EACH_COPY(s) gather(state[s], bytes + 32 * width * s, 32);
}
template <int copies>
ALWAYS_INLINE void write_states(const State (&state)[copies], uint8_t* bytes) {
  EACH_COPY(s) scatter(state[s], bytes + 32 * width * s);
}
template <int copies>
ALWAYS_INLINE void read_blocks(Block (&w)[copies], const uint8_t* data, size_t stride) {
  EACH_COPY(s) {
    gather(w[s], data + stride * width * s, stride);
    gather(w[s] + 8, data + stride * width * s + 32, stride);
  }
}

// Hashes each value as the end of a message of `bits`, from the states `start`.
template <uint32_t bits, int copies>
ALWAYS_INLINE void rehash(State (&value)[copies], const State (&start)[copies]) {
  Block w[copies];
  EACH_COPY(s) UNROLLED for (int i = 0; i < 8; ++i) {
    w[s][i] = value[s][i];
    value[s][i] = start[s][i];
  }
  compress<8, bits>(value, w);
}

template <int copies>
void blocks(uint8_t* states, const uint8_t* data, size_t stride, size_t count) {
  State state[copies];
  Block w[copies];
  read_states(state, states);
  for (; count != 0; --count, data += 64) {
    read_blocks(w, data, stride);
    compress<16, 0>(state, w);
  }
  write_states(state, states);
}

template <int copies>
void chain(uint8_t* values, uint64_t iterations) {
  State value[copies], iv[copies];
  EACH_COPY(s) Plain::start(iv[s]);
  read_states(value, values);
  for (; iterations != 0; --iterations) rehash<256>(value, iv);
  write_states(value, values);
}

template <int copies>
void nodes(const uint8_t* data, size_t count, uint8_t* out) {
  for (size_t done = 0; done < count; done += width * copies) {
    State state[copies];
    Block w[copies];
    EACH_COPY(s) Plain::start(state[s]);
    read_blocks(w, data + 64 * done, 64);
    compress<16, 0>(state, w);
    compress<0, 512>(state, w);
    write_states(state, out + 32 * done);
  }
}

// Both hashes of an iteration share their code, so that the loop fits the cache of decoded instructions.
template <int copies>
void pbkdf2(const uint8_t* inner, const uint8_t* outer, uint8_t* values, uint64_t iterations) {
  State keyed[2][copies], value[copies], total[copies];
  read_states(keyed[0], inner);
  read_states(keyed[1], outer);
  read_states(value, values);
  read_states(total, values);
  for (; iterations != 0; --iterations) {
    for (int half = 0; half < 2; half = hidden(half + 1)) rehash<768>(value, keyed[half]);
    EACH_COPY(s) UNROLLED for (int i = 0; i < 8; ++i) total[s][i] ^= value[s][i];
  }
  write_states(total, values);
}

template <int copies>
constexpr StaticKernels kernels(const char* name) {
  return {name, width * copies, 4, blocks<copies>, chain<copies>, nodes<copies>, pbkdf2<copies>};
}

}  // namespace

const StaticKernels avx512_sha256[] = {kernels<1>("static AVX-512 x16"), kernels<2>("static AVX-512 x32")};

}  // namespace hashjit::bench
