// SHA-256 on the SHA instructions in one to four interleaved copies, and those instructions alone.
#include "bench/static/instructions.hpp"
#include "bench/static/kernels.hpp"

namespace hashjit::bench {
namespace {

using Block = V[4];

ALWAYS_INLINE V four(const uint32_t* words) { return V{words[0], words[1], words[2], words[3]}; }
ALWAYS_INLINE V read(const uint8_t* bytes) {
  V x;
  std::memcpy(&x, bytes, sizeof x);
  return swap_bytes(x);
}
ALWAYS_INLINE Pair read_pair(const uint8_t* bytes) { return {read(bytes), read(bytes + 16)}; }
ALWAYS_INLINE void write_pair(Pair x, uint8_t* bytes) {
  const V first = swap_bytes(x.first), second = swap_bytes(x.second);
  std::memcpy(bytes, &first, 16);
  std::memcpy(bytes + 16, &second, 16);
}
ALWAYS_INLINE void read_block(Block& w, const uint8_t* bytes) {
  UNROLLED for (size_t i = 0; i < 4; ++i) w[i] = read(bytes + 16 * i);
}
ALWAYS_INLINE Pair operator+(Pair x, Pair y) { return {x.first + y.first, x.second + y.second}; }
ALWAYS_INLINE Pair iv() { return to_state({four(sha2<uint32_t>.iv), four(sha2<uint32_t>.iv + 4)}); }

// The last block of a message of `bits` that ends in `digest`.
ALWAYS_INLINE void pad(Block& w, Pair digest, uint32_t bits) {
  w[0] = digest.first;
  w[1] = digest.second;
  w[2] = V{0x80000000, 0, 0, 0};
  w[3] = V{0, 0, 0, bits};
}

constexpr PaddedConstants padding(0, 512);  // for the block that follows 64 bytes

// Rounds 4i to 4i + 3, then the words that take the place of theirs.
ALWAYS_INLINE void step(Pair& state, Block& w, int i) {
  four_rounds(state, w[i % 4] + four(sha2<uint32_t>.k + 4 * i));
  if (i < 12) w[i % 4] = next_words(w[i % 4], w[(i + 1) % 4], w[(i + 2) % 4], w[(i + 3) % 4]);
}

// Without the final addition.
template <int copies>
ALWAYS_INLINE void rounds(Pair (&state)[copies], Block (&w)[copies]) {
  UNROLLED for (int i = 0; i < 16; ++i) EACH_COPY(s) step(state[s], w[s], i);
}

template <int copies>
void blocks(uint8_t* states, const uint8_t* data, size_t stride, size_t count) {
  Pair before[copies], state[copies];
  Block w[copies];
  EACH_COPY(s) state[s] = to_state(read_pair(states + 32 * s));
  for (; count != 0; --count, data += 64) {
    EACH_COPY(s) before[s] = state[s];
    EACH_COPY(s) read_block(w[s], data + stride * s);
    rounds(state, w);
    EACH_COPY(s) state[s] = state[s] + before[s];
  }
  EACH_COPY(s) write_pair(to_words(state[s]), states + 32 * s);
}

// Hashes each value as the end of a message of `bits`, from the state `start(s)`.
template <int copies, class Start>
ALWAYS_INLINE void rehash(Pair (&value)[copies], uint32_t bits, Start start) {
  Pair state[copies];
  Block w[copies];
  EACH_COPY(s) pad(w[s], value[s], bits);
  EACH_COPY(s) state[s] = start(s);
  rounds(state, w);
  EACH_COPY(s) value[s] = to_words(state[s] + start(s));
}

template <int copies>
void chain(uint8_t* values, uint64_t iterations) {
  Pair value[copies];
  EACH_COPY(s) value[s] = read_pair(values + 32 * s);
  for (; iterations != 0; --iterations) rehash(value, 256, [](int) { return iv(); });
  EACH_COPY(s) write_pair(value[s], values + 32 * s);
}

// The padding block needs no schedule, so each runs beside the data block of the copy's next message. The
// first turn has no message to finish and the last none to start: they repeat one, for the sake of one loop.
template <int copies>
void nodes(const uint8_t* data, size_t count, uint8_t* out) {
  Pair middle[copies] = {};
  for (size_t next = 0; count != 0 && next <= count; next += copies) {
    const size_t starting = next == count ? 0 : next, ending = next == 0 ? 0 : next - copies;
    Pair first[copies], second[copies];
    Block w[copies];
    EACH_COPY(s) {
      read_block(w[s], data + 64 * (starting + s));
      first[s] = iv();
      second[s] = middle[s];
    }
    UNROLLED for (int i = 0; i < 16; ++i) {
      EACH_COPY(s) {
        step(first[s], w[s], i);
        four_rounds(second[s], four(padding.sums + 4 * i));
      }
    }
    EACH_COPY(s) {
      write_pair(to_words(second[s] + middle[s]), out + 32 * (ending + s));
      middle[s] = first[s] + iv();
    }
  }
}

template <int copies>
void pbkdf2(const uint8_t* inner, const uint8_t* outer, uint8_t* values, uint64_t iterations) {
  Pair keyed[2][copies], value[copies], total[copies];
  EACH_COPY(s) {
    keyed[0][s] = to_state(read_pair(inner + 32 * s));
    keyed[1][s] = to_state(read_pair(outer + 32 * s));
    total[s] = value[s] = read_pair(values + 32 * s);
  }
  for (; iterations != 0; --iterations) {
    for (const auto& states : keyed) rehash(value, 768, [&](int s) { return states[s]; });
    EACH_COPY(s) total[s] = {total[s].first ^ value[s].first, total[s].second ^ value[s].second};
  }
  EACH_COPY(s) write_pair(total[s], values + 32 * s);
}

// The empty `asm` hides each value from the compiler, which would merge the copies or drop them.
template <int copies, bool sha1>
void bare(uint64_t count) {
  Pair state[copies] = {};
  V sums = {};
  asm volatile("" : VECTOR_REGISTER(sums));
  for (; count != 0; --count) {
    UNROLLED for (int t = 0; t < (sha1 ? 80 : 64); t += 4) {
      EACH_COPY(s) {
        if constexpr (sha1) {
          state[s].first = bare_sha1_rounds(state[s].first, sums);
        } else {
          bare_sha256_rounds(state[s], sums);
        }
        asm volatile("" : VECTOR_REGISTER(state[s].first), VECTOR_REGISTER(state[s].second));
      }
    }
  }
}

template <int copies>
constexpr StaticKernels kernels(const char* name) {
  return {name, copies, 4, blocks<copies>, chain<copies>, nodes<copies>, pbkdf2<copies>};
}

}  // namespace

const StaticKernels hardware_sha256[] = {kernels<1>(HARDWARE_NAME " x1"), kernels<2>(HARDWARE_NAME " x2"),
                                         kernels<3>(HARDWARE_NAME " x3"), kernels<4>(HARDWARE_NAME " x4")};
const BareInstructions bare_sha256[] = {bare<1, false>, bare<2, false>, bare<3, false>,
                                        bare<4, false>, bare<5, false>, bare<6, false>};
const BareInstructions bare_sha1[] = {bare<1, true>, bare<2, true>, bare<3, true>,
                                      bare<4, true>, bare<5, true>, bare<6, true>};

}  // namespace hashjit::bench
