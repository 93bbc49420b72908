// Chains of any lengths, side by side: plain ones, and those of a layout.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/run/call.hpp"
#include "engine/run/uniform_batch.hpp"

namespace hashjit::engine {

// What a call ran on.
struct Effort {
  unsigned threads = 1;
  const KernelReport* kernel = nullptr;  // the one that each thread started on; null for a device, or no work
};

// Every chain of the engine goes through here, a proof's too. A failure leaves the values as they were,
// unless `is_wanted` or `progress` is set.
Effort run_chains(const Hasher& hasher, const Ladder& ladder, Chains chains);

}  // namespace hashjit::engine
