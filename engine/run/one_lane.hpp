// The steps of spec/mode.hpp for one message, on the kernel of one lane. They are inline, since a short
// digest takes only a few hundred cycles.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "engine/kernels/lane_outputs.hpp"
#include "engine/run/hasher.hpp"
#include "runtime/memory.hpp"
#include "spec/tree.hpp"

namespace hashjit::engine {

// Whether these steps serve a message, here or in a lane beside others. They don't serve BLAKE3 beyond one
// chunk or 32 bytes of output, nor a prefix that must be hashed again as the last block.
inline bool fits_a_lane(const spec::Mode& mode, const Prefix* prefix, uint64_t size, Cut cut) {
  if (!mode.closes()) [[likely]]
    return true;
  if (prefix == nullptr) return !spec::tree::is_needed(mode, size, cut.size);
  return size != 0 && !spec::tree::is_needed(mode, mode.block_size() + size, cut.size);
}

// The state for a message's last block: `state` itself, or in a mode that closes, a closed copy in `scratch`.
[[gnu::always_inline]] inline const uint8_t* closed(const Hasher& hasher, const uint8_t* state,
                                                    uint64_t total, uint8_t* scratch) {
  if (!hasher.mode().closes()) [[likely]]
    return state;
  const size_t own_size = hasher.spec().state_size() - hasher.mode().mode_bytes();
  if (state != scratch) runtime::copy_short(state, own_size, scratch);
  hasher.mode().close(scratch + own_size, total);
  return scratch;
}

// The end of a message: the state so far, and the last `size` of `total` bytes, which fit a tail.
struct Ending {
  const uint8_t* state;
  const uint8_t* rest;
  size_t size;
  uint64_t total;
};

// Hashes the ending and its padding, and writes the last state to `last`. `scratch` may be either state.
[[gnu::always_inline]] inline void run_tail(const Hasher& hasher, const Kernel& kernel, Ending ending,
                                            State& scratch, uint8_t* last) {
  alignas(16) std::array<uint8_t, max_tail_size> tail;
  const size_t blocks = hasher.mode().padded_blocks(ending.size);
  hasher.tail_writer().write(ending.rest, ending.size, ending.total, blocks, tail.data());
  const codegen::Lane lane{closed(hasher, ending.state, ending.total, scratch.data()), tail.data(), nullptr,
                           last};
  kernel(&lane, blocks);
}

// Hashes the ending, and writes the output. `scratch` may be the ending's state.
[[gnu::always_inline]] inline void write_result(const Hasher& hasher, const Kernel& kernel, Ending ending,
                                                State& scratch, Cut cut, uint8_t* out) {
  run_tail(hasher, kernel, ending, scratch, hasher.digest_is_state() ? out : scratch.data());
  if (hasher.digest_is_state()) return;
  codegen::Lane lane{.output = scratch.data()};
  write_outputs(
      hasher.spec(), cut, {&lane, 1}, [out](size_t) { return out; }, [&] { kernel(&lane, 1); },
      hasher.finisher());
}

// As `write_result`, for an ending of any size that fits a lane.
[[gnu::always_inline]] inline void digest_ending(const Hasher& hasher, const Kernel& kernel, Ending ending,
                                                 Cut cut, uint8_t* out) {
  alignas(16) State scratch;
  if (const size_t blocks = hasher.tail_writer().body_blocks(ending.size); blocks != 0) {
    const codegen::Lane lane{ending.state, ending.rest, nullptr, scratch.data()};
    kernel(&lane, blocks);
    const size_t done = blocks * hasher.mode().block_size();
    ending = {scratch.data(), ending.rest + done, ending.size - done, ending.total};
  }
  write_result(hasher, kernel, ending, scratch, cut, out);
}

// Hashes a whole message that fits a lane. `prefix` may be null.
[[gnu::always_inline]] inline void digest_in_lane(const Hasher& hasher, const Kernel& kernel,
                                                  const Prefix* prefix, const uint8_t* data, size_t size,
                                                  Cut cut, uint8_t* out) {
  const Ending ending = prefix != nullptr ? Ending{prefix->state.data(), data, size, prefix->length + size}
                                          : Ending{hasher.iv().data(), data, size, size};
  digest_ending(hasher, kernel, ending, cut, out);
}

}  // namespace hashjit::engine
