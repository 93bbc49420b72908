// The parts of a batch's messages, and how they are put together.
#pragma once

#include <hashjit/hashjit.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/run/call.hpp"

namespace hashjit::engine {

using Parts = std::span<const hashjit_part>;

inline size_t size_of(const hashjit_part& part, size_t index) {
  if (part.pointers != nullptr) return part.sizes[index];
  return part.offsets != nullptr ? part.offsets[index + 1] - part.offsets[index] : part.size;
}

inline const uint8_t* data_of(const hashjit_part& part, size_t index) {
  if (part.pointers != nullptr) return static_cast<const uint8_t*>(part.pointers[index]);
  return static_cast<const uint8_t*>(part.data) +
         (part.offsets != nullptr ? part.offsets[index] : index * part.stride);
}

// Gives `work` a copy of the part in a branch for its form, so that a loop inside needn't ask for each piece.
[[gnu::always_inline]] inline auto by_form(const hashjit_part part, const auto& work) {
  // NOLINTBEGIN(bugprone-branch-clone): each branch is compiled apart
  if (part.pointers != nullptr) return work(part);
  return part.offsets != nullptr ? work(hashjit_part{.data = part.data, .offsets = part.offsets})
                                 : work(hashjit_part{part.data, part.size, part.stride});
  // NOLINTEND(bugprone-branch-clone)
}

inline size_t message_size(Parts parts, size_t index) {
  size_t size = 0;
  for (const hashjit_part& part : parts) size += size_of(part, index);
  return size;
}

// Returns the end of what it wrote.
uint8_t* join_message(Parts parts, size_t index, uint8_t* to);

// Joins the parts of messages, in one thread's buffers.
class Joiner {
 public:
  static constexpr size_t room = size_t{1} << 18;

  explicit Joiner(bool has_secrets) : has_secrets_(has_secrets) {}
  ~Joiner() {
    if (has_secrets_ && bytes_) spec::wipe(bytes_.get(), most_used_);
  }

  // Joins the first of these messages that fit, and returns how many. That is 0 where the first is too long.
  size_t join(Parts parts, JobRange range);
  [[nodiscard]] hashjit_part joined() const { return {.data = bytes_.get(), .offsets = offsets_.data()}; }

 private:
  std::unique_ptr<uint8_t[]> bytes_;  // NOLINT(modernize-avoid-c-arrays): a vector would clear them
  std::vector<uint64_t> offsets_;
  bool has_secrets_;
  size_t most_used_ = 0;
};

// The kernels for messages of one size.
struct SizedKernels {
  const Ladder* ladder = nullptr;
  const Kernel* widest = nullptr;

  // The stack that `run` takes for so many messages, for Call::run.
  [[nodiscard]] size_t stack(size_t count) const;

  // Reads the messages where they lie, unless they are apart or `out` replaces them.
  void run(const uint8_t* midstates, Parts parts, JobRange range, uint8_t* out) const;
};

}  // namespace hashjit::engine
