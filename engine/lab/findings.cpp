// Puts a sweep's result into sentences. They claim nothing of smaller biases, or of counts outside the range.
#include "engine/lab/findings.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>

namespace hashjit::engine {
namespace {

// Lists the counts with one verdict, as in "1 to 22, 24 rounds". It is empty if there are none.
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

std::string samples_text(uint64_t samples) {
  return fmt::format("{} sample{}", fmt::group_digits(samples), samples == 1 ? "" : "s");
}

}  // namespace

std::vector<std::string> findings(std::span<const hashjit_diffusion> counts) {
  const hashjit_diffusion& first = counts.front();
  const std::string biased = rounds_where(counts, true), passed = rounds_where(counts, false);
  std::vector<std::string> sentences;
  if (!biased.empty()) sentences.push_back(fmt::format("Bias found at {}.", biased));
  if (first.bias_limit >= 0.5) {
    sentences.emplace_back("These samples are too few for any bias to pass the limit.");
  } else if (!passed.empty()) {
    sentences.push_back(fmt::format("Found no bias above {:.2g} in {} at {}.", first.bias_limit,
                                    samples_text(first.samples), passed));
  }
  if (first.looks_random != 0 && first.rounds > 1)
    sentences.push_back(fmt::format("Counts below {} were not measured.", first.rounds));
  return sentences;
}

std::string short_title(const std::string& title) {
  constexpr size_t longest = 64;
  return title.size() > longest ? title.substr(0, longest - 3) + "..." : title;
}

}  // namespace hashjit::engine
