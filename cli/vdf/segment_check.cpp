// Runs the check, and gives it up when the prover can't wait.
#include "cli/vdf/segment_check.hpp"

#include <chrono>

#include "cli/meter.hpp"
#include "runtime/command/stop_signals.hpp"
#include "runtime/timer.hpp"

namespace hashjit::cli {
namespace {

constexpr uint64_t most_iterations_checked_first = 1'000'000;
// A segment of the default length takes a second, so its check outlasts a stop signal.
constexpr double seconds_of_grace = 2;

}  // namespace

SegmentCheck::SegmentCheck(const engine::Hasher& hasher, std::span<const engine::LoneSegment> segments) {
  for (const engine::LoneSegment& segment : segments) iterations_ += segment.iterations;
  if (iterations_ > most_iterations_checked_first) {
    // Where no thread can be had, the check is deferred until `wait`.
    running_ = std::async(std::launch::async | std::launch::deferred,
                          [this, &hasher, segments] { return check(hasher, segments); });
  } else {
    result_ = check(hasher, segments);
  }
}

SegmentCheck::Result SegmentCheck::check(const engine::Hasher& hasher,
                                         std::span<const engine::LoneSegment> segments) {
  runtime::Timer since_signal;
  uint64_t done_before = 0;
  const auto progress = [&](uint64_t done, uint64_t) {
    done_ = done_before + done;
    if (!runtime::stop_requested()) since_signal = {};
    if (abandoned_ || since_signal.seconds() > seconds_of_grace) throw engine::StopChecking();
  };
  try {
    for (size_t i = segments.size(); i-- != 0; done_before += segments[i].iterations) {
      line_ = segments[i].line;
      if (!engine::reaches_checkpoint(hasher, segments[i],
                                      {.max_iterations = UINT64_MAX, .progress = progress}))
        return Result::bad;
    }
    return Result::good;
  } catch (const engine::StopChecking&) {
    return Result::unknown;
  }
}

bool SegmentCheck::has_failed() {
  if (running_.valid() && running_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    result_ = running_.get();
  return result_ == Result::bad;
}

SegmentCheck::Result SegmentCheck::wait(bool log_progress) {
  if (!running_.valid()) return result_;
  Meter meter("checking the segment before");
  if (log_progress) meter.also_log();
  meter.resume_from(done_);
  while (running_.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout)
    meter.show(done_, iterations_);
  return result_ = running_.get();
}

}  // namespace hashjit::cli
