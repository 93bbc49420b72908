// Measures whether a kernel takes longer on random data than on zeros, by the method of Reparaz, Balasch and
// Verbauwhede's dudect.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "codegen/lane.hpp"

namespace hashjit::audit {

// The usual bound for one test is 4.5. A run makes hundreds, on a machine that does other things.
inline constexpr double leak_threshold = 10;

struct Sample {
  bool random = false;  // its class
  double time = 0;
};

// Welch's t for the random class's mean less the fixed class's, over the samples that take at most `limit`.
// The result is 0 where a class has fewer than two.
double welch_t(std::span<const Sample> samples, double limit);

// The largest |t| over all samples and over their faster parts, which interruptions don't reach.
double largest_t(std::span<const Sample> samples);

// The bytes behind each of a lane's pointers, for a count of 1.
struct LaneSizes {
  size_t state = 0, input = 0, output = 0;
  bool has_end = false;  // The lanes take a MessageEnd in the place of a counter.
};

// Calls the kernel `calls` times, and gives largest_t.
double time_kernel(codegen::KernelFunction kernel, size_t lanes, LaneSizes sizes, size_t calls);

// Times a control that branches on one bit of its input. Where that goes unseen, a pass means nothing.
double time_planted_leak(size_t calls);

}  // namespace hashjit::audit
