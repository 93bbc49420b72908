// The states of BLAKE3's tree. Each is a chaining value, and then the mode words for its next block.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "spec/portable.hpp"
#include "spec/words.hpp"

namespace hashjit::spec::tree {

inline constexpr size_t value_size = 32, block_size = 64, state_size = 48;
inline constexpr size_t most_levels = 54;  // for 2^64 bytes

using Value = std::array<uint8_t, value_size>;
using Block = std::array<uint8_t, block_size>;

// A chunk's last block or a parent, before it is compressed. Only then is it known whether it is the root.
struct Node {
  alignas(16) Block state;  // with room for the root's whole output
  alignas(16) Block block;
};

// Whether the steps in mode.hpp don't serve a message of `size` bytes, or so many bytes of its output.
inline bool is_needed(const Mode& mode, uint64_t size, size_t output_size) {
  return mode.kind() == Mode::Kind::blake3_tree && (size > chunk_size || output_size > value_size);
}

enum class ModeWord : uint8_t { number_low, number_high, length, flags };

inline uint8_t* place_of(ModeWord which, uint8_t* state) {
  return state + value_size + 4 * static_cast<size_t>(which);
}
inline void set(const Mode& mode, ModeWord which, uint64_t value, uint8_t* state) {
  store_word(mode.big_endian(), static_cast<uint32_t>(value), place_of(which, state));
}
inline void set_flags(const Mode& mode, uint32_t flags, uint8_t* state) {
  set(mode, ModeWord::flags, flags | mode.flags(), state);
}
inline void set_number(const Mode& mode, uint64_t number, uint8_t* state) {
  set(mode, ModeWord::number_low, number, state);
  set(mode, ModeWord::number_high, number >> 32, state);
}
inline uint64_t number_of(const Mode& mode, const uint8_t* state) {
  std::array<uint32_t, 2> words;
  load_words(mode.big_endian(), state + value_size, words.data(), words.size());
  return words[0] | uint64_t{words[1]} << 32;
}
inline void add_flag(const Mode& mode, uint32_t flag, uint8_t* state) {
  uint32_t flags = 0;
  load_words(mode.big_endian(), place_of(ModeWord::flags, state), &flags, 1);
  set(mode, ModeWord::flags, flags | flag, state);
}

// `iv` is the state of the first chunk.
inline void start_chunk(const Mode& mode, const uint8_t* iv, uint64_t number, uint8_t* state) {
  std::copy_n(iv, state_size, state);
  set_number(mode, number, state);
}
inline void start_parent(const Mode& mode, const uint8_t* iv, uint8_t* state) {
  std::copy_n(iv, state_size, state);
  set_flags(mode, parent, state);
}

// Readies a chunk's state for its last block, where the message has `total` bytes up to that block's end.
inline void end_chunk(const Mode& mode, uint64_t total, uint8_t* state) {
  set(mode, ModeWord::length, total == 0 ? 0 : (total - 1) % block_size + 1, state);
  add_flag(mode, chunk_end, state);
}

// Makes a node's state that of the root, for the block `number` of the output.
inline void make_root(const Mode& mode, uint64_t number, uint8_t* state) {
  set_number(mode, number, state);
  add_flag(mode, root, state);
}

}  // namespace hashjit::spec::tree
