// One launch of a device's kernel for the shape `search`.
#pragma once

#include <cstdint>

#include "engine/kernels/device.hpp"

namespace hashjit::engine {

// A kernel counts its misses in 32 bits.
inline constexpr uint32_t most_counters_in_a_launch = uint32_t{1} << 31;

struct SearchOutcome {
  uint32_t misses;  // before the first hit
  double seconds;   // that the kernel ran
};

// Tries `count` counters from the lane's. Each work item takes `run` of them, which must divide
// Counter::decimal_lap.
SearchOutcome launch_search(const DeviceKernel& kernel, const codegen::Lane& lane, uint32_t count,
                            uint32_t run);

}  // namespace hashjit::engine
