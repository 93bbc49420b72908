// The limits that chance sets on avalanche counts, from the binomial distribution itself.
#include "engine/lab/statistics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace hashjit::engine {
namespace {

// The risk of calling a random function biased. The worst cell and the mean each get half of it.
constexpr double false_alarm_risk = 1e-4;

// Few tosses get the binomial's own limit, and half a toss more so that rounding can't decide. With many, the
// normal tail is close to the binomial one and on the safe side of it.
double limit_of_mean(uint64_t tosses) {
  constexpr uint64_t few = 512;
  constexpr double deviations = 4.0556;  // A normal variable lies beyond these with half of the risk.
  const auto all = static_cast<double>(tosses);
  return tosses < few ? (worst_distance(tosses, 1, false_alarm_risk / 2) + 0.5) / all
                      : deviations / (2 * std::sqrt(all));
}

// Lists the counts with one verdict, as in "1 to 22, 24 rounds". No counts give no text.
std::string rounds_where(std::span<const hashjit_diffusion> counts, bool biased) {
  const auto matches = [&](size_t i) { return i < counts.size() && (counts[i].looks_random == 0) == biased; };
  std::string list;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (!matches(i)) continue;
    list += fmt::format("{}{}", list.empty() ? "" : ", ", counts[i].rounds);
    if (!matches(i + 1)) continue;
    while (matches(i + 1)) ++i;
    list += fmt::format(" to {}", counts[i].rounds);
  }
  return list.empty() ? list : list + (list == "1" ? " round" : " rounds");
}

}  // namespace

double worst_distance(uint64_t samples, uint64_t cells, double risk) {
  // Relative chances of each count from the middle upwards, until they no longer matter.
  const uint64_t middle = (samples + 1) / 2;
  std::vector<double> weights = {1};
  for (uint64_t heads = middle; heads < samples && weights.back() > 1e-30; ++heads) {
    weights.push_back(weights.back() * static_cast<double>(samples - heads) / static_cast<double>(heads + 1));
  }
  const double both_sides =
      (2 * std::accumulate(weights.rbegin(), weights.rend(), 0.0)) - (samples % 2 == 0 ? 1 : 0);

  const double cell_risk = -std::expm1(std::log1p(-risk) / static_cast<double>(cells));
  size_t step = weights.size() - 1;
  for (double tail = 0; step > 0; --step) {
    tail += 2 * weights[step] / both_sides;
    if (tail > cell_risk) break;
  }
  return static_cast<double>(middle + step) - (static_cast<double>(samples) / 2);
}

hashjit_diffusion judge(std::span<const uint32_t> flips, unsigned output_bits, uint64_t samples) {
  const auto tosses = static_cast<double>(samples);
  const double all_tosses = tosses * static_cast<double>(flips.size());
  const auto [fewest, most] = std::ranges::minmax_element(flips);
  const auto worst = bias_of(*fewest, samples) >= bias_of(*most, samples) ? fewest : most;
  const auto cell = static_cast<unsigned>(worst - flips.begin());

  hashjit_diffusion result{};
  result.samples = samples;
  result.input_bits = static_cast<unsigned>(flips.size() / output_bits);
  result.output_bits = output_bits;
  result.mean = static_cast<double>(std::accumulate(flips.begin(), flips.end(), uint64_t{0})) / all_tosses;
  result.mean_limit = limit_of_mean(samples * flips.size());
  result.worst_bias = bias_of(*worst, samples);
  result.worst_input_bit = cell / output_bits;
  result.worst_output_bit = cell % output_bits;
  result.chance_bias = worst_distance(samples, flips.size(), 0.5) / tosses;
  result.bias_limit = worst_distance(samples, flips.size(), false_alarm_risk / 2) / tosses;
  result.looks_random =
      result.worst_bias <= result.bias_limit && std::abs(result.mean - 0.5) <= result.mean_limit ? 1 : 0;
  return result;
}

std::vector<std::string> findings(std::span<const hashjit_diffusion> counts) {
  const hashjit_diffusion& first = counts.front();
  const std::string biased = rounds_where(counts, true), passed = rounds_where(counts, false);
  std::vector<std::string> sentences;
  if (!biased.empty()) sentences.push_back(fmt::format("Bias found at {}.", biased));
  if (first.bias_limit >= 0.5) {
    sentences.emplace_back("These samples are too few for any bias to pass the limit.");
  } else if (!passed.empty()) {
    sentences.push_back(fmt::format("Found no bias above {:.2g} in {} sample{} at {}.", first.bias_limit,
                                    fmt::group_digits(first.samples), first.samples == 1 ? "" : "s", passed));
  }
  if (first.looks_random != 0 && first.rounds > 1)
    sentences.push_back(fmt::format("Counts below {} were not measured.", first.rounds));
  return sentences;
}

}  // namespace hashjit::engine
