// Cuts long work into slices, and hears signals between them. All of it runs without the GIL.
#pragma once

#include "gil.hpp"

namespace hashjit::python {

// Sizes each slice by the speed of the one before, since a block takes from a nanosecond on many cores to
// many microseconds in a long portable hash. Slices of 50 ms repay the start of threads or of a device.
class Pace {
 public:
  // Most calls are no longer than this, and so aren't cut at all.
  static constexpr uint64_t first_blocks = 1 << 18;

  // How many items of so many blocks the next slice should take. It is at least one.
  [[nodiscard]] uint64_t items(uint64_t blocks_each) const {
    return std::max<uint64_t>(blocks_ / blocks_each, 1);
  }

  template <class Slice>
  void run(uint64_t blocks, Slice slice) {
    constexpr double wanted_seconds = 0.05, least_blocks = 1 << 14, most_growth = 4;
    const auto start = std::chrono::steady_clock::now();
    slice();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    const double fitting = static_cast<double>(blocks) * wanted_seconds / std::max(taken.count(), 1e-9);
    blocks_ =
        static_cast<uint64_t>(std::clamp(fitting, least_blocks, most_growth * static_cast<double>(blocks_)));
    hear_signals();
  }

 private:
  uint64_t blocks_ = first_blocks;
};

// Calls `run(first, count)` on consecutive runs of the items. It does so at least once, so that the library
// checks the arguments of an empty call too.
template <class Run>
void in_slices(size_t items, uint64_t blocks_each, Run run) {
  if (items <= Pace::first_blocks / blocks_each) return run(0, items);
  Pace pace;
  for (size_t first = 0, count = 0; first < items; first += count) {
    count = std::min<uint64_t>(items - first, pace.items(blocks_each));
    pace.run(count * blocks_each, [&] { run(first, count); });
  }
}

// Most calls do, and are spared the clock and the copy of their counts.
inline bool fit_first_slice(std::span<const uint64_t> steps, uint64_t blocks_a_step) {
  uint64_t room = Pace::first_blocks / blocks_a_step;
  for (const uint64_t count : steps) {
    if (count > room) return false;
    room -= count;
  }
  return true;
}

// For jobs that are long themselves, and must advance side by side to fill lanes and threads. Job i has
// `left[i]` steps to go, and `advance(first, steps)` takes `steps[i]` of those of job `first + i`.
template <class Advance>
void in_turns(std::span<uint64_t> left, uint64_t blocks_a_step, Advance advance) {
  // The last jobs run in fewer lanes than those that set the pace, so a turn has a limit of its own.
  constexpr uint64_t most_jobs = 1 << 16, most_blocks_a_turn = 1 << 21;
  if (fit_first_slice(left, blocks_a_step)) return advance(0, left);
  Pace pace;
  std::vector<uint64_t> steps;
  for (size_t first = 0; first < left.size(); first += steps.size()) {
    const std::span<uint64_t> group = left.subspan(first, std::min<size_t>(left.size() - first, most_jobs));
    steps.resize(group.size());
    size_t unfinished = group.size();
    do {
      const uint64_t turn = std::min(pace.items(std::max<size_t>(unfinished, 1) * blocks_a_step),
                                     1 + (most_blocks_a_turn / blocks_a_step));
      uint64_t taken = 0;
      unfinished = 0;
      for (size_t i = 0; i < group.size(); ++i) {
        steps[i] = std::min(group[i], turn);
        taken += steps[i];
        group[i] -= steps[i];
        unfinished += group[i] != 0 ? 1 : 0;
      }
      pace.run(taken * blocks_a_step, [&] { advance(first, std::span<const uint64_t>(steps)); });
    } while (unfinished != 0);
  }
}

// Bytes are cut and counted in blocks of this size, whatever the hash's own.
inline constexpr size_t nominal_block_size = 64;
inline constexpr size_t first_slice_size = Pace::first_blocks * nominal_block_size;

inline uint64_t blocks_in(size_t size) { return 1 + (size / nominal_block_size); }

inline void update_in_slices(Stream& stream, View data) {
  in_slices(blocks_in(data.size()), 1, [&](size_t first, size_t count) {
    const View rest = data.subspan(first * nominal_block_size);
    stream.update(rest.first(std::min(rest.size(), count * nominal_block_size)));
  });
}

inline void squeeze_in_slices(Stream& stream, std::span<uint8_t> out) {
  in_slices(blocks_in(out.size()), 1, [&](size_t first, size_t count) {
    const std::span<uint8_t> rest = out.subspan(first * nominal_block_size);
    stream.squeeze(rest.first(std::min(rest.size(), count * nominal_block_size)));
  });
}

inline void update_in_turns(std::span<Stream* const> streams, std::vector<View> rests) {
  constexpr size_t step_size = 16 * nominal_block_size;
  std::vector<uint64_t> left;
  for (const View rest : rests) left.push_back(1 + (rest.size() / step_size));
  in_turns(left, step_size / nominal_block_size, [&](size_t first, std::span<const uint64_t> steps) {
    std::vector<View> pieces;
    for (size_t i = 0; i < steps.size(); ++i) {
      View& rest = rests[first + i];
      pieces.emplace_back(rest.first(std::min<uint64_t>(rest.size(), steps[i] * step_size)));
      rest = rest.subspan(pieces.back().size());
    }
    Stream::update_many(streams.subspan(first, steps.size()), pieces);
  });
}

}  // namespace hashjit::python
