// The one way to follow a long call, and to cancel it.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <thread>

#include "engine/errors.hpp"
#include "runtime/threads.hpp"
#include "runtime/traces.hpp"

namespace hashjit::engine {

// Adds up the work of every thread, and reports it on the thread that made the call.
class Progress {
 public:
  using Report = std::function<void(uint64_t done, uint64_t total)>;  // A report throws to cancel.
  static constexpr uint64_t slice = 32768;                            // the work between two reports

  // `total` is 0 where it isn't known. The report may be empty.
  Progress(const Report& report, uint64_t total) : report_(report), total_(total) {}

  [[nodiscard]] bool is_watched() const { return report_ != nullptr; }
  // A crew holds off `pthread_cancel`, and lifts that for the user's code.
  void set_crew(const runtime::Crew* crew) { crew_ = crew; }

  // Once a report has thrown, this throws on every other thread too.
  void add(uint64_t work) {
    if (!is_watched()) return;
    const uint64_t done = done_.fetch_add(work, std::memory_order_relaxed) + work;
    if (is_stopped_.load(std::memory_order_relaxed)) throw Cancelled("the call was cancelled");
    if (std::this_thread::get_id() == caller_ && done - reported_ >= slice) report();
  }

  void report() try {
    reported_ = done_.load(std::memory_order_relaxed);
    if (!is_watched()) return;
    runtime::wipe_traces(0);  // The user's frames lie deeper than the stack that keyed work wipes.
    const auto tell = [&] { report_(total_ != 0 ? std::min(reported_, total_) : reported_, total_); };
    crew_ != nullptr ? crew_->call_back(tell) : tell();
  } catch (...) {
    is_stopped_ = true;
    throw;
  }

  void report_the_rest() {
    if (done_.load(std::memory_order_relaxed) != reported_) report();
  }

 private:
  const Report& report_;
  uint64_t total_, reported_ = 0;
  std::thread::id caller_ = std::this_thread::get_id();
  const runtime::Crew* crew_ = nullptr;
  std::atomic<uint64_t> done_ = 0;
  std::atomic<bool> is_stopped_ = false;
};

}  // namespace hashjit::engine
