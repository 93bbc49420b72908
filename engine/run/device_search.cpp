// Launches take the counters in order, so the first launch with a hit has the lowest.
#include "engine/run/device_search.hpp"

#include <algorithm>
#include <cmath>

#include "engine/kernels/search_launch.hpp"
#include "engine/run/device_jobs.hpp"
#include "runtime/locks.hpp"

namespace hashjit::engine {
namespace {

// Short runs repeat the work before the kernel's loop, and long ones leave too few work items to fill a GPU.
uint32_t run_for_a_launch(uint32_t counters) { return run_within(std::min(std::cbrt(counters), 250.0)); }

}  // namespace

uint32_t run_within(double most) {
  auto run = static_cast<uint32_t>(std::max(most, 1.0));
  while (codegen::Counter::decimal_lap % run != 0) --run;
  return run;
}

uint64_t DeviceSearch::run_stage(const codegen::Shape& shape, const codegen::Lane& lane, uint64_t count) {
  const runtime::NoCancellation no_cancellation;  // a driver waits in system calls
  const auto kernel = hasher_.device_kernel(shape);
  const size_t blocks = block_count(hasher_.spec(), shape);
  const auto rounds_each = static_cast<double>(blocks * hasher_.spec().rounds);
  if (rounds_ == 0) rounds_ = static_cast<double>(rounds_in_a_first_launch(*hasher_.settings().device));
  for (uint64_t done = 0; done < count;) {
    const auto most =
        static_cast<uint32_t>(std::clamp<double>(rounds_ / rounds_each, 1, most_counters_in_a_launch));
    const auto size = static_cast<uint32_t>(std::min<uint64_t>(count - done, most));
    const uint64_t first = *lane.counter + done;
    const auto [misses, seconds] =
        launch_search(*kernel, {lane.state, lane.input, &first}, size, run_for_a_launch(size));
    if (misses < size) return done + misses;
    // A stage's short last launch says little of the device's speed.
    if (size == most) rounds_ = size * rounds_each * growth_after(seconds);
    done += size;
    progress_.add(uint64_t{size} * blocks);
  }
  return count;
}

}  // namespace hashjit::engine
