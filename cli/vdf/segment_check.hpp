// Checks the segment that a resumed prover builds on: a short one at once, and a long one beside the proving.
#pragma once

#include <atomic>
#include <cstdint>
#include <future>

#include "engine/uses/proof.hpp"

namespace hashjit::cli {

class SegmentCheck {
 public:
  enum class Result : uint8_t { good, bad, unknown };

  // A segment on line 0 stands for none, and is good.
  SegmentCheck(const engine::Hasher& hasher, const engine::LoneSegment& segment);
  ~SegmentCheck() { abandoned_ = true; }
  SegmentCheck(const SegmentCheck&) = delete;
  SegmentCheck& operator=(const SegmentCheck&) = delete;

  // Doesn't wait.
  bool has_failed();

  // Shows progress meanwhile. The result is unknown only where a stop signal has cut the check short.
  Result wait(bool log_progress);

 private:
  Result check(const engine::Hasher& hasher, const engine::LoneSegment& segment);

  uint64_t iterations_;
  std::atomic<uint64_t> done_ = 0;
  std::atomic<bool> abandoned_ = false;
  Result result_ = Result::good;
  std::future<Result> running_;
};

}  // namespace hashjit::cli
