// Describes batches and chains, both to the CPU's drivers and to a device's.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hashjit::engine {

// What a layout's jobs read. All share the midstates, and any secret that lies behind them.
struct JobInputs {
  const uint8_t* midstates = nullptr;
  const uint8_t* inputs = nullptr;
  const uint64_t* counters = nullptr;
};

// Follows long chains slice by slice.
class ChainWatcher {
 public:
  // On any thread, before a chain's first slice and after each, with the iterations just done. At the chain's
  // end its value is final. False gives the chain up.
  virtual bool passed(size_t chain, uint64_t iterations, bool at_end) = 0;
  // On the calling thread, often. It may throw to end the call, once `passed` gives every chain up.
  virtual void poll() = 0;

 protected:
  ~ChainWatcher() = default;
};

struct Chains {
  uint8_t* values = nullptr;
  const uint64_t* iterations = nullptr;
  size_t count = 0;
  JobInputs inputs{};
  ChainWatcher* watcher = nullptr;
};

}  // namespace hashjit::engine
