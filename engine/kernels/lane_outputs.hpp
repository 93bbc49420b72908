// Takes the outputs of messages from their last states, and squeezes a sponge's lanes together.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "codegen/shape.hpp"
#include "runtime/memory.hpp"
#include "spec/portable.hpp"
#include "spec/spec.hpp"

namespace hashjit::engine {

// How much of a message's output is wanted: at least a byte.
struct Cut {
  size_t size;
  uint8_t last_mask = 0xFF;

  bool operator==(const Cut&) const = default;
};
inline Cut digest_cut(const spec::Spec& spec) { return {spec.digest_size(), spec.last_digest_mask()}; }

// Whether a kernel may write the last state straight to the digest's place.
inline bool is_digest_the_state(const spec::Spec& spec) {
  return spec.digest_bits == 8 * spec.state_size() &&
         spec.mode().kind() == spec::Mode::Kind::merkle_damgard && !spec.finish;
}

// Each lane's `output` holds its last state. `run` hashes one block in all of them. Any finishing step runs
// on `finisher`, or else portably.
template <class Finisher = codegen::KernelFunction>
[[gnu::always_inline]] inline void write_outputs(const spec::Spec& spec, Cut cut,
                                                 std::span<codegen::Lane> lanes, const auto& out_of,
                                                 const auto& run, const Finisher* finisher = nullptr) {
  for (size_t i = 0; spec.finish && i < lanes.size(); ++i) {
    const codegen::Lane last{lanes[i].output, spec::zero_block.data(), nullptr, lanes[i].output};
    finisher != nullptr ? (*finisher)(&last, 1) : spec::compress(*spec.finish, last.output, last.input, 1);
  }
  const size_t step = spec.mode().output_size(spec.state_size());
  for (size_t done = 0;;) {
    const size_t size = std::min(step, cut.size - done);
    for (size_t i = 0; i < lanes.size(); ++i) runtime::copy_short(lanes[i].output, size, out_of(i) + done);
    done += size;
    if (done == cut.size) break;
    for (codegen::Lane& lane : lanes) lane = {lane.output, spec::zero_block.data(), nullptr, lane.output};
    run();
  }
  for (size_t i = 0; cut.last_mask != 0xFF && i < lanes.size(); ++i) out_of(i)[cut.size - 1] &= cut.last_mask;
}

}  // namespace hashjit::engine
