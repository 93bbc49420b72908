// `hashjit avalanche`: diffusion by round count, as a table or JSON, and a picture.
#include <fmt/format.h>

#include <hashjit/lab.hpp>

#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/json.hpp"
#include "cli/meter.hpp"
#include "cli/output_file.hpp"
#include "cli/parser.hpp"
#include "cli/text.hpp"
#include "spec/spec.hpp"

namespace hashjit::cli {
namespace {

struct AvalancheOptions {
  HashOptions hash;
  std::optional<std::string> rounds, svg;
  uint64_t samples = 0;
  uint64_t seed = 0;
  bool json = false;
};

constexpr const char* caution =
    "Passing is no proof of security: real attacks reach many more rounds than this test.";

void read_range(std::string_view text, Sweep& sweep) {
  const size_t dots = text.find("..");
  const auto count = [](std::string_view end) {
    return static_cast<unsigned>(parse_number("each end of --rounds A..B", end, 1, spec::max_rounds));
  };
  sweep.first_rounds = count(text.substr(0, dots));
  sweep.last_rounds = dots == std::string_view::npos ? sweep.first_rounds : count(text.substr(dots + 2));
}

void print_table(const std::string& title, uint64_t seed, const Avalanche& result) {
  const Diffusion& any = result.counts.front();
  fmt::print("{}: {} input bits by {} output bits, {} samples, seed {}\n\n", title, any.input_bits,
             any.output_bits, with_commas(any.samples), seed);
  fmt::print("rounds      mean  worst bias    in -> out   chance    limit  speed a thread  verdict\n");
  for (const Diffusion& count : result.counts) {
    fmt::print("{:6}  {:8.6f}  {:10.5f}  {:4} -> {:<3}  {:7.5f}  {:7.5f}  {:>14}  {}\n", count.rounds,
               count.mean, count.worst_bias, count.worst_input_bit, count.worst_output_bit, count.chance_bias,
               count.bias_limit, hash_rate(count.speed), count.looks_random != 0 ? "like random" : "biased");
  }
  fmt::print(
      "\nA random function's worst bias is about `chance`. All but once in 10,000 it stays within `limit`,\n"
      "and its mean within {:.6f} of a half.\n",
      any.mean_limit);
  if (any.bias_limit >= 0.5) fmt::print("These samples are too few for any bias to pass the limit.\n");
  if (const auto first = result.first_random()) {
    fmt::print("First count that can't be told from random: {}\n{}\n", *first, caution);
  } else {
    fmt::print("Every count here can be told from random.\n");
  }
}

void print_json(const std::string& spec, uint64_t seed, const Avalanche& result) {
  std::vector<Json> counts;
  for (const Diffusion& count : result.counts) {
    counts.push_back(Json::object({{"rounds", count.rounds},
                                   {"mean", count.mean},
                                   {"mean_limit", count.mean_limit},
                                   {"worst_bias", count.worst_bias},
                                   {"worst_input_bit", count.worst_input_bit},
                                   {"worst_output_bit", count.worst_output_bit},
                                   {"chance_bias", count.chance_bias},
                                   {"bias_limit", count.bias_limit},
                                   {"speed", count.speed},
                                   {"looks_random", count.looks_random != 0}}));
  }
  const Diffusion& any = result.counts.front();
  Json::object({{"spec", spec},
                {"input_bits", any.input_bits},
                {"output_bits", any.output_bits},
                {"samples", any.samples},
                {"seed", seed},
                {"first_random", result.first_random()},
                {"caution", caution},
                {"counts", Json::array(counts)}})
      .print();
}

int run(const AvalancheOptions& options) {
  const std::string text = spec_text(options.hash);
  const spec::Spec spec = spec::parse(text);
  Meter meter("sweeping");
  Sweep sweep = {.samples = options.samples,
                 .seed = options.seed,
                 .svg = options.svg.has_value(),
                 .progress = meter.callback()};
  if (options.rounds) read_range(*options.rounds, sweep);
  std::optional<OutputFile> picture;
  if (options.svg) picture.emplace(*options.svg);

  Options timed = library_options(options.hash);
  timed.compile = "eager";  // The table shows each kernel's speed.
  const Avalanche result = avalanche(text, sweep, timed);
  meter.clear();
  if (options.json) {
    print_json(spec::canonical_text(spec), options.seed, result);
  } else {
    print_table(spec.name.empty() ? spec::canonical_text(spec) : spec.name, options.seed, result);
  }
  if (picture) picture->write(result.svg);
  return 0;
}

}  // namespace

void add_avalanche(const Command& program) {
  const Command command = program.add("avalanche", "Measure diffusion by round count",
                                      "hashjit avalanche -a sha256 --rounds 1..90 --svg sha256.svg");
  AvalancheOptions& options = command.runs<AvalancheOptions>(run);
  command.text("--rounds", "A..B", options.rounds, "The round counts (default: 1 to the spec's)");
  command.number("--samples", options.samples, 1, "Random blocks for each count (default: 4096)");
  command.number("--seed", options.seed, 0, "Chooses the blocks (default: 0)");
  command.text("--svg", "FILE", options.svg, "Draw the curves and heat maps");
  command.json(options.json);
  command.hash_options(options.hash);
}

}  // namespace hashjit::cli
