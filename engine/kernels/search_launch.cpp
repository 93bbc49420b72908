// All work items share the lane's bytes, and one word of output, which each hit lowers.
#include "engine/kernels/search_launch.hpp"

namespace hashjit::engine {

SearchOutcome launch_search(const DeviceKernel& kernel, const codegen::Lane& lane, uint32_t count,
                            uint32_t run) {
  const codegen::Regions regions = codegen::regions_of(kernel.spec, kernel.shape);
  uint32_t misses = count;
  const Launch launch = {.jobs = static_cast<size_t>((*lane.counter % run + count - 1) / run + 1),
                         .states = {lane.state, regions.state.size},
                         .inputs = {lane.input, regions.input.size},
                         .counters = {lane.counter, 1},
                         .counts = {&run, 1},
                         .outputs = {reinterpret_cast<uint8_t*>(&misses), sizeof misses}};
  const double seconds = kernel.launch(launch);
  return {misses, seconds};
}

}  // namespace hashjit::engine
