// Judges counts of flipped bits against what a random function gives.
#pragma once

#include <hashjit/lab.h>

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace hashjit::engine {

// Under a random function each cell is an independent count of heads in `samples` fair tosses. Gives the
// least distance d, in tosses from a half, such that some cell lies beyond d with a chance of at most `risk`.
double worst_distance(uint64_t samples, uint64_t cells, double risk);

inline double bias_of(uint32_t flips, uint64_t samples) {
  return std::abs(flips - (static_cast<double>(samples) / 2)) / static_cast<double>(samples);
}

// Fills every field but `rounds`, `speed` and `matches`.
hashjit_diffusion judge(std::span<const uint32_t> flips, unsigned output_bits, uint64_t samples);

// Puts the verdicts into sentences, which claim nothing of smaller biases or of counts outside the range. The
// counts are in order, with no gap.
std::vector<std::string> findings(std::span<const hashjit_diffusion> counts);

}  // namespace hashjit::engine
