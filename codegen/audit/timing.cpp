// The two classes alternate at random and pass through the same addresses, so that only their values differ.
#include "codegen/audit/timing.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <random>
#include <vector>

namespace hashjit::audit {
namespace {

// Welford's running mean and variance.
struct Moments {
  double count = 0, mean = 0, squares = 0;

  void add(double value) {
    const double distance = value - mean;
    mean += distance / ++count;
    squares += distance * (value - mean);
  }
  [[nodiscard]] double variance_of_mean() const { return squares / (count - 1) / count; }
};

HASHJIT_KERNEL_ABI void planted_leak(const codegen::Lane* lanes, uint64_t /*count*/) {
  volatile uint8_t* const output = lanes->output;
  for (int left = (*lanes->input & 1) * 8; left > 0; --left) *output = *output + 1;
}

}  // namespace

double welch_t(std::span<const Sample> samples, double limit) {
  Moments fixed, random;
  for (const Sample& sample : samples) {
    if (sample.time <= limit) (sample.random ? random : fixed).add(sample.time);
  }
  if (fixed.count < 2 || random.count < 2 || fixed.mean == random.mean) return 0;
  return (random.mean - fixed.mean) / std::sqrt(fixed.variance_of_mean() + random.variance_of_mean());
}

double largest_t(std::span<const Sample> samples) {
  if (samples.empty()) return 0;
  std::vector<double> times;
  for (const Sample& sample : samples) times.push_back(sample.time);
  std::ranges::sort(times);
  double largest = 0;
  for (const size_t per_mille : {500, 750, 900, 990, 999, 1000})
    largest = std::max(largest, std::abs(welch_t(samples, times[(times.size() - 1) * per_mille / 1000])));
  return largest;
}

#ifdef __clang__
// Clang's function sanitizer looks for a signature in front of the code, where there may be no page.
__attribute__((no_sanitize("function")))
#endif
double
time_kernel(codegen::KernelFunction kernel, size_t lanes, LaneSizes sizes, size_t calls) {
  using Clock = std::chrono::steady_clock;
  constexpr size_t batch = 64, warm_up = 4 * batch;
  const size_t lane_words = 1 + (sizes.state + sizes.input + sizes.output + 7) / 8;
  std::vector<uint64_t> live(lanes * lane_words), prepared(batch * live.size());
  std::vector<codegen::Lane> table;
  for (size_t lane = 0; lane < lanes; ++lane) {
    const auto counter = &live[lane * lane_words];
    auto* const state = reinterpret_cast<uint8_t*>(counter + 1);
    const uint64_t* const end = codegen::MessageEnd{lane % (sizes.input + 1), lane}.as_counter();
    table.push_back(
        {state, state + sizes.state, sizes.has_end ? end : counter, state + sizes.state + sizes.input});
  }

  // A batch is prepared ahead, since work that differs by class would show in the call that follows it.
  std::mt19937_64 generator(std::random_device{}());
  std::vector<Sample> samples;
  while (samples.size() < warm_up + calls) {
    const uint64_t classes = generator();
    for (size_t i = 0; i < prepared.size(); ++i) prepared[i] = generator() * (classes >> i / live.size() & 1);
    std::array<Clock::duration, batch> times{};
    for (size_t i = 0; i < batch; ++i) {
      std::copy_n(&prepared[i * live.size()], live.size(), live.data());
      const Clock::time_point start = Clock::now();
      kernel(table.data(), 1);
      times[i] = Clock::now() - start;
    }
    for (size_t i = 0; i < batch; ++i)
      samples.push_back({(classes >> i & 1) != 0, static_cast<double>(times[i].count())});
  }
  return largest_t(std::span(samples).last(calls));
}

double time_planted_leak(size_t calls) {
  return time_kernel(planted_leak, 1, {.input = 1, .output = 1}, calls);
}

}  // namespace hashjit::audit
