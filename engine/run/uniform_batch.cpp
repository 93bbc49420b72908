// A batch kernel steps through its items by itself, so a whole range of them is one call.
#include "engine/run/uniform_batch.hpp"

#include "engine/run/lanes.hpp"

namespace hashjit::engine {

JobInputs require_inputs(const Ladder& ladder, JobInputs jobs, const Results& results) {
  const auto require = [&](const void* items, size_t count, size_t size, const char* name) {
    require_array(items, count, size, name);
    results.require_apart(items, count * size, name);
  };
  const codegen::Shape& shape = ladder.key().shape;
  results.require();
  require(jobs.midstates, results.count != 0 ? shape.midstates() : 0, ladder.key().spec.state_size(),
          "midstates");
  require(jobs.inputs, results.count, shape.input_size(), "inputs");
  if (!shape.has_counter()) return {jobs.midstates, jobs.inputs, nullptr};
  require(jobs.counters, results.count, sizeof *jobs.counters, "counters");
  return jobs;
}

void run_batch(const Ladder& ladder, const Kernel& widest, JobInputs jobs, size_t count, uint8_t* out) {
  const size_t input_size = ladder.key().shape.input_size(), digest_size = ladder.key().spec.digest_size();
  LaneTable<> lanes;
  for (const Kernel* kernel = &widest; count != 0;) {
    if (count < kernel->lanes()) kernel = &ladder.narrower(count, *kernel);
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
