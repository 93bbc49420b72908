#include "engine/run/endings.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/run/one_lane.hpp"

namespace hashjit::engine {
namespace {

using Use = Hasher::Use;

// Up to here, the kernel's care for each block's end costs less than a second kernel's set-up.
constexpr size_t longest_whole_message = 320;
constexpr size_t longest_average = 16384;

}  // namespace

EndingKernels::EndingKernels(const Hasher& hasher, Cut wanted, bool is_keyed, double average)
    : cut(wanted),
      average_size(static_cast<size_t>(std::min(average, 0x1p61))),
      pad_themselves(average_size < longest_average && hasher.settings().kernels.provider.is_native &&
                     cut == digest_cut(hasher.spec()) &&
                     (!hasher.is_tree() || cut == Cut{spec::tree::value_size})),
      short_size(std::max(hasher.mode().room(hasher.mode().closes() ? 1 : 2),
                          pad_themselves ? longest_whole_message + 1 : 0)),
      ladder(hasher.ladder(pad_themselves ? (is_keyed ? Use::keyed_messages : Use::messages)
                                          : (is_keyed ? Use::keyed_blocks : Use::blocks))) {}

void Endings::finish_with(Endings& other) {
  for (const Lane& lane : other.lanes_.first(std::exchange(other.count_, 0))) {
    *next() = lane;
    add(1);
  }
  flush();
  other.tally_.flush();
  tally_.flush();
}

void Endings::flush() {
  const size_t count = std::exchange(count_, 0);
  if (!kernels_.pad_themselves) return pad_and_run(count);
  const spec::Mode& mode = hasher_.mode();
  for (std::span<const Lane> left = lanes_.first(count); !left.empty();) {
    const auto set = left.first(std::min(left.size(), kernels_.widest->lanes()));
    uint64_t longest = 0;
    for (size_t i = 0; blocks_ == 0 && i < set.size(); ++i)
      longest = std::max(longest, codegen::MessageEnd::of(set[i]).size);
    const uint64_t blocks = std::max(blocks_, mode.padded_blocks(longest)) + mode.squeezes(kernels_.cut.size);
    run_all(kernels_.ladder, *kernels_.widest, set.data(), set.size(), blocks);
    tally_.add(set.size() * blocks);
    left = left.subspan(set.size());
  }
}

[[gnu::noinline]] void Endings::pad_and_run(size_t count) {
  const spec::Mode& mode = hasher_.mode();
  alignas(64) std::array<uint8_t, lane_states_size> states;
  alignas(64) std::array<uint8_t, spec::Mode::max_tail_blocks * max_lanes * usual_block_size> tails;
  LaneTable<> first, last;  // Only some tails have two blocks.
  size_t longer = 0;
  for (size_t i = 0; i < count; ++i) {
    const auto [size, total] = codegen::MessageEnd::of(lanes_[i]);
    const size_t blocks = mode.padded_blocks(size);
    uint8_t *const state = &states[i * hasher_.state_pitch()],
                   *const tail = &tails[i * spec::Mode::max_tail_blocks * mode.block_size()];
    hasher_.tail_writer().write(lanes_[i].input, size, total, blocks, tail);
    last[i] = {closed(hasher_, lanes_[i].state, total, state), tail, nullptr, state};
    if (blocks == 1) continue;
    first[longer++] = last[i];
    advance_blocks(last[i], mode.block_size());
  }
  const auto run = [&](LaneTable<>& lanes, size_t working) {
    run_all(kernels_.ladder, *kernels_.widest, lanes.begin(), working, 1);
    tally_.add(working);
  };
  run(first, longer);
  run(last, count);
  write_outputs(
      hasher_.spec(), kernels_.cut, {last.begin(), count}, [&](size_t i) { return lanes_[i].output; },
      [&] { run(last, count); }, hasher_.finisher());
}

}  // namespace hashjit::engine
