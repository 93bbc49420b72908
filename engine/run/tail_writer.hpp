// Copies the last bytes of a message, and pads them as the mode says.
//
// A kernel loads them 16 bytes at a time just after they are written. A load that spans several stores must
// wait until those reach the cache. So where the mode allows, each 16 bytes are put together in registers and
// stored whole. A test holds that short cut to `Mode::pad` at every size.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "runtime/memory.hpp"
#include "spec/spec.hpp"
#include "spec/words.hpp"

namespace hashjit::engine {

inline constexpr size_t max_tail_size = spec::Mode::max_tail_blocks * spec::max_block_size;

class TailWriter {
 public:
  explicit constexpr TailWriter(const spec::Mode& mode)
      : mode_(mode),
        tail_room_(mode.room(mode.closes() ? 1 : spec::Mode::max_tail_blocks)),
        has_short_cut_(mode.block_size() % 64 == 0 && mode.length_size() >= 8 &&
                       (mode.big_endian() || mode.length_size() == 8)) {}

  // The blocks of a message that are hashed where they lie. A short one has none, to save a kernel call.
  [[nodiscard]] size_t body_blocks(size_t size) const {
    return size < tail_room_ ? 0 : mode_.split(size).blocks;
  }

  // Writes what is left of a message of `total` bytes, and its padding. `blocks` is what those fill: one or
  // two. No byte outside `rest` is read.
  [[gnu::always_inline]] void write(const uint8_t* rest, size_t size, uint64_t total, size_t blocks,
                                    uint8_t* tail) const {
    if (mode_.length_size() == 0 && mode_.block_size() % 8 == 0) {
      runtime::copy_short(spec::zero_block.data(), mode_.block_size(),
                          tail + (blocks - 1) * mode_.block_size());
      runtime::copy_short(rest, size, tail);
      if (mode_.closes()) return;
      flip(tail, size, mode_.first_pad());
      return flip(tail, blocks * mode_.block_size() - 1, mode_.last_pad());
    }
    if (!has_short_cut_) [[unlikely]] {
      std::copy_n(rest, size, tail);
      return spec::Mode(mode_).pad(tail, size, total);
    }
    const uint64_t length = mode_.big_endian() ? __builtin_bswap64(total << 3) : total << 3;
    uint8_t* const last = tail + blocks * mode_.block_size() - 16;
    const uint8_t* const end = rest + size;
    for (size_t lines = size / 64; lines != 0; --lines, rest += 64, tail += 64) copy<4>(tail, rest);

    // The line in which the message ends.
    const size_t odd = size % 16;
    const Chunk ending = odd >= 8 ? Chunk{load<uint64_t>(end - odd), marked(load<uint64_t>(end - 8), odd - 8)}
                         : size >= 8 ? Chunk{marked(load<uint64_t>(end - 8), odd), 0}
                                     : Chunk{few_marked(rest, odd), 0};
    const Chunk closing = Chunk{0, length}, final = tail + 48 == last ? closing : Chunk{};
    switch (size / 16 % 4) {
      case 0: store(tail, ending, Chunk{}, Chunk{}, final); break;
      case 1: copy<1>(tail, rest), store(tail + 16, ending, Chunk{}, final); break;
      case 2: copy<2>(tail, rest), store(tail + 32, ending, final); break;
      default: copy<3>(tail, rest), store(tail + 48, ending | final);
    }
    if (tail + 48 == last) return;
    for (tail += 64; tail + 48 != last; tail += 64) store(tail, Chunk{}, Chunk{}, Chunk{}, Chunk{});
    store(tail, Chunk{}, Chunk{}, Chunk{}, closing);
  }

 private:
  using Chunk [[gnu::vector_size(16)]] = uint64_t;

  template <class Word>
  static uint64_t load(const uint8_t* bytes) {
    uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof(Word));
    return word;
  }
  // Xors a byte, by a store of the whole word that a kernel will load.
  static void flip(uint8_t* tail, size_t at, uint64_t bits) {
    uint8_t* const word = tail + at / 8 * 8;
    spec::store_word(false, load<uint64_t>(word) ^ bits << 8 * (at % 8), word);
  }
  // In `store` and `copy`, the empty asm keeps a loop from becoming a call to the C library.
  template <class... Chunks>
  static void store(uint8_t* to, Chunks... chunks) {
    ((std::memcpy(to, &chunks, sizeof chunks), to += sizeof chunks), ...);
    asm volatile("");
  }
  template <size_t chunks>
  static void copy(uint8_t* to, const uint8_t* from) {
    std::memcpy(to, from, chunks * sizeof(Chunk));
    asm volatile("");
  }
  // The last `count` bytes of a word, 0 to 7, then the end marker.
  static uint64_t marked(uint64_t word, size_t count) {
    return (word >> 8 | uint64_t{spec::Mode::end_marker} << 56) >> 8 * (7 - count);
  }
  static uint64_t few_marked(const uint8_t* bytes, size_t count) {
    uint64_t word = uint64_t{spec::Mode::end_marker} << 8 * count;
    if (count >= 4)
      return word | load<uint32_t>(bytes) | load<uint32_t>(bytes + count - 4) << 8 * (count - 4);
    for (size_t i = 0; i < count; ++i) word |= uint64_t{bytes[i]} << 8 * i;
    return word;
  }

  spec::Mode mode_;
  size_t tail_room_;
  bool has_short_cut_;  // blocks are whole cache lines, and the length is their last eight bytes
};

}  // namespace hashjit::engine
