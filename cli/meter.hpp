// A line of progress on standard error. It shows only on a terminal, and only once work has taken a while.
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

  // Whether `show` would draw now.
  [[nodiscard]] bool due() const { return terminal_ && seconds() >= next_showing_; }

  // A total of 0 is unknown.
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

  // Before a write to standard output: wipes the line where that may reach the same screen.
  void make_room();

  [[nodiscard]] double seconds() const { return timer_.seconds(); }

 private:
  std::string activity_;
  Unit unit_;
  runtime::Timer timer_;
  double next_showing_;
  bool terminal_;
  bool visible_ = false;
};

}  // namespace hashjit::cli
