// Whole messages of any lengths, side by side on the `blocks` kernels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/run/hasher.hpp"
#include "engine/run/jobs.hpp"

namespace hashjit::engine {

// A table of messages. Without `pointers`, they lie back to back: at `offsets`, or else all of one size.
struct Messages {
  const void* const* pointers = nullptr;
  const size_t* sizes = nullptr;
  const uint8_t* first = nullptr;
  const uint64_t* offsets = nullptr;
  size_t size = 0;

  [[nodiscard]] size_t size_of(size_t index) const {
    if (pointers != nullptr) return sizes[index];
    return offsets != nullptr ? offsets[index + 1] - offsets[index] : size;
  }
  [[nodiscard]] const uint8_t* data_of(size_t index) const {
    if (pointers != nullptr) return static_cast<const uint8_t*>(pointers[index]);
    return first + (offsets != nullptr ? offsets[index] : index * size);
  }
};

// Hashes the cursor's messages on this thread. `widest` is of the hasher's `blocks` ladder. Only a
// tree of several chunks can fail, for want of memory.
//
// With `key_state`, each message follows the block of an HMAC key, which left that state, and `widest` is of
// `keyed_blocks`. No message may then need a tree, or be empty in a mode that closes.
void digest_messages(const Hasher& hasher, const Kernel& widest, const Messages& messages, JobCursor cursor,
                     Cut cut, uint8_t* out, const State* key_state = nullptr);
// The stack that its own frames take, for a caller that must wipe them.
size_t digest_messages_stack();

// In order, on this thread and in one lane.
void digest_one_by_one(const Hasher& hasher, const Messages& messages, size_t count, uint8_t* out);

void digest_many(const Hasher& hasher, const void* const* data, const size_t* sizes, size_t count,
                 uint8_t* out);

void digest_packed(const Hasher& hasher, const uint8_t* data, const uint64_t* offsets, size_t count,
                   uint8_t* out);

// Writes `out_size` bytes of each message's output.
void xof_many(const Hasher& hasher, const void* const* data, const size_t* sizes, size_t count, uint8_t* out,
              size_t out_size);

}  // namespace hashjit::engine
