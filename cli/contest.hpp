// Checks the planner's candidates for a shape, and times them against each other.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "engine/kernels/settings.hpp"

namespace hashjit::cli {

struct Timed {
  engine::Choice choice;
  double seconds = 0;  // for one compression in one lane
};

struct Contest {
  Timed standing, winner;  // the default plan stands unless another is clearly faster
  bool disturbed = false;  // then the times prove nothing, and the default plan stands
  size_t timed = 0, candidates = 0;
  std::vector<std::string> faults;  // of the candidates that gave wrong results
};

// Whether a kernel's samples are those of an idle core. There, most lie close to the best.
bool is_steady(std::vector<double> samples);

// Takes about `seconds`, and tries fewer candidates where they are slow to compile. `most_lanes` is 1, or 0
// for no limit. Throws CheckFailed where the default plan itself is wrong.
Contest hold_contest(const spec::Spec& spec, const codegen::Shape& shape,
                     const engine::KernelSettings& settings, unsigned most_lanes, double seconds);

}  // namespace hashjit::cli
