// Counts which output bits each input difference flips.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "engine/run/hasher.hpp"

namespace hashjit::engine {

// A sample's block depends on the seed and its number alone.
void sample_block(uint64_t seed, uint64_t sample, std::span<uint8_t> block);

// A sample's input is its block and then its state. A difference lists only the words of that which it
// changes, since most change just one.
struct WordChange {
  size_t offset;
  uint64_t mask;
};
using Difference = std::vector<WordChange>;
using Differences = std::vector<Difference>;

Difference difference_of(std::span<const uint8_t> input);

// Gives one difference for each bit from `first` up to, but not including, `end`.
Differences single_bits(size_t first, size_t end);

// What is done with each sample.
struct Trial {
  Differences differences;
  std::vector<uint8_t> input;           // that all samples start as
  size_t random_size;                   // So many of its first bytes are each sample's own.
  std::vector<uint8_t> expected, mask;  // for the first words of two outputs' xor, or empty
};

struct Flips {
  std::vector<uint32_t> cells;  // as hashjit_on_diffusion gets them
  double speed = 0;             // compressions a second on one thread
  uint64_t matches = 0;
};

// `progress` runs on the calling thread with the samples done, last with all of them. It may throw.
Flips count_flips(const Hasher& hasher, const Trial& trial, uint64_t samples, uint64_t seed,
                  const std::function<void(uint64_t)>& progress);

}  // namespace hashjit::engine
