// Whole messages of any lengths, side by side on the `blocks` kernels.
#pragma once

#include <hashjit/hashjit.h>

#include <cstddef>
#include <cstdint>

#include "engine/run/call.hpp"
#include "engine/run/partial_hash.hpp"

namespace hashjit::engine {

inline size_t size_of(const hashjit_part& part, size_t index) {
  if (part.pointers != nullptr) return part.sizes[index];
  return part.offsets != nullptr ? part.offsets[index + 1] - part.offsets[index] : part.size;
}

inline const uint8_t* data_of(const hashjit_part& part, size_t index) {
  if (part.pointers != nullptr) return static_cast<const uint8_t*>(part.pointers[index]);
  return static_cast<const uint8_t*>(part.data) +
         (part.offsets != nullptr ? part.offsets[index] : index * part.stride);
}

// Hashes the cursor's messages on this thread, with the call's `blocks` ladder. Each message is one piece of
// the part, behind the prefix if there is one. The result of message `first` goes to `out`, and the others
// follow. Only a message that doesn't fit a lane can fail.
void digest_messages(Call& call, const Prefix* prefix, const hashjit_part& messages, JobCursor&& cursor,
                     Cut cut, uint8_t* out, size_t first = 0);
// The stack that its own frames take, for Call::run.
size_t digest_messages_stack();

}  // namespace hashjit::engine
