// Gathers the blocks of output of BLAKE3's roots until they fill a kernel. Each comes from its root alone.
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
        widest_(
            (ladder_.expect(static_cast<double>(blocks)), ladder_.for_jobs(std::min(blocks, most_lanes)))),
        room_(std::min(widest_.lanes(), most_lanes)) {}

  // Adds the output from the block `number` on. The root's block must stay until the next flush.
  [[gnu::always_inline]] void add(const uint8_t* state, const uint8_t* block, uint64_t number,
                                  std::span<uint8_t> out) {
    constexpr size_t step = spec::tree::block_size, report_size = 16 * step;
    const spec::Mode mode = call_.hasher().mode();
    size_t count = count_;
    for (size_t at = 0; at < out.size(); at += step) {
      uint8_t* const own = states_[count].data();
      std::memcpy(own, state, spec::tree::state_size);
      spec::tree::set_number(mode, number++, own);
      const bool is_whole = out.size() - at >= step;
      if (!is_whole) cuts_[cut_count_++] = {own, &out[at], out.size() - at};
      lanes_[count++] = {own, block, nullptr, is_whole ? &out[at] : own};
      if (count == room_) count_ = std::exchange(count, 0), flush();
      if (at % report_size == report_size - step) call_.count(report_size / step);
    }
    count_ = count;
  }

  [[gnu::noinline]] void flush() {
    run_all(ladder_, widest_, lanes_.begin(), std::exchange(count_, 0), 1);
    for (const Copy cut : std::span(cuts_).first(std::exchange(cut_count_, 0)))
      runtime::copy_short(cut.from, cut.size, cut.to);
  }

 private:
  using Use = Hasher::Use;
  static constexpr size_t most_lanes = 32;
  struct Copy {
    const uint8_t* from;
    uint8_t* to;
    size_t size;
  };

  const Call& call_;
  const Ladder& ladder_;
  const Kernel& widest_;
  size_t room_, count_ = 0, cut_count_ = 0;
  LaneTable<most_lanes> lanes_;
  std::array<Copy, most_lanes> cuts_;  // of the blocks that are wanted only in part
  alignas(64) std::array<spec::tree::Block, most_lanes> states_;
};

}  // namespace hashjit::engine
