// One message of any mode, in pieces, written plainly so that it can judge the engine's drivers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "spec/spec.hpp"
#include "spec/tree.hpp"

namespace hashjit::spec {

// Whether a message gives any amount of output. In the other modes, the output ends with the state.
inline bool has_long_output(const Mode& mode) {
  return mode.kind() == Mode::Kind::sponge || mode.kind() == Mode::Kind::blake3_tree;
}

// Runs one block onto a state. Where none is given, the portable code does.
using BlockRunner = std::function<void(uint8_t* state, const uint8_t* block)>;

class PortableMessage {
 public:
  // A midstate has taken `length` bytes in whole blocks. In a mode that closes, more bytes must follow it.
  // One that has taken none stands for the IV, in every node of a tree.
  explicit PortableMessage(const Spec& spec, const uint8_t* midstate = nullptr, uint64_t length = 0,
                           const BlockRunner* runner = nullptr);

  void add(std::span<const uint8_t> bytes);

  // `output` and `digest` end the message. Only a sponge and a tree have more output than a state holds.
  void output(std::span<uint8_t> out);
  void digest(uint8_t* out);

 private:
  void run(uint8_t* state, const uint8_t* block) const;
  void hash_full_block();
  [[nodiscard]] tree::Node parent_of(const tree::Value& left, tree::Node right) const;
  [[nodiscard]] tree::Node last_block_of_chunk() const;
  void tree_output(std::span<uint8_t> out) const;

  const Spec& spec_;
  Mode mode_;
  const BlockRunner* runner_;
  uint64_t length_;
  size_t filled_ = 0;
  std::array<uint8_t, max_state_size> state_{};
  std::array<uint8_t, tree::state_size> tree_iv_;
  std::array<uint8_t, Mode::max_tail_blocks * max_block_size> block_;
  // Entry n is a finished subtree of 2^n chunks, where bit n of the count of finished chunks is set.
  std::array<tree::Value, tree::most_levels> subtrees_;
};

void digest(const Spec& spec, std::span<const uint8_t> message, uint8_t* out);

}  // namespace hashjit::spec
