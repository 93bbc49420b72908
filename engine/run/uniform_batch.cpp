// A batch kernel steps through its items by itself, so a whole range of them is one call.
#include "engine/run/uniform_batch.hpp"

#include "engine/run/lanes.hpp"

namespace hashjit::engine {

JobInputs require_inputs(const Ladder& ladder, JobInputs jobs, const Results& results) {
  const auto require = [&](const void* items, size_t count, size_t size, const char* name) {
    require_array(items, count, size, name);
    results.require_apart(items, count * size, name);
  };
  const codegen::Regions& regions = ladder.regions();
  results.require();
  require(jobs.midstates, results.count != 0 ? 1 : 0, regions.state.size, "midstates");
  require(jobs.inputs, results.count, regions.input.size, "inputs");
  if (regions.counter.size == 0) return {jobs.midstates, jobs.inputs, nullptr};
  require(jobs.counters, results.count, sizeof *jobs.counters, "counters");
  return jobs;
}

void run_batch(const Ladder& ladder, const Kernel& widest, JobInputs jobs, size_t count, uint8_t* out) {
  const size_t input_size = ladder.regions().input.size, digest_size = ladder.regions().output.size;
  LaneTable<> lanes;
  for (const Kernel* kernel = &widest; count != 0;) {
    if (count < kernel->lanes()) kernel = &ladder.narrower(count, *kernel, 1);
    const size_t working = std::min(count, kernel->lanes()), rounds = count / working;
    for (size_t i = 0; i < working; ++i) {
      const JobInputs job = jobs.from(i, input_size);
      lanes[i] = {job.midstates, job.inputs, job.counters, out + i * digest_size};
    }
    run_kernel(*kernel, lanes.begin(), working, rounds);
    const size_t done = working * rounds;
    jobs = jobs.from(done, input_size);
    out += done * digest_size;
    count -= done;
  }
}

}  // namespace hashjit::engine
