// Gathers nodes of BLAKE3's trees, which are one block each, until they fill a kernel.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "engine/run/lanes.hpp"
#include "spec/tree.hpp"

namespace hashjit::engine {

class NodeQueue {
 public:
  // Chunks lie 1 KiB apart, so more of them in one call would evict each other from the first cache.
  static constexpr size_t most_lanes = 32;

  // Gets the kernel for about so many jobs at once, and so may fail. The usual block function gives only the
  // first half of a block of output, and `is_long` asks for all of it.
  NodeQueue(const Call& call, size_t jobs, double blocks, bool is_long)
      : call_(call),
        mode_(call.hasher().mode()),
        ladder_(call.hasher().ladder(is_long ? (call.is_secret() ? Use::keyed_root : Use::root)
                                             : (call.is_secret() ? Use::keyed_blocks : Use::blocks))),
        widest_((ladder_.expect(blocks), ladder_.for_jobs(std::min(jobs, most_lanes)))),
        state_size_(ladder_.regions().output.size),
        room_(widest_.lanes() < most_lanes ? most_lanes - most_lanes % widest_.lanes() : most_lanes) {}

  [[nodiscard]] size_t room() const { return room_; }
  void run(const Lane* lanes, size_t jobs, uint64_t blocks) const {
    run_all(ladder_, widest_, lanes, jobs, blocks);
  }

  // The state and the block must stay until the next flush, by which `out` has the start of the result.
  [[gnu::always_inline]] void add(const uint8_t* state, const uint8_t* block, std::span<uint8_t> out) {
    const size_t at = count_++;
    uint8_t* const result = out.size() == state_size_ ? out.data() : states_[at].data();
    if (result != out.data()) copy_afterwards(result, out);
    lanes_[at] = {state, block, nullptr, result};
    if (at + 1 == room_) flush();
  }
  // At most one of these may follow each node.
  void copy_afterwards(const uint8_t* from, std::span<uint8_t> to) {
    copies_[copy_count_++] = {from, to.data(), to.size()};
  }

  // Adds a root's output, from the block `number` on. Only the block must stay.
  [[gnu::always_inline]] void add_root(const uint8_t* state, const uint8_t* block, uint64_t number,
                                       std::span<uint8_t> out) {
    constexpr size_t step = spec::tree::block_size, report_size = 16 * step;
    const spec::Mode mode = mode_;
    for (size_t at = 0; at < out.size(); at += step) {
      uint8_t* const own = states_[count_].data();
      std::memcpy(own, state, spec::tree::state_size);
      spec::tree::set_number(mode, number++, own);
      add(own, block, out.subspan(at, std::min(step, out.size() - at)));
      if (at % report_size == report_size - step) call_.count(report_size / step);
    }
  }

  [[gnu::noinline]] void flush() {
    run(lanes_.begin(), std::exchange(count_, 0), 1);
    for (const Copy copy : std::span(copies_).first(std::exchange(copy_count_, 0)))
      runtime::copy_short(copy.from, copy.size, copy.to);
  }

 private:
  using Use = Hasher::Use;
  struct Copy {
    const uint8_t* from;
    uint8_t* to;
    size_t size;
  };

  const Call& call_;
  const spec::Mode mode_;
  const Ladder& ladder_;
  const Kernel& widest_;
  const size_t state_size_, room_;
  size_t count_ = 0, copy_count_ = 0;
  LaneTable<most_lanes> lanes_;
  std::array<Copy, 2 * most_lanes> copies_;
  alignas(64) std::array<spec::tree::Block, most_lanes> states_;
};

}  // namespace hashjit::engine
