// A mode says how a hash cuts a message into blocks, how it ends one, and how its output comes out.
//
// Every mode has a *block function*, from a state and a block to the next state, which is all that kernels
// and drivers run. block_function.hpp builds it around a program's primitive. Where a primitive takes
// counters or flags, they are *mode words* at the end of the state, and the block function moves them on by
// itself. So any message is hashed in the same steps:
//
//   1. Run the blocks that `split` gives.
//   2. `pad` the rest, and `close` the state. Run those blocks.
//   3. Run the program's finishing step, if it has one.
//   4. The output is the first `output_size` bytes of the state. Each block of zeros gives a sponge more.
//
// `pad` defines the padding. Three other places spell it, and tests hold them to this: a short cut in
// engine/run/tail_writer.hpp, codegen/lower/last_block.cpp, and emitted C.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace hashjit::spec {

// BLAKE3's tree.
namespace tree {
inline constexpr size_t chunk_size = 1024;
inline constexpr uint32_t chunk_start = 1, chunk_end = 2, parent = 4, root = 8;
}  // namespace tree

class Mode {
 public:
  enum class Kind : uint8_t { merkle_damgard, sponge, haifa, blake3_tree };

  // Ends a message with the byte 0x80, zeros, and its length in bits as a number of `length_size` bytes,
  // which fit a block.
  static constexpr Mode merkle_damgard(size_t block_size, size_t length_size, bool big_endian) {
    Mode mode(Kind::merkle_damgard, block_size, big_endian);
    mode.length_size_ = static_cast<uint16_t>(length_size);
    return mode;
  }
  // Ends a message with the byte `first_pad` and zeros, and xors `last_pad` into the block's last byte.
  static constexpr Mode sponge(size_t rate, uint8_t first_pad, uint8_t last_pad, bool big_endian) {
    Mode mode(Kind::sponge, rate, big_endian);
    mode.first_pad_ = first_pad;
    mode.last_pad_ = last_pad;
    return mode;
  }
  // Pads with zeros. The mode words are the count of bytes so far, low word first, and the mark of the last
  // block.
  static constexpr Mode haifa(size_t block_size, size_t word_size, bool big_endian) {
    return {Kind::haifa, block_size, big_endian, word_size, 3};
  }
  // Pads with zeros. The mode words are the chunk's number, low word first, the block's length and its flags.
  // The steps above serve a message of one chunk, and the first half of its output. Every block has `flags`.
  static constexpr Mode blake3_tree(bool big_endian, uint8_t flags = 0) {
    Mode mode(Kind::blake3_tree, 64, big_endian, 4, 4);
    mode.flags_ = flags;
    return mode;
  }

  static constexpr uint8_t end_marker = 0x80;
  // In every mode, the rest that `split` leaves pads to no more blocks than these.
  static constexpr size_t max_tail_blocks = 2;

  [[nodiscard]] constexpr Kind kind() const { return kind_; }
  [[nodiscard]] constexpr size_t block_size() const { return block_size_; }
  [[nodiscard]] constexpr size_t length_size() const { return length_size_; }
  [[nodiscard]] constexpr bool big_endian() const { return big_endian_; }
  [[nodiscard]] constexpr uint8_t first_pad() const { return first_pad_; }
  [[nodiscard]] constexpr uint8_t last_pad() const { return last_pad_; }
  [[nodiscard]] constexpr uint32_t flags() const { return flags_; }

  [[nodiscard]] constexpr size_t mode_words() const { return mode_words_; }
  [[nodiscard]] constexpr size_t mode_bytes() const { return size_t{mode_words_} * word_size_; }
  // A mode that closes treats the last block apart. So it holds back even a full one, and its tail is just
  // that block.
  [[nodiscard]] constexpr bool closes() const { return mode_words_ != 0; }

  struct Split {
    uint64_t blocks;  // that can be hashed at once, whether or not more bytes follow
    size_t rest;      // the bytes after them
  };
  [[nodiscard]] constexpr Split split(uint64_t size) const {
    const uint64_t ready = size - (closes() && size != 0 ? 1 : 0);
    // A division takes as long as a third of a short digest, and most blocks need none.
    const uint64_t blocks = shift_ != 0 ? ready >> shift_ : ready / block_size_;
    return {blocks, static_cast<size_t>(size - blocks * block_size_)};
  }

  // The blocks that the last `size` bytes of a message fill with their padding.
  [[nodiscard]] constexpr uint64_t padded_blocks(uint64_t size) const {
    return split(size + length_size_).blocks + 1;
  }
  // Any size below the result ends within so many blocks, with its padding. The result is 0 if none does.
  [[nodiscard]] constexpr size_t room(size_t blocks) const {
    return blocks * block_size_ - length_size_ + (closes() ? 1 : 0);
  }

  // Writes the padding behind the last `size` bytes of a message of `total`, which start a block at `tail`.
  void pad(uint8_t* tail, size_t size, uint64_t total) const;

  // Sets a state's mode words for the last block of a message of `total` bytes, without reading them.
  void close(uint8_t* mode_words, uint64_t total) const;

  // What a kernel for whole messages needs for the last block of one of `total` bytes: that count, or the
  // flags that a tree adds.
  [[nodiscard]] constexpr uint64_t closing(uint64_t total) const {
    return kind_ == Kind::blake3_tree ? tree::chunk_end | tree::root : total;
  }

  // The bytes at the start of a state that are output.
  [[nodiscard]] constexpr size_t output_size(size_t state_size) const {
    return kind_ == Kind::sponge ? block_size_ : state_size - mode_bytes();
  }
  // The blocks of zeros that must follow a message for so many bytes of output.
  [[nodiscard]] constexpr size_t squeezes(size_t size) const {
    return kind_ == Kind::sponge && size != 0 ? (size - 1) / block_size_ : 0;
  }

  bool operator==(const Mode&) const = default;

 private:
  constexpr Mode(Kind kind, size_t block_size, bool big_endian, size_t word_size = 0, uint8_t mode_words = 0)
      : block_size_(static_cast<uint16_t>(block_size)),
        kind_(kind),
        shift_(std::has_single_bit(block_size) ? std::countr_zero(block_size) : 0),
        word_size_(static_cast<uint8_t>(word_size)),
        mode_words_(mode_words),
        big_endian_(big_endian) {}

  uint16_t block_size_, length_size_ = 0;
  Kind kind_;
  uint8_t shift_;  // that divides by the block size, or 0 if none does
  uint8_t word_size_, mode_words_;
  uint8_t first_pad_ = end_marker, last_pad_ = 0, flags_ = 0;
  bool big_endian_;
};

}  // namespace hashjit::spec
