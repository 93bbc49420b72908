// The jobs of a call that is on a device. The caller has checked the arguments. Where the device fails, these
// throw, and the two for batches have written nothing.
#pragma once

#include "engine/run/call.hpp"
#include "engine/run/uniform_batch.hpp"

namespace hashjit::engine {

// The most work for a launch that no timing has gone before.
size_t rounds_in_a_first_launch(const Device& device);
// The factor from a launch's work to the next one's, where its kernel ran for `seconds`. Copies and the
// driver's delays aren't in that time, since no shorter launch would lessen them.
double growth_after(double seconds);

void chains_on_device(const Call& call, const Chains& chains);
void layout_on_device(const Call& call, const codegen::Shape& shape, const JobInputs& jobs, size_t count,
                      uint8_t* out);
void fixed_on_device(const Call& call, const uint8_t* data, size_t size, size_t count, uint8_t* out);

}  // namespace hashjit::engine
