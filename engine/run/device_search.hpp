// The stages of one search, on the hash's device.
#pragma once

#include <cstdint>

#include "engine/run/hasher.hpp"
#include "engine/run/progress.hpp"

namespace hashjit::engine {

// The longest run of at most so many counters that a search kernel can take, on the CPU or a device.
uint32_t run_within(double most);

class DeviceSearch {
 public:
  DeviceSearch(const Hasher& hasher, Progress& progress) : hasher_(hasher), progress_(progress) {}

  // Tries `count` counters from the lane's, and gives how many miss before the first hit.
  uint64_t run_stage(const codegen::Shape& shape, const codegen::Lane& lane, uint64_t count);

 private:
  const Hasher& hasher_;
  Progress& progress_;
  double rounds_ = 0;  // in the next launch, once the first has been sized
};

}  // namespace hashjit::engine
