// Whole messages of any lengths, side by side in lanes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/run/endings.hpp"
#include "engine/run/one_lane.hpp"
#include "engine/run/parts.hpp"

namespace hashjit::engine {

// Each message is one piece of the part, behind the prefix if there is one. The result of message `first`
// goes to `out`, and the others follow.
struct Messages {
  const Prefix* prefix;
  const hashjit_part& part;
  uint8_t* out;
  size_t first = 0;
};

// Hashes the cursor's messages on this thread. The call's ladder is that of `kernels` if all the messages are
// short, and else that for `blocks`. Only a message that doesn't fit a lane can fail.
void digest_messages(Call& call, const EndingKernels& kernels, const Messages& messages, JobCursor&& cursor);
// The stack that the frames of `digest_messages` take, for Call::run.
size_t digest_messages_stack(const Call& call, const EndingKernels& kernels);

// Hashes BLAKE3's messages and outputs of any sizes, in a Forest, which gets its own kernels and wipes its
// own frames.
void digest_trees(Call& call, const EndingKernels& kernels, const Messages& messages, JobRange range);

}  // namespace hashjit::engine
