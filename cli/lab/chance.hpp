// What a count of matches says about their probability.
#pragma once

#include <cstdint>

namespace hashjit::cli {

// The bounds are Clopper and Pearson's, which hold for few matches too. The true probability lies beyond each
// at most once in 40 times.
struct Chance {
  double estimate, least, most;
};

Chance chance_of(uint64_t matches, uint64_t samples);

}  // namespace hashjit::cli
