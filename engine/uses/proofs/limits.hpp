// What proving and verifying share: the limit on iterations, and the reports of progress.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "engine/run/progress.hpp"

namespace hashjit::engine {

inline constexpr uint64_t default_max_iterations = 10'000'000'000'000;

struct ProofLimits {
  uint64_t max_iterations = default_max_iterations;
  Progress::Report progress = nullptr;  // in iterations
};

[[noreturn, gnu::noinline]] inline void refuse_iterations(uint64_t line, const ProofLimits& limits) {
  throw std::invalid_argument((line != 0 ? "line " + std::to_string(line) + ": " : "") +
                              "the proof has more than " + std::to_string(limits.max_iterations) +
                              " iterations; max-iterations moves that limit");
}

inline void add_within_limit(uint64_t& total, uint64_t iterations, uint64_t line, const ProofLimits& limits) {
  if (iterations > limits.max_iterations - total) refuse_iterations(line, limits);
  total += iterations;
}

}  // namespace hashjit::engine
