// OpenCL's devices.
#pragma once

#include <memory>
#include <vector>

#include "engine/kernels/device.hpp"

namespace hashjit::engine {

// Those that can compile and run a kernel now, GPUs first. Throws codegen::Unsupported if there are none.
std::vector<std::unique_ptr<Device>> find_opencl_devices();

}  // namespace hashjit::engine
