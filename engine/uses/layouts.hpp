// A batch of a layout's jobs.
#pragma once

#include "engine/run/hasher.hpp"
#include "engine/run/uniform_batch.hpp"

namespace hashjit::engine {

// Checks the jobs, and hashes them with the ladder's kernels.
void digest_layout(const Hasher& hasher, const Ladder& ladder, JobInputs jobs, size_t count, uint8_t* out);

}  // namespace hashjit::engine
