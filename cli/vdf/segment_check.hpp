// Checks the segments that a resumed prover builds on: short ones at once, and long ones beside the proving.
#pragma once

#include <atomic>
#include <cstdint>
#include <future>
#include <span>

#include "engine/uses/proofs/verifier.hpp"

namespace hashjit::cli {

class SegmentCheck {
 public:
  enum class Result : uint8_t { good, bad, unknown };

  // The segments must outlive the check.
  SegmentCheck(const engine::Hasher& hasher, std::span<const engine::LoneSegment> segments);
  ~SegmentCheck() { abandoned_ = true; }
  SegmentCheck(const SegmentCheck&) = delete;
  SegmentCheck& operator=(const SegmentCheck&) = delete;

  // Neither waits.
  bool has_failed();
  bool has_passed() { return !has_failed() && !running_.valid() && result_ == Result::good; }

  // Shows progress meanwhile. The result is unknown only where a stop signal has cut the check short.
  Result wait(bool log_progress);

  // The line of the segment that was bad or was given up.
  [[nodiscard]] uint64_t line() const { return line_; }

 private:
  Result check(const engine::Hasher& hasher, std::span<const engine::LoneSegment> segments);

  uint64_t iterations_ = 0, line_ = 0;
  std::atomic<uint64_t> done_ = 0;
  std::atomic<bool> abandoned_ = false;
  Result result_ = Result::good;
  std::future<Result> running_;
};

}  // namespace hashjit::cli
