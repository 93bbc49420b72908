// What proving and verifying share: the limit on iterations, and the reports of progress.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>

namespace hashjit::engine {

inline constexpr uint64_t default_max_iterations = 10'000'000'000'000;
inline constexpr uint64_t iterations_between_reports = 32768;

struct ProofLimits {
  uint64_t max_iterations = default_max_iterations;
  std::function<void(uint64_t done, uint64_t total)> progress = nullptr;  // may throw, to cancel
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

// Counts iterations from any thread, and reports them from the caller's.
class ProofProgress {
 public:
  ProofProgress(const ProofLimits& limits, uint64_t total) : limits_(limits), total_(total) { report(); }

  void add(uint64_t iterations) { done_.fetch_add(iterations, std::memory_order_relaxed); }
  void report_if_due() {
    if (done_.load(std::memory_order_relaxed) - reported_ >= iterations_between_reports) report();
  }
  void report_the_rest() {
    if (done_.load(std::memory_order_relaxed) != reported_) report();
  }

 private:
  void report() {
    reported_ = done_.load(std::memory_order_relaxed);
    if (limits_.progress) limits_.progress(reported_, total_);
  }

  const ProofLimits& limits_;
  uint64_t total_, reported_ = 0;
  std::atomic<uint64_t> done_ = 0;
};

}  // namespace hashjit::engine
