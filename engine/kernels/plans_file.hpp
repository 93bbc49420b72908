// The plans that `hashjit tune` found fastest: their file, and their place in a ladder. There is a file for
// each function and backend, so that tuning one never rewrites another's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/kernels/planning.hpp"
#include "runtime/cpu.hpp"

namespace hashjit::engine {

struct TunedPlan {
  codegen::Shape shape;
  bool one_lane = false;  // the plan is the ladder's last rung, and else its first
  Backend backend = Backend::scalar;
  codegen::Plan plan;

  bool operator==(const TunedPlan&) const = default;
};

// All that a measurement holds for.
struct TuningKey {
  spec::Spec spec;
  Backend backend = Backend::automatic;
  runtime::Cpu cpu;
  std::string version;  // of hashjit
  std::string planner;  // a fingerprint of the planner's and the compiler's source
};

// Under the user's cache folder. Empty where there is none.
std::string tuning_path(const TuningKey& key);

std::string tuning_text(const TuningKey& key, const std::vector<TunedPlan>& plans);

// Throws std::invalid_argument that says why the text doesn't hold for the key.
std::vector<TunedPlan> parse_tuning(const TuningKey& key, std::string_view text);

struct Tuning {
  std::vector<TunedPlan> plans;
  std::string note;  // where they came from, or why there are none
};

// A file that can't be used is no error.
Tuning load_tuning(const TuningKey& key);

// As `ladder`, with those of the plans that are for the shape and within `most_lanes`.
std::vector<Choice> tuned_ladder(const std::vector<TunedPlan>& plans, const spec::Spec& spec,
                                 const codegen::Shape& shape, const codegen::Target& machine, Backend backend,
                                 unsigned most_lanes);

}  // namespace hashjit::engine
