// The OpenCL provider, which offers devices. Only opencl.cpp and opencl_calls.cpp need OpenCL itself.
#pragma once

#include <memory>
#include <vector>

#include "engine/kernels/device.hpp"
#include "engine/kernels/provider.hpp"

namespace hashjit::engine {

extern const Provider opencl_provider;

// The functions below load OpenCL's drivers, and throw codegen::Unsupported where there is no device.

// Asks the drivers for the devices that can compile and run a kernel now, GPUs first.
std::vector<std::unique_ptr<Device>> find_opencl_devices(bool multiplier);
// The first answer to that, which is kept as long as the process lives.
std::vector<Device*> opencl_devices(bool multiplier = false);
// Counted from 1; 0 is the first too.
Device& opencl_device(unsigned number);
// The same hardware under the plan `multiplier=1`. Each plan has a Device of its own, and so its own kernels.
Device& opencl_device_with_multiplier(unsigned number);

}  // namespace hashjit::engine
