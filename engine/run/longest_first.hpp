// Hands out jobs so that those which share a kernel are about equally long.
//
// A kernel call stops when its shortest job ends. With dozens of lanes and jobs of any lengths, that is after
// nearly every iteration. So each window of jobs is sorted, by counting. The longest come first, which also
// leaves the shortest to fill the lanes at the end.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>

#include "engine/run/call.hpp"

namespace hashjit::engine {

inline constexpr size_t sorting_window = 1024;
inline constexpr size_t sorting_stack = 7 * sorting_window;  // for a LongestFirst and its counts

// A sorter stands in for a JobCursor. `Length` gives a job's iterations, from its number. It may also have:
//   size_t sift(JobRange, uint16_t* rest)  does some jobs at once, and lists the others' places in the range
//   void prefetch(size_t job)              is called about one kernel's worth of jobs ahead
template <class Length>
class LongestFirst {
 public:
  LongestFirst(const JobCursor& cursor, size_t lanes, Length& length)
      : cursor_(cursor), lanes_(lanes), length_(length) {}

  [[nodiscard]] size_t share() const { return cursor_.share(); }
  [[nodiscard]] size_t expected() const { return count_ - taken_ + cursor_.expected(); }

  [[gnu::always_inline]] bool take(size_t& job) {
    if (taken_ == count_ && !next_window()) return false;
    if constexpr (has_extras) {
      if (taken_ + lanes_ < count_) length_.prefetch(first_ + order_[taken_ + lanes_]);
    }
    job = first_ + order_[taken_++];
    return true;
  }

 private:
  static constexpr bool has_extras = requires(Length length) { length.prefetch(0); };

  [[gnu::noinline]] bool next_window() {
    for (taken_ = count_ = 0; count_ == 0;) {
      const JobRange window = cursor_.take_range(sorting_window);
      if (!window) return false;
      first_ = window.begin;
      if constexpr (has_extras) {
        count_ = length_.sift(window, order_.data());
      } else {
        std::iota(order_.data(), order_.data() + (count_ = window.size()), 0);
      }
    }
    if (count_ > lanes_ && lanes_ > 1 && lengths_differ()) sort();
    return true;
  }

  // Most batches have one length, and a sample shows that for little.
  [[nodiscard]] bool lengths_differ() const {
    constexpr size_t samples = 16;
    const uint64_t first = length_(first_ + order_[0]);
    for (size_t i = 1; i < count_; i += count_ / samples | 1) {
      if (length_(first_ + order_[i]) != first) return true;
    }
    return false;
  }

  // Exact up to 63, and then in 32 steps for each doubling. Beyond the last key, any order makes long calls.
  static uint8_t key_of(uint64_t length) {
    const auto shift = static_cast<uint64_t>(std::bit_width(length | 63)) - 6;
    return static_cast<uint8_t>(std::min<uint64_t>(32 * shift + (length >> shift), UINT8_MAX));
  }

  void sort() {
    const size_t count = count_;
    std::array<uint8_t, sorting_window> keys;
    uint8_t least = key_of(length_(first_ + order_[0])), most = least;
    for (size_t i = 0; i < count; ++i) keys[i] = key_of(length_(first_ + order_[i]));
    for (size_t i = 0; i < count; ++i) least = std::min(least, keys[i]), most = std::max(most, keys[i]);

    std::array<uint32_t, UINT8_MAX + 1> places;
    std::fill(places.begin() + least, places.begin() + most + 1, 0);
    for (size_t i = 0; i < count; ++i) ++places[keys[i]];
    uint32_t longer = 0;
    for (size_t key = most + 1; key-- > least;) longer += std::exchange(places[key], longer);
    std::array<uint16_t, sorting_window> unsorted;
    std::copy_n(order_.data(), count, unsorted.data());
    for (size_t i = 0; i < count; ++i) order_[places[keys[i]]++] = unsorted[i];
  }

  JobCursor cursor_;
  size_t lanes_;
  Length& length_;
  size_t first_ = 0;              // the window's first job
  size_t count_ = 0, taken_ = 0;  // of `order_`
  std::array<uint16_t, sorting_window> order_;
};

}  // namespace hashjit::engine
