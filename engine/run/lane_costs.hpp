// Weighs the ways to run a few jobs, by the planner's estimates. Nothing here can change a result.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "engine/kernels/ladder.hpp"

namespace hashjit::engine {

// Says whether a few messages are hashed sooner side by side than one after another. To work that out takes
// as long as a short digest, so each count's answer is kept.
class BreakEven {
 public:
  // `blocks` is of all the messages together.
  bool lanes_pay(const Ladder& ladder, size_t messages, double blocks) const {
    if (messages == 0 || messages >= least_blocks_.size()) return messages != 0;
    const float known = least_blocks_[messages].load(std::memory_order_relaxed);
    return blocks > (known != 0 ? known : work_out(ladder, messages));
  }

  // The blocks of so many messages together, up to which lanes are known not to pay.
  [[nodiscard]] float too_few_blocks(size_t messages) const {
    return messages < least_blocks_.size() ? least_blocks_[messages].load(std::memory_order_relaxed) : 0;
  }

 private:
  static constexpr float never = std::numeric_limits<float>::infinity();
  float work_out(const Ladder& ladder, size_t messages) const;

  // For each count of messages, the blocks beyond which lanes pay, or 0 until that is known.
  mutable std::array<std::atomic<float>, max_lanes> least_blocks_{0, never};
};

// The lanes, at most `most_lanes`, on which jobs with so many iterations `left` should take turns. The result
// is 0 where they end sooner if each keeps its lane.
size_t lanes_for_turns(const Ladder& ladder, size_t most_lanes, std::span<const uint64_t> left);

// The iterations for which more jobs than `lanes` can keep them full by taking turns, rounded up.
uint64_t time_for_turns(size_t lanes, std::span<const uint64_t> left);

}  // namespace hashjit::engine
