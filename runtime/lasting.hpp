// Values that the library keeps for the whole process.
#pragma once

namespace hashjit::runtime {

// For a global. A union's member is never destroyed, and other threads may still hash while the process
// exits.
template <class Value>
union Lasting {
  constexpr Lasting() : value() {}
  ~Lasting() {}
  Value value;
};

}  // namespace hashjit::runtime
