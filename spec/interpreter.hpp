// Runs any primitive without generated code. Every branch and address follows from the primitive alone, so
// the time taken doesn't depend on a message or a state.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spec/primitive.hpp"

namespace hashjit::spec {

// The most words that a program may hold at once. They lie on the stack of whoever hashes.
inline constexpr size_t max_live_words = 2048;

class Interpreter {
 public:
  // Throws std::invalid_argument if the primitive holds more than `max_live_words`.
  Interpreter(const Primitive& primitive, bool big_endian);

  // `compress` allocates nothing, and wipes the words that it held.
  void compress(uint8_t* state, const uint8_t* blocks, size_t count) const;

  // Compresses up to `lanes` states at once, which share the cost of reading each step.
  static constexpr size_t lanes = 8;
  struct Job {
    uint8_t* state;
    const uint8_t* blocks;
    size_t count;
  };
  void compress(std::span<const Job> jobs) const;
  // Lanes get no more stack than one state may take, and fewer jobs than half of them are faster alone.
  [[nodiscard]] bool gains_by_lanes(size_t jobs) const {
    return 2 * jobs >= lanes && slot_count_ * lanes <= max_live_words;
  }

  using Slot = uint16_t;

  // Every step is the same sum, since a CPU mispredicts a jump to each operation's own code. With
  // x = rotr(slots[x], rotation) and y = slots[y] ^ mask, it is
  //
  //   slots[to] = ((x ^ y) & differing) + (((x & y) & common) << common_shift) + carry
  //
  // Slot 0 always holds zero, so this also gives constants, shifts and complements.
  struct Operation {
    int8_t differing = 0, common = 0;  // Each is 0, or -1 for all ones.
    uint8_t common_shift = 0, carry = 0;
    bool swaps_bytes = false;  // of the result
  };
  struct Step {
    Operation operation;
    uint8_t rotation = 0;
    Slot to = 0, x = 0, y = 0;
    uint64_t mask = 0;
  };

 private:
  template <typename Word, size_t capacity>
  void compress_within(uint8_t* state, const uint8_t* blocks, size_t count) const;
  template <typename Word>
  void compress_in_lanes(std::span<const Job> jobs) const;

  std::vector<Step> steps_;
  std::vector<Slot> outputs_;
  size_t slot_count_ = 0;
  unsigned word_bits_, state_words_, block_words_;
  bool big_endian_;
};

// The value of every node in one compression, for traces.
std::vector<uint64_t> node_values(const Primitive& primitive, bool big_endian, const uint8_t* state,
                                  const uint8_t* block);

}  // namespace hashjit::spec
