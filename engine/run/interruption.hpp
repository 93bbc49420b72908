// Lets an interpreter's signals stop the long calls that their caller can't cut into slices: keyed work and
// trees.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "../errors.hpp"

namespace hashjit::engine {

// Asked every few milliseconds, on each thread of a call, whether that call should stop. Only the Python
// extension sets it, once, in its own private copy of the library.
inline bool (*interruption_hook)() = nullptr;

// The threads of one call share this, so that all stop once one is told to.
class Interruption {
 public:
  // The work between two checks.
  static constexpr size_t slice_blocks = 16384, slice_bytes = 64 * slice_blocks;

  [[nodiscard]] static bool possible() { return interruption_hook != nullptr; }

  void check() {
    if (!possible() || (!stopped_ && !interruption_hook())) return;
    stopped_ = true;
    throw Cancelled("the call was interrupted");
  }

  // Gives the bytes to `take` a slice at a time, and checks between slices.
  template <class Take>
  void in_slices(const uint8_t* data, size_t size, const Take& take) {
    for (; possible() && size > slice_bytes; data += slice_bytes, size -= slice_bytes) {
      take(data, slice_bytes);
      check();
    }
    take(data, size);
  }

 private:
  std::atomic<bool> stopped_ = false;
};

}  // namespace hashjit::engine
