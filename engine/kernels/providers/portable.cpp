// Feeds each message item by item to the portable implementation.
#include "engine/kernels/providers/portable.hpp"

#include <algorithm>
#include <cstring>

#include "engine/kernels/lane_outputs.hpp"
#include "spec/interpreter.hpp"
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
        case codegen::Part::Kind::decimal: {
          const codegen::Counter spelt = codegen::Counter::spelt(counter);
          hash.add(std::span(spelt.digits).last(part.size));
          break;
        }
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

// Writes the padded rest of a message to `tail`, and readies `state` for it. Gives the count of its blocks.
size_t end_message(const spec::Spec& spec, const Lane& lane, uint8_t* state, uint8_t* tail) {
  namespace tree = spec::tree;
  const spec::Mode mode = spec.mode();
  const auto [size, closing] = codegen::MessageEnd::of(lane);
  const size_t rest = mode.split(size).rest;
  std::copy_n(lane.input + size - rest, rest, tail);
  mode.pad(tail, rest, closing);
  if (mode.kind() == spec::Mode::Kind::blake3_tree) {
    tree::set(mode, tree::ModeWord::length, rest, state);
    tree::add_flag(mode, static_cast<uint32_t>(closing), state);
  } else {
    mode.close(state + spec.state_size() - mode.mode_bytes(), closing);
  }
  return mode.padded_blocks(rest);
}

// Runs the shape `blocks` or `messages` in up to `most` lanes together.
template <size_t most>
[[gnu::noinline]] void run_blocks(const spec::Spec& spec, const Shape& shape, std::span<const Lane> lanes,
                                  uint64_t count) {
  std::array<std::array<uint8_t, spec::max_state_size>, most> states;
  std::array<std::array<uint8_t, spec::Mode::max_tail_blocks * spec::max_block_size>, most> tails;
  std::array<spec::Interpreter::Job, most> jobs{};
  std::array<Lane, most> lasts;
  const auto compress = [&](const auto& job_of) {
    for (size_t i = 0; i < lanes.size(); ++i) jobs[i] = job_of(states[i].data(), i);
    if (most == 1) return spec::compress(spec, jobs[0].state, jobs[0].blocks, jobs[0].count);
    spec.interpreter->compress(std::span(jobs).first(lanes.size()));
  };
  using Job = spec::Interpreter::Job;
  const bool ends = shape.kind == Shape::Kind::messages;
  compress([&](uint8_t* state, size_t i) {
    std::copy_n(lanes[i].state, spec.state_size(), state);
    lasts[i].output = state;
    return Job{state, lanes[i].input,
               ends ? spec.mode().split(codegen::MessageEnd::of(lanes[i]).size).blocks : count};
  });
  if (!ends) {
    for (size_t i = 0; i < lanes.size(); ++i)
      std::copy_n(states[i].data(), spec.state_size(), lanes[i].output);
    return;
  }
  compress([&](uint8_t* state, size_t i) {
    return Job{state, tails[i].data(), end_message(spec, lanes[i], state, tails[i].data())};
  });
  const size_t size = codegen::regions_of(spec, shape).output.size;
  write_outputs(
      spec, size == spec.digest_size() ? digest_cut(spec) : Cut{size}, {lasts.data(), lanes.size()},
      [&](size_t i) { return lanes[i].output; },
      [&] { compress([](uint8_t* state, size_t) { return Job{state, spec::zero_block.data(), 1}; }); });
}

void run_search(const spec::Spec& spec, const Shape& shape, const Lane& lane, uint64_t count) {
  std::array<uint8_t, spec::max_digest_size> digest;
  const uint8_t* const wanted = lane.input + shape.input_size();
  const uint64_t first = shape.has_counter() ? *lane.counter : 0;
  uint64_t misses = 0;
  for (; misses < count; ++misses) {
    hash_messages(spec, shape, lane.state, lane.input, first + misses, digest.data(), nullptr);
    if (shape.is_hit(digest.data(), wanted)) break;
  }
  std::memcpy(lane.output, &misses, spec.word_size());
}

void run_layout(const spec::Spec& spec, const Shape& shape, const Lane& lane, size_t stride, uint64_t count,
                const spec::BlockRunner* runner) {
  if (shape.kind == Shape::Kind::search) return run_search(spec, shape, lane, count);
  const size_t digest_size = spec.digest_size(), input_size = shape.input_size();
  const bool counted = shape.has_counter();
  const size_t pitch = counted && shape.has_decimal() ? sizeof(codegen::Counter) / sizeof(uint64_t) : 1;
  for (uint64_t i = 0; i < count; ++i) {
    if (shape.kind == Shape::Kind::batch) {
      const size_t item = i * stride;
      hash_messages(spec, shape, lane.state, lane.input + item * input_size,
                    counted ? lane.counter[item * pitch] : 0, lane.output + item * digest_size, runner);
      continue;
    }
    hash_messages(spec, shape, lane.state, lane.input, counted ? *lane.counter + i : 0, lane.output, runner);
    if (shape.kind != Shape::Kind::pbkdf2) continue;
    for (size_t at = 0; at < digest_size; ++at) lane.output[digest_size + at] ^= lane.output[at];
  }
}

void run_outputs(const spec::Spec& spec, const Lane& lane, uint64_t count) {
  const uint64_t first = spec::tree::number_of(spec.mode(), lane.state);
  for (uint64_t i = 0; i < count; ++i) {
    uint8_t* const state = lane.output + i * spec.state_size();
    std::memmove(state, lane.state, spec.state_size());
    spec::tree::set_number(spec.mode(), first + i, state);
    spec::compress(spec, state, lane.input, 1);
  }
}

}  // namespace

size_t portable_lanes(const spec::Spec& spec, const Shape& shape, size_t jobs) {
  const bool gains = spec.interpreter && shape.reads_blocks() && spec.interpreter->gains_by_lanes(jobs);
  return gains ? spec::Interpreter::lanes : 1;
}

void run_portably(const spec::Spec& spec, const Shape& shape, const Lane* lanes, size_t lane_count,
                  uint64_t count, const spec::BlockRunner* runner) {
  constexpr size_t most = spec::Interpreter::lanes;
  for (size_t i = 0; i < lane_count;) {
    const size_t taken = std::min(portable_lanes(spec, shape, lane_count - i), lane_count - i);
    if (shape.kind == Shape::Kind::outputs) {
      run_outputs(spec, lanes[i], count);
    } else if (!shape.reads_blocks()) {
      run_layout(spec, shape, lanes[i], lane_count, count, runner);
    } else {
      (taken == 1 ? run_blocks<1> : run_blocks<most>)(spec, shape, {lanes + i, taken}, count);
    }
    i += taken;
  }
}

}  // namespace hashjit::engine
