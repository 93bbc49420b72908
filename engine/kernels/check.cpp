// Kernels have no branch that depends on data, so a few calls reach all of their code.
#include "engine/kernels/check.hpp"

#include <algorithm>
#include <array>

#include "engine/kernels/lane_buffers.hpp"
#include "engine/kernels/providers/portable.hpp"
#include "engine/kernels/search_launch.hpp"

namespace hashjit::engine {
namespace {

// Gives each side its own copy of the buffers, and compares all that either may have written.
bool write_the_same(LaneBuffers actual, const auto& run_reference, const auto& run_kernel) {
  LaneBuffers expected = actual;
  run_reference(expected.lanes());
  run_kernel(actual);
  return actual.guarded_outputs == expected.guarded_outputs;
}

// Each lane has a hit among its first three counters. Short runs share those among work items, and a long one
// carries in the kernel's loop.
bool searches_the_same(const DeviceKernel& kernel) {
  constexpr uint32_t count = 4;
  LaneBuffers buffers(kernel.spec, kernel.shape, 3, count);
  return std::ranges::all_of(buffers.lanes(), [&](codegen::Lane lane) {
    uint64_t misses = 0;
    lane.output = reinterpret_cast<uint8_t*>(&misses);
    run_portably(kernel.spec, kernel.shape, &lane, 1, count);
    return launch_search(kernel, lane, count, 2).misses == misses &&
           launch_search(kernel, lane, count, codegen::Counter::decimal_lap).misses == misses;
  });
}

}  // namespace

bool agrees_with_portable(const spec::Spec& spec, const codegen::Shape& shape, codegen::KernelFunction kernel,
                          size_t lane_count) {
  // One iteration skips a rotated loop, and three go round any loop.
  const uint64_t least = least_count(spec, shape);
  return std::ranges::all_of(std::array{least, least + 2}, [&](uint64_t count) {
    return write_the_same(
        {spec, shape, lane_count, count},
        [&](const auto& lanes) { run_portably(spec, shape, lanes.data(), lane_count, count); },
        [&](LaneBuffers& buffers) { call_generated(kernel, buffers.lanes().data(), count); });
  });
}

bool agrees_with_portable(const DeviceKernel& kernel) {
  if (kernel.shape.kind == codegen::Shape::Kind::search) return searches_the_same(kernel);
  constexpr size_t jobs = 3;
  // On a device each job has its own count, but a job of a batch is always one message.
  const bool batch = kernel.shape.kind == codegen::Shape::Kind::batch;
  const std::array<uint32_t, jobs> counts = {1, batch ? 1U : 3U, batch ? 1U : 2U};
  LaneBuffers start(kernel.spec, kernel.shape, jobs, std::ranges::max(counts));
  start.counters = {0x0123456789abcdef, UINT32_MAX, UINT64_MAX};
  const bool share_states = kernel.shape.kind != codegen::Shape::Kind::blocks;
  return write_the_same(
      start,
      [&](std::vector<codegen::Lane> lanes) {
        for (size_t job = 0; job < jobs; ++job) {
          if (share_states) lanes[job].state = lanes[0].state;
          run_portably(kernel.spec, kernel.shape, &lanes[job], 1, counts[job]);
        }
      },
      [&](LaneBuffers& buffers) {
        kernel.launch({jobs, buffers.states, buffers.inputs, buffers.counters, counts, buffers.outputs()});
      });
}

}  // namespace hashjit::engine
