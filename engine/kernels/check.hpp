// The check that every kernel passes before it is used, whoever made it and wherever it runs.
#pragma once

#include "engine/kernels/device.hpp"
#include "engine/kernels/provider.hpp"

namespace hashjit::engine {

// The kernel and the portable implementation run on equal data that differs in every lane.
bool agrees_with_portable(const spec::Spec& spec, const codegen::Shape& shape, codegen::KernelFunction kernel,
                          size_t lane_count);
bool agrees_with_portable(const DeviceKernel& kernel);

}  // namespace hashjit::engine
