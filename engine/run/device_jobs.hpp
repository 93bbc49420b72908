// The jobs of a call that is on a device. The caller has checked the arguments. Where the device fails, these
// throw, and the two for batches have written nothing.
#pragma once

#include "engine/run/call.hpp"
#include "engine/run/uniform_batch.hpp"

namespace hashjit::engine {

void chains_on_device(const Call& call, const Chains& chains);
void layout_on_device(const Call& call, const codegen::Shape& shape, const JobInputs& jobs, size_t count,
                      uint8_t* out);
void fixed_on_device(const Call& call, const uint8_t* data, size_t size, size_t count, uint8_t* out);

}  // namespace hashjit::engine
