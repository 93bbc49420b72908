// Chains and equal-length batches on a hasher's device. The caller has checked the arguments. Where the
// device fails, these throw, and have written nothing.
#pragma once

#include "engine/run/hasher.hpp"
#include "engine/run/job_arguments.hpp"

namespace hashjit::engine {

// With a watcher, values do change as the chains go, since it reads them.
void chains_on_device(const Hasher& hasher, const codegen::Shape& shape, const Chains& chains);

void layout_on_device(const Hasher& hasher, const codegen::Shape& shape, const JobInputs& jobs, size_t count,
                      uint8_t* out);
void fixed_on_device(const Hasher& hasher, const uint8_t* data, size_t size, size_t count, uint8_t* out);

}  // namespace hashjit::engine
