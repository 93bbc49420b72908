// Hands out jobs so that those which share a kernel are about equally long.
//
// A kernel call stops when its shortest job ends. With dozens of lanes and jobs of any lengths, that is after
// nearly every iteration. So each window of a few hundred jobs is sorted, by counting. The longest come
// first, which also leaves the shortest to fill the lanes at the end.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "engine/run/call.hpp"

namespace hashjit::engine {

inline constexpr size_t sorting_stack = 4096;  // for a LongestFirst and its counts

// A sorter stands in for a JobCursor. `Length` gives a job's iterations, from its number.
template <class Length>
class LongestFirst {
 public:
  LongestFirst(const JobCursor& cursor, size_t lanes, Length length)
      : cursor_(cursor), lanes_(lanes), length_(length) {}

  [[nodiscard]] size_t share() const { return cursor_.share(); }
  [[nodiscard]] size_t expected() const { return window_.size() - taken_ + cursor_.expected(); }

  bool take(size_t& job) {
    if (taken_ == window_.size() && !next_window()) return false;
    job = window_.begin + (reordered_ ? order_[taken_] : taken_);
    ++taken_;
    return true;
  }

 private:
  static constexpr size_t window_size = 512;
  static constexpr uint64_t longest = UINT8_MAX;  // Jobs beyond this make long calls in any order.

  [[gnu::noinline]] bool next_window() {
    window_ = cursor_.take_range(window_size);
    taken_ = 0;
    reordered_ = worth_sorting();
    if (reordered_) sort();
    return window_.size() != 0;
  }

  // Sorting pays only with many lanes, and lengths that differ much. A sample shows that for little.
  [[nodiscard]] bool worth_sorting() const {
    constexpr size_t least_lanes = 8, least_spread = 8, samples = 32;
    if (lanes_ < least_lanes || window_.size() <= lanes_) return false;
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t job = window_.begin; job < window_.end; job += window_.size() / samples | 1) {
      const uint64_t length = length_(job);
      least = std::min(least, length), most = std::max(most, length);
    }
    return most - least >= least_spread;
  }

  void sort() {
    const size_t count = window_.size();
    std::array<uint8_t, window_size> lengths;
    uint8_t least = longest, most = 0;
    for (size_t i = 0; i < count; ++i)
      lengths[i] = static_cast<uint8_t>(std::min<uint64_t>(length_(window_.begin + i), longest));
    for (size_t i = 0; i < count; ++i) least = std::min(least, lengths[i]), most = std::max(most, lengths[i]);

    std::array<uint32_t, longest + 1> places;
    std::fill(places.begin() + least, places.begin() + most + 1, 0);
    for (size_t i = 0; i < count; ++i) ++places[lengths[i]];
    uint32_t longer = 0;
    for (size_t length = most + 1; length-- > least;) longer += std::exchange(places[length], longer);
    for (size_t i = 0; i < count; ++i) order_[places[lengths[i]]++] = static_cast<uint16_t>(i);
  }

  JobCursor cursor_;
  size_t lanes_;
  Length length_;
  JobRange window_;
  size_t taken_ = 0;  // of the window
  bool reordered_ = false;
  std::array<uint16_t, window_size> order_;
};

}  // namespace hashjit::engine
