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

// A difference lists only the bytes of a block that it changes, since most change just one.
struct ByteChange {
  size_t offset;
  uint8_t mask;
};
using Difference = std::vector<ByteChange>;
using Differences = std::vector<Difference>;

Difference difference_of(std::span<const uint8_t> block);

// Gives one difference for each bit from `first` up to, but not including, `end`.
Differences single_bits(size_t first, size_t end);

struct Flips {
  std::vector<uint32_t> cells;  // as hashjit_on_diffusion gets them
  double speed = 0;             // compressions a second on one thread
};

// `progress` runs on the calling thread with the samples done, last with all of them. It may throw.
Flips count_flips(const Hasher& hasher, const Differences& differences, uint64_t samples, uint64_t seed,
                  const std::function<void(uint64_t)>& progress);

}  // namespace hashjit::engine
