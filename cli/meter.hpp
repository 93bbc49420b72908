// A line of progress on standard error, shown once work has taken a while, on a terminal or on request.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/timer.hpp"

namespace hashjit::cli {

class Meter {
 public:
  enum class Unit : uint8_t { hashes, bytes };

  explicit Meter(std::string activity, Unit unit = Unit::hashes);
  ~Meter() { clear(); }
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;

  // Where standard error is no terminal, prints a whole line now and then. `finish` then always prints.
  void also_log() { log_ = true; }

  // The counts to come include so much earlier work, which the rate leaves out.
  void resume_from(uint64_t done) { done_before_ = done; }

  // Whether `show` would draw now.
  [[nodiscard]] bool due() const { return (terminal_ || log_) && seconds() >= next_showing_; }

  // A total of 0 is unknown.
  void show(uint64_t done, uint64_t total);

  // `show`, as the library's progress callback.
  auto callback() {
    return [this](uint64_t done, uint64_t total) {
      show(done, total);
      return true;
    };
  }

  // Leaves a last line with the count, the time and the rate, if any progress has been shown.
  void finish(uint64_t done);

  // Wipes the line, so that other output can take its place.
  void clear();

  // Before a write to standard output: wipes the line where that may reach the same screen.
  void make_room();

  [[nodiscard]] double seconds() const { return timer_.seconds(); }

 private:
  [[nodiscard]] std::string describe(uint64_t done, uint64_t total) const;

  std::string activity_;
  Unit unit_;
  runtime::Timer timer_;
  double next_showing_;
  bool terminal_;
  bool log_ = false;
  bool visible_ = false, ever_shown_ = false;
  uint64_t done_before_ = 0;
};

}  // namespace hashjit::cli
