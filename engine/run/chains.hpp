// Chains of any lengths, side by side: plain ones, and those of a layout.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/run/hasher.hpp"
#include "engine/run/job_arguments.hpp"
#include "engine/run/uniform_batch.hpp"

namespace hashjit::engine {

// What a call ran on.
struct Effort {
  unsigned threads = 1;
  const KernelReport* kernel = nullptr;  // the one that each thread started on; null for a device, or no work
};

// Every chain of the engine goes through here, a proof's too. Unwatched, it fails only before it writes.
Effort run_chains(const Hasher& hasher, const Ladder& ladder, Chains chains);

}  // namespace hashjit::engine
