// Feeds each message item by item to the portable implementation.
#include "engine/kernels/providers/portable.hpp"

#include <cstring>

#include "engine/kernels/lane_outputs.hpp"
#include "spec/portable.hpp"

namespace hashjit::engine {
namespace {

using codegen::Lane;
using codegen::Shape;

// Hashes the shape's messages in turn. `digest` holds the previous iteration's, and then this one's.
void hash_messages(const spec::Spec& spec, const Shape& shape, const uint8_t* midstates, const uint8_t* input,
                   uint64_t counter, uint8_t* digest, const spec::BlockRunner* runner) {
  const uint8_t* secret = midstates + shape.midstates_size(spec);
  for (const codegen::Message& message : shape.messages) {
    spec::PortableMessage hash(spec, message.midstate ? midstates : nullptr, message.midstate.value_or(0),
                               runner);
    if (message.midstate) midstates += spec.state_size();
    for (const codegen::Part& part : message.parts) {
      switch (part.kind) {
        case codegen::Part::Kind::constant: hash.add(part.bytes); break;
        case codegen::Part::Kind::digest: hash.add({digest, spec.digest_size()}); break;
        case codegen::Part::Kind::input:
          hash.add({input, part.size});
          input += part.size;
          break;
        case codegen::Part::Kind::secret:
          hash.add({secret, part.size});
          secret += part.size;
          break;
        case codegen::Part::Kind::counter:
          for (size_t i = 0; i < part.size; ++i) {
            const auto byte = static_cast<uint8_t>(counter >> 8 * (part.big_endian ? part.size - 1 - i : i));
            hash.add({&byte, 1});
          }
          break;
      }
    }
    hash.digest(digest);
  }
}

void end_message(const spec::Spec& spec, const Lane& lane, Cut cut) {
  namespace tree = spec::tree;
  const spec::Mode mode = spec.mode();
  const auto [size, closing] = codegen::MessageEnd::of(lane);
  const auto [blocks, rest] = mode.split(size);
  std::array<uint8_t, spec::max_state_size> state;
  std::array<uint8_t, spec::Mode::max_tail_blocks * spec::max_block_size> tail;
  std::copy_n(lane.state, spec.state_size(), state.data());
  spec::compress(spec, state.data(), lane.input, blocks);
  std::copy_n(lane.input + size - rest, rest, tail.data());
  mode.pad(tail.data(), rest, closing);
  if (mode.kind() == spec::Mode::Kind::blake3_tree) {
    tree::set(mode, tree::ModeWord::length, rest, state.data());
    tree::add_flag(mode, static_cast<uint32_t>(closing), state.data());
  } else {
    mode.close(state.data() + spec.state_size() - mode.mode_bytes(), closing);
  }
  spec::compress(spec, state.data(), tail.data(), mode.padded_blocks(rest));
  Lane last{.output = state.data()};
  write_outputs(
      spec, cut, {&last, 1}, [&](size_t) { return lane.output; },
      [&] { spec::compress(spec, state.data(), last.input, 1); });
}

void run_lane(const spec::Spec& spec, const Shape& shape, const Lane& lane, size_t stride, uint64_t count,
              const spec::BlockRunner* runner) {
  if (shape.kind == Shape::Kind::blocks) {
    std::memmove(lane.output, lane.state, spec.state_size());
    spec::compress(spec, lane.output, lane.input, count);
    return;
  }
  if (shape.kind == Shape::Kind::messages) {
    const size_t size = codegen::regions_of(spec, shape).output.size;
    return end_message(spec, lane, size == spec.digest_size() ? digest_cut(spec) : Cut{size});
  }
  const size_t digest_size = spec.digest_size(), input_size = shape.input_size();
  const bool counted = shape.has_counter();
  for (uint64_t i = 0; i < count; ++i) {
    if (shape.kind == Shape::Kind::batch) {
      const size_t item = i * stride;
      hash_messages(spec, shape, lane.state, lane.input + item * input_size, counted ? lane.counter[item] : 0,
                    lane.output + item * digest_size, runner);
      continue;
    }
    hash_messages(spec, shape, lane.state, lane.input, counted ? *lane.counter + i : 0, lane.output, runner);
    if (shape.kind != Shape::Kind::pbkdf2) continue;
    for (size_t at = 0; at < digest_size; ++at) lane.output[digest_size + at] ^= lane.output[at];
  }
}

}  // namespace

void run_portably(const spec::Spec& spec, const Shape& shape, const Lane* lanes, size_t lane_count,
                  uint64_t count, const spec::BlockRunner* runner) {
  for (size_t i = 0; i < lane_count; ++i) run_lane(spec, shape, lanes[i], lane_count, count, runner);
}

}  // namespace hashjit::engine
