// Chooses plans by estimating them on a model of the core. The planner is deterministic, and never asks
// about the host, so that it can plan for any machine.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "codegen/plan.hpp"
#include "codegen/planning/backend.hpp"
#include "codegen/shape.hpp"
#include "codegen/target.hpp"
#include "spec/spec.hpp"

namespace hashjit::codegen {

struct Choice {
  Backend backend = Backend::scalar;  // never `automatic`
  Target target;                      // the machine's features that the backend may use
  Plan plan;
  size_t min_jobs = 1;  // with fewer jobs than this, a later rung is faster
  std::string reason;
  double cost = 1;  // the estimated cycles of one iteration, in all lanes
};

// The plans for a shape, widest first. A caller takes the first rung whose `min_jobs` it has; that may leave
// lanes spare. The last rung has one lane. `backend` is native or `automatic`, and `max_lanes` 0 is no
// limit. Throws Unsupported with the obstacle.
std::vector<Choice> ladder(const spec::Spec& spec, const Shape& shape, const Target& machine, Backend backend,
                           unsigned max_lanes);

// What tuning tries in place of the ladder's first rung, which comes first. With `max_lanes` 1 that is the
// one-lane rung.
std::vector<Choice> candidates(const spec::Spec& spec, const Shape& shape, const Target& machine,
                               Backend backend, unsigned max_lanes);

// The ladder with a tuned plan as its first rung, and the default rungs that are narrower below it.
std::vector<Choice> ladder_under(const Choice& top, const spec::Spec& spec, const Shape& shape,
                                 const Target& machine, Backend backend);

}  // namespace hashjit::codegen
