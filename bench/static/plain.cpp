// SHA-256 and SHA-512 in portable C, unrolled and compact.
#include "bench/static/kernels.hpp"
#include "bench/static/rounds.hpp"

namespace hashjit::bench {
namespace {

// One round in a loop, as in the standard's text.
template <class Word>
void compact_blocks(uint8_t* bytes, const uint8_t* data, size_t /*stride*/, size_t count) {
  Word state[8], v[8], w[16];
  read_words(state, bytes);
  for (; count != 0; --count, data += sizeof w) {
    read_words(w, data);
    UNROLLED for (int i = 0; i < 8; ++i) v[i] = state[i];
    Word b_xor_c = v[1] ^ v[2];
    for (int t = 0; t < Sha2<Word>::rounds; ++t) {
      if (t >= 16) Rounds<Word>::expand(w, t);
      Rounds<Word>::round(v, 0, w[t % 16] + sha2<Word>.k[t], b_xor_c);
      const Word newest = v[7];
      UNROLLED for (int i = 7; i > 0; --i) v[i] = v[i - 1];
      v[0] = newest;
    }
    UNROLLED for (int i = 0; i < 8; ++i) state[i] += v[i];
  }
  write_words(state, bytes);
}

}  // namespace

const StaticKernels unrolled_sha256 = {"unrolled C", 1, 4, unrolled_blocks<uint32_t>};
const StaticKernels unrolled_sha512 = {"unrolled C", 1, 8, unrolled_blocks<uint64_t>};
const StaticKernels compact_sha256 = {"compact C", 1, 4, compact_blocks<uint32_t>};
const StaticKernels compact_sha512 = {"compact C", 1, 8, compact_blocks<uint64_t>};

}  // namespace hashjit::bench
