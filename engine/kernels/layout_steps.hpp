// Cuts a long layout's messages into steps, each of which is one call of the `blocks` kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "codegen/shape.hpp"

namespace hashjit::engine {

// Bytes of one kind that are copied into a lane's scratch memory.
struct LayoutPiece {
  codegen::Part::Kind kind = codegen::Part::Kind::constant;
  size_t from = 0;  // in the constants, the lane's input or state, the digest, or the counter's eight bytes
  size_t size = 0;
  bool big_endian = false;  // of a counter
  size_t to = 0;
};

struct LayoutStep {
  enum class Place : uint8_t { constants, input, scratch };
  Place place = Place::scratch;  // where its blocks lie
  size_t offset = 0, blocks = 0;
  std::vector<LayoutPiece> pieces;  // that make up blocks in the scratch memory
};

struct MessageSteps {
  std::optional<size_t> midstate;  // where its state lies in the lane's
  std::vector<uint8_t> start;      // otherwise the IV, with the leading constant blocks hashed
  // In a chain, the steps before the first digest or counter give the same state in every iteration.
  std::vector<LayoutStep> head;
  size_t head_state = 0;  // where the scratch memory keeps that state
  std::vector<LayoutStep> steps;
  std::vector<uint8_t> closing;  // the mode words for the last step, which is then one block
};

struct LayoutSteps {
  // A lane's scratch memory starts with its running state, and the states that its heads give.
  static constexpr size_t most_heads = 2;
  static constexpr size_t least_room(size_t state_pitch, size_t block_size) {
    return (1 + most_heads) * state_pitch + block_size;
  }

  // `room` is the most scratch memory that a lane can have.
  LayoutSteps(const spec::Spec& spec, const codegen::Shape& shape, size_t room);

  std::vector<uint8_t> constants;  // the padding included
  std::vector<MessageSteps> messages;
  size_t scratch_size = 0;
  bool steps_overlap = false;  // in the scratch memory, so none finds there what it wrote before
};

}  // namespace hashjit::engine
