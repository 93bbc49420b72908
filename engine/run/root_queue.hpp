// Gathers the blocks of output of BLAKE3's roots until they fill a kernel. Each comes from its root alone.
// Where there are enough, a lane takes a run of them, and so loads the root once.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "engine/run/lanes.hpp"
#include "spec/tree.hpp"

namespace hashjit::engine {

class RootQueue {
 public:
  // Gets the kernel for about so many blocks, and so may fail. The usual block function gives only the first
  // half of a block, and `is_long` asks for all of it.
  RootQueue(const Call& call, size_t blocks, bool is_long)
      : call_(call),
        ladder_(call.hasher().ladder(is_long ? (call.is_secret() ? Use::keyed_root : Use::root)
                                             : (call.is_secret() ? Use::keyed_blocks : Use::blocks))),
        widest_(kernel_for(ladder_, blocks)),
        room_(std::min(widest_.lanes(), most_lanes)),
        longest_run_(is_long && room_ == widest_.lanes() ? std::min(blocks / room_, most_in_a_run) : 0) {}

  // Adds the output from the block `number` on. The root's block must stay until the next flush.
  [[gnu::always_inline]] void add(const uint8_t* state, const uint8_t* block, uint64_t number,
                                  std::span<uint8_t> out) {
    const size_t taken = longest_run_ > 1 && out.size() >= 2 * step ? add_runs(state, block, number, out) : 0;
    add_blocks(state, block, number + taken, out.subspan(taken * step));
  }

  // A spare lane has no room for a run, so the last runs go block by block.
  [[gnu::noinline]] void flush() {
    for (const Lane& run : std::span(runs_.begin(), std::exchange(run_count_, 0))) {
      const uint64_t number = spec::tree::number_of(mode_, run.state);
      add_blocks(run.state, run.input, number, {run.output, run_ * step});
    }
    run_blocks();
  }

 private:
  using Use = Hasher::Use;
  static constexpr size_t most_lanes = 32, most_in_a_run = 16, step = spec::tree::block_size;
  struct Copy {
    const uint8_t* from;
    uint8_t* to;
    size_t size;
  };

  [[gnu::always_inline]] static const Kernel& kernel_for(const Ladder& ladder, size_t blocks) {
    ladder.expect(static_cast<double>(blocks));
    return ladder.for_jobs(std::min(blocks, most_lanes));
  }

  [[gnu::always_inline]] uint8_t* numbered(const uint8_t* state, uint64_t number,
                                           spec::tree::Block& copy) const {
    std::memcpy(copy.data(), state, spec::tree::state_size);
    spec::tree::set_number(mode_, number, copy.data());
    return copy.data();
  }

  // Gives the count of the blocks that it took.
  [[gnu::noinline]] size_t add_runs(const uint8_t* state, const uint8_t* block, uint64_t number,
                                    std::span<uint8_t> out) {
    const size_t whole = out.size() / step;
    if (run_count_ == 0) run_ = whole / ((whole - 1) / longest_run_ + 1);
    size_t taken = 0;
    for (; whole - taken >= run_; taken += run_) {
      runs_[run_count_] = {numbered(state, number + taken, run_states_[run_count_]), block, nullptr,
                           &out[taken * step]};
      if (++run_count_ != room_) continue;
      widest_(runs_.begin(), run_);
      call_.count(std::exchange(run_count_, 0) * run_);
    }
    return taken;
  }

  [[gnu::always_inline]] void add_blocks(const uint8_t* state, const uint8_t* block, uint64_t number,
                                         std::span<uint8_t> out) {
    size_t count = count_;
    for (size_t at = 0; at < out.size(); at += step) {
      uint8_t* const own = numbered(state, number++, states_[count]);
      const bool is_whole = out.size() - at >= step;
      if (!is_whole) cuts_[cut_count_++] = {own, &out[at], out.size() - at};
      lanes_[count++] = {own, block, nullptr, is_whole ? &out[at] : own};
      if (count != room_) continue;
      count_ = std::exchange(count, 0);
      run_blocks();
    }
    count_ = count;
  }

  [[gnu::noinline]] void run_blocks() {
    run_all(ladder_, widest_, lanes_.begin(), std::exchange(count_, 0), 1);
    for (const Copy cut : std::span(cuts_).first(std::exchange(cut_count_, 0)))
      runtime::copy_short(cut.from, cut.size, cut.to);
  }

  const Call& call_;
  const spec::Mode mode_ = call_.hasher().mode();
  const Ladder& ladder_;
  const Kernel& widest_;
  size_t room_, longest_run_, run_ = 0;  // Runs are counted in blocks.
  size_t count_ = 0, run_count_ = 0, cut_count_ = 0;
  LaneTable<most_lanes> lanes_, runs_;
  std::array<Copy, most_lanes> cuts_;  // of the blocks that are wanted only in part
  alignas(64) std::array<spec::tree::Block, most_lanes> states_, run_states_;
};

}  // namespace hashjit::engine
