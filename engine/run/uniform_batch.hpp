// Jobs that all have one shape, whose kernels step through them by themselves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "engine/errors.hpp"
#include "engine/kernels/ladder.hpp"
#include "engine/run/progress.hpp"

namespace hashjit::engine {

// What a layout's jobs read. All share the midstates, and any secret that lies behind them.
struct JobInputs {
  const uint8_t* midstates = nullptr;
  const uint8_t* inputs = nullptr;
  const uint64_t* counters = nullptr;

  [[nodiscard]] JobInputs from(size_t job, size_t input_size) const {
    return {midstates, inputs + job * input_size, counters != nullptr ? counters + job : nullptr};
  }
};

struct Chains {
  uint8_t* values = nullptr;
  const uint64_t* iterations = nullptr;
  size_t count = 0;
  JobInputs inputs{};
  // If set, any thread asks this before a chain's first slice and after each. At the chain's end its value is
  // final. False gives the chain up.
  std::function<bool(size_t chain, bool at_end)> is_wanted = nullptr;
  Progress* progress = nullptr;  // in place of the hash's own
  // If set, a device calls this each time that it has asked `is_wanted` about all the chains of a launch.
  std::function<void()> after_asking = nullptr;
};

// Checks the fields that the ladder's shape uses, for a job to each result, and returns only those.
JobInputs require_inputs(const Ladder& ladder, JobInputs jobs, const Results& results);

// Runs the jobs on this thread, on `widest` for as long as they fill it, and can't fail.
void run_batch(const Ladder& ladder, const Kernel& widest, JobInputs jobs, size_t count, uint8_t* out);

}  // namespace hashjit::engine
