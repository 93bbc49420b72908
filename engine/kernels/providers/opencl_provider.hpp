// The OpenCL provider, which offers devices. Only opencl.cpp needs OpenCL itself.
#pragma once

#include <vector>

#include "engine/kernels/device.hpp"
#include "engine/kernels/provider.hpp"

namespace hashjit::engine {

extern const Provider opencl_provider;

// These two load OpenCL's drivers. Both throw codegen::Unsupported where there is no device.

// GPUs come first. A device lives as long as the process.
std::vector<Device*> opencl_devices();
// Counted from 1; 0 is the first too.
Device& opencl_device(unsigned number);

}  // namespace hashjit::engine
