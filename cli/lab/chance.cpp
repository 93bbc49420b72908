#include "cli/lab/chance.hpp"

#include <cmath>

namespace hashjit::cli {
namespace {

// The chance of `matches` or more, where the mean is no more than that. Each term is then below the last.
double upper_tail(double matches, double samples, double chance) {
  double term =
      std::exp(std::lgamma(samples + 1) - std::lgamma(matches + 1) - std::lgamma(samples - matches + 1) +
               (matches * std::log(chance)) + ((samples - matches) * std::log1p(-chance)));
  double sum = 0;
  while (term > sum * 1e-12) {
    sum += term;
    term *= (samples - matches) / (matches + 1) * chance / (1 - chance);
    matches += 1;
  }
  return sum;
}

// The least probability that makes so many matches plausible, by bisection.
double least_chance(double matches, double samples) {
  constexpr double risk = 0.025;
  constexpr int halvings = 50;
  double low = 0, high = matches / samples;
  for (int step = 0; step < halvings && matches != 0; ++step) {
    const double middle = (low + high) / 2;
    (upper_tail(matches, samples, middle) < risk ? low : high) = middle;
  }
  return low;
}

}  // namespace

// The upper bound for matches is the lower one for misses.
Chance chance_of(uint64_t matches, uint64_t samples) {
  const auto hits = static_cast<double>(matches), all = static_cast<double>(samples);
  return {hits / all, least_chance(hits, all), 1 - least_chance(all - hits, all)};
}

}  // namespace hashjit::cli
