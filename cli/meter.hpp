// A line of progress on standard error. It shows only on a terminal, and only once work has taken a while.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/timer.hpp"

namespace hashjit::cli {

class Meter {
 public:
  explicit Meter(std::string activity);
  ~Meter() { clear(); }
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;

  // `done` and `total` count hashes. A total of 0 is unknown.
  void show(uint64_t done, uint64_t total);

  // The same, as the library's progress callback.
  auto callback() {
    return [this](uint64_t done, uint64_t total) {
      show(done, total);
      return true;
    };
  }

  // Wipes the line, so that other output can take its place.
  void clear();

  [[nodiscard]] double seconds() const { return timer_.seconds(); }

 private:
  std::string activity_;
  runtime::Timer timer_;
  double next_showing_;
  bool terminal_;
  bool visible_ = false;
};

}  // namespace hashjit::cli
