// Values that the library keeps for the whole process.
#pragma once

namespace hashjit::runtime {

// Holds a global that is never destroyed, as no union's member is. Other threads may still hash while the
// process exits.
template <class Value>
union Lasting {
  constexpr Lasting() : value() {}
  ~Lasting() {}
  Value value;
};

}  // namespace hashjit::runtime
