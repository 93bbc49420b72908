// A message's output, in pieces of any size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/run/call.hpp"
#include "engine/run/partial_hash.hpp"
#include "spec/tree.hpp"

namespace hashjit::engine {

// Throws codegen::Unsupported unless the hash is a sponge or a tree.
void require_long_output(const Hasher& hasher);

class RootQueue;

class Output {
 public:
  // Ends a copy of the message. `hasher` is the message's own, and the call's may have another key.
  Output(Call& call, const Hasher& hasher, const PartialHash& message);
  // Ends a sponge's message, once the lane has run. The message is padded where it lies, and keeps its
  // meaning.
  Output(const Hasher& hasher, PartialHash& message, codegen::Lane& lane);

  // Gives the next bytes.
  void read(Call& call, std::span<uint8_t> out);

  // The steps of `read`, for outputs that share lanes.

  // Gives what a sponge's state still holds of the `left` bytes. If more are wanted, the lane must run once.
  [[gnu::always_inline]] bool take_from_sponge(size_t rate, uint8_t*& out, size_t& left,
                                               codegen::Lane& lane) {
    const size_t position = position_, taken = std::min(rate - position, left);
    const bool wants_more = (left -= taken) != 0;
    position_ = wants_more ? 0 : position + taken;
    lane = {state_.data(), spec::zero_block.data(), nullptr, state_.data()};
    runtime::copy_short(state_.data() + position, taken, std::exchange(out, out + taken));
    return wants_more;
  }
  // A tree's `out` is filled by `queue_blocks`, a flush of the queue, and then `move_past`.
  void queue_blocks(RootQueue& queue, std::span<uint8_t> out);
  void move_past(std::span<uint8_t> out);

 private:
  void read_tree(Call& call, std::span<uint8_t> out);

  alignas(16) State state_;  // a sponge's, or a tree's latest block
  spec::tree::Node root_;
  uint64_t position_ = 0;  // in a sponge's block, or in a tree's whole output
};

}  // namespace hashjit::engine
