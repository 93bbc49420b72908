// Chooses plans by estimating them on a model of the core. It is deterministic, and never asks
// about the host, so that it can plan for any machine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/plan.hpp"
#include "codegen/planning/backend.hpp"
#include "codegen/shape.hpp"
#include "codegen/target.hpp"
#include "runtime/cpu.hpp"
#include "spec/spec.hpp"

namespace hashjit::engine {

// The widest kernel that the engine drives. Its lane tables live on the stack.
inline constexpr size_t max_lanes = 64;

// The backends that our own encoders serve on an architecture.
std::vector<Backend> native_backends(codegen::Arch arch);

inline codegen::Target target_of(const runtime::Cpu& cpu) {
  return {cpu.arch.value_or(codegen::Arch::x86_64), cpu.features, cpu.core};
}

// Why a native backend can't serve the machine or the spec, or empty where it can.
std::string obstacle(const codegen::Target& machine, Backend backend);
std::string obstacle(const codegen::Target& machine, Backend backend, const spec::Spec& spec);

// The part of the machine that a native backend may use. The backend must have no obstacle.
codegen::Target target_for(const codegen::Target& machine, Backend backend);

struct Choice {
  Backend backend = Backend::scalar;  // never `automatic`
  codegen::Target target;             // the machine's features that the backend may use
  codegen::Plan plan;
  size_t min_jobs = 1;  // with fewer jobs than this, a later rung is faster
  std::string reason;
  double cost = 1;  // the estimated cycles of one iteration, in all lanes
};

// The plans for a shape, widest first. A caller takes the first rung whose `min_jobs` it has; that may leave
// lanes spare. The last rung has one lane. `backend` is native or `automatic`, and `max_lanes` 0 is no
// limit. Throws codegen::Unsupported with the obstacle.
std::vector<Choice> ladder(const spec::Spec& spec, const codegen::Shape& shape,
                           const codegen::Target& machine, Backend backend, unsigned max_lanes);

// What tuning tries in place of the ladder's first rung, which comes first. With `max_lanes` 1 that is the
// one-lane rung.
std::vector<Choice> candidates(const spec::Spec& spec, const codegen::Shape& shape,
                               const codegen::Target& machine, Backend backend, unsigned max_lanes);

// The ladder with a tuned plan as its first rung, and the default rungs that are narrower below it.
std::vector<Choice> ladder_under(const Choice& top, const spec::Spec& spec, const codegen::Shape& shape,
                                 const codegen::Target& machine, Backend backend);

}  // namespace hashjit::engine
