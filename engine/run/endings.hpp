// Gathers the ends of messages until they fill a kernel, which pads them and writes their results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/run/lanes.hpp"

namespace hashjit::engine {

// The kernels that end a batch's messages, which as a rule are those for `messages`. C++ pads the tails for
// the kernels for `blocks` instead where the results aren't digests, where the code isn't our own, and where
// messages are so long that a second kernel would never repay compiling.
struct EndingKernels {
  // Compiles nothing.
  EndingKernels(const Hasher& hasher, Cut wanted, bool is_keyed, double average);

  Cut cut;
  size_t average_size;
  bool pad_themselves;
  size_t short_size;  // A message below this size goes to them whole.
  const Ladder& ladder;
  const Kernel* widest = nullptr;  // Set it before any work begins.
};

class Endings {
 public:
  // The room holds whole sets of the widest kernel's lanes, and only one if C++ pads. Where all endings are
  // known to pad to one count of blocks, `blocks` says so.
  Endings(const Call& call, const EndingKernels& kernels, std::span<Lane> room, uint64_t blocks = 0)
      : hasher_(call.hasher()), kernels_(kernels), tally_(call), lanes_(room), blocks_(blocks) {}

  // Where the next ending goes. Its lane has a MessageEnd, and its state must stay until it has run.
  [[nodiscard]] Lane* next() { return &lanes_[count_]; }
  [[nodiscard]] size_t count() const { return count_; }
  [[nodiscard]] size_t room_left() const { return lanes_.size() - count_; }

  // Takes so many lanes from `next` on.
  void add(size_t count) {
    if ((count_ += count) == lanes_.size()) flush();
  }
  // Runs what is left here and in the other, in one last call.
  void finish_with(Endings& other);

 private:
  void flush();
  void pad_and_run(size_t count);

  const Hasher& hasher_;
  const EndingKernels& kernels_;
  Tally tally_;
  std::span<Lane> lanes_;
  uint64_t blocks_;
  size_t count_ = 0;
};

// The stack that padding in C++ takes.
inline constexpr size_t padding_stack =
    lane_states_size + spec::Mode::max_tail_blocks * max_lanes * usual_block_size + 2 * sizeof(LaneTable<>);

}  // namespace hashjit::engine
