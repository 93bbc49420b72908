// Messages that all have one shape: of equal length, or of a layout.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/errors.hpp"
#include "engine/run/hasher.hpp"
#include "engine/run/job_arguments.hpp"

namespace hashjit::engine {

// Checks the fields that the ladder's shape uses, for a job to each result, and returns only those.
JobInputs require_inputs(const Ladder& ladder, JobInputs jobs, const Results& results);

// On this thread, with a kernel of the ladder for as long as it can be filled. It can't fail.
void run_batch(const Ladder& ladder, const Kernel& widest, JobInputs jobs, size_t count, uint8_t* out);

void digest_layout(const Hasher& hasher, const Ladder& ladder, const JobInputs& jobs, size_t count,
                   uint8_t* out);
void digest_fixed(const Hasher& hasher, const uint8_t* data, size_t size, size_t count, uint8_t* out);

}  // namespace hashjit::engine
