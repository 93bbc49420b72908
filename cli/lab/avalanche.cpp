// `hashjit avalanche`: diffusion by round count, as a table or JSON, and a picture.
#include <fmt/format.h>

#include <hashjit/lab.hpp>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "cli/commands.hpp"
#include "cli/hex.hpp"
#include "cli/input.hpp"
#include "cli/meter.hpp"
#include "cli/output.hpp"
#include "cli/output_file.hpp"
#include "cli/parser.hpp"
#include "cli/text.hpp"
#include "engine/lab/json.hpp"
#include "engine/lab/statistics.hpp"
#include "engine/lab/table.hpp"
#include "spec/spec.hpp"
#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

struct AvalancheOptions {
  HashOptions hash;
  std::optional<std::string> rounds, bits, difference, svg;
  uint64_t samples = 0;
  uint64_t seed = 0;
  bool words = false;
  bool json = false;
};

constexpr const char* caution =
    "More samples may find smaller biases at more rounds. Passing is no proof of security: "
    "real attacks reach many more rounds than this test.";

// Reads A..B, or A alone, and gives both ends.
std::pair<unsigned, unsigned> read_range(std::string_view option, std::string_view text, unsigned least,
                                         size_t most) {
  const auto number = [&](std::string_view end) {
    return static_cast<unsigned>(parse_number(fmt::format("each end of {} A..B", option), end, least, most));
  };
  const size_t dots = text.find("..");
  const unsigned first = number(text.substr(0, dots));
  const unsigned last = dots == std::string_view::npos ? first : number(text.substr(dots + 2));
  if (first > last)
    throw std::invalid_argument(fmt::format("{}: the range {}..{} is empty", option, first, last));
  return {first, last};
}

Sweep sweep_for(const AvalancheOptions& options, const spec::Spec& spec) {
  Sweep sweep = {.samples = options.samples, .seed = options.seed, .svg = options.svg.has_value()};
  if (options.rounds)
    std::tie(sweep.first_rounds, sweep.last_rounds) =
        read_range("--rounds", *options.rounds, 1, spec::max_rounds);
  if (options.bits) {
    const auto [first, last] = read_range("--bits", *options.bits, 0, (8 * spec.block_size()) - 1);
    sweep.first_input_bit = first;
    sweep.input_bits = last - first + 1;
  }
  if (options.difference) {
    HexNotation hex(spec, options.words);
    const HexArgument difference = hex_argument("--difference", *options.difference);
    hex.allow_lists(difference);
    sweep.difference = hex.read(difference.what, difference.text, spec.block_size());
  }
  return sweep;
}

void print_paragraph(std::string_view paragraph) { print(engine::wrapped("", paragraph)); }

std::string inputs_text(const Sweep& sweep, size_t input_bits) {
  if (!sweep.difference.empty()) return "the given difference";
  if (input_bits == 1) return fmt::format("input bit {}", sweep.first_input_bit);
  return fmt::format("input bits {} to {}", sweep.first_input_bit, sweep.first_input_bit + input_bits - 1);
}

void print_table_heading(const std::string& title, const Sweep& sweep, const Diffusion& any) {
  const std::string inputs = inputs_text(sweep, any.input_bits);
  print_paragraph(fmt::format("{}: {} by {} output bits, {} samples, seed {}", spec::printable(title, 61),
                              inputs, any.output_bits, with_commas(any.samples), sweep.seed));
  print("\nrounds      mean  worst bias    in -> out   chance    limit       speed  verdict\n");
}

// The row is flushed, so that a pipe or a log has it while the next count runs.
void print_table_row(const Sweep& sweep, const Diffusion& count) {
  const std::string input = sweep.difference.empty() ? std::to_string(count.worst_input_bit) : "diff";
  print(fmt::format("{:6}  {:8.6f}  {:10.5f}  {:>4} -> {:<3}  {:7.5f}  {:7.5f} {:>11}  {}\n", count.rounds,
                    count.mean, count.worst_bias, input, count.worst_output_bit, count.chance_bias,
                    count.bias_limit, hash_rate(count.speed), count.looks_random != 0 ? "passes" : "biased"),
        true);
}

void print_findings(const Avalanche& result) {
  print("\n");
  print_paragraph(fmt::format(
      "A random function's worst bias is about `chance`. All but once in 10,000 it stays within `limit`, and "
      "its mean within {:.6f} of a half.",
      result.counts.front().mean_limit));
  print("\n");
  const std::vector<hashjit_diffusion> counts(result.counts.begin(), result.counts.end());
  for (const std::string& sentence : engine::findings(counts)) print_paragraph(sentence);
  if (result.first_random()) print_paragraph(caution);
}

// A count that opens the range isn't known to be the first that passes, unless there is none below it.
std::optional<unsigned> first_to_pass(const Avalanche& result) {
  const Diffusion& start = result.counts.front();
  if (start.looks_random != 0 && start.rounds > 1) return std::nullopt;
  return result.first_random();
}

void print_json(const std::string& spec, const Sweep& sweep, const Avalanche& result) {
  const bool single_bits = sweep.difference.empty();
  std::vector<Json> counts;
  for (const Diffusion& count : result.counts) {
    counts.push_back({{"rounds", count.rounds},
                      {"mean", count.mean},
                      {"mean_limit", count.mean_limit},
                      {"worst_bias", count.worst_bias},
                      {"worst_input_bit", single_bits ? Json(count.worst_input_bit) : Json()},
                      {"worst_output_bit", count.worst_output_bit},
                      {"chance_bias", count.chance_bias},
                      {"bias_limit", count.bias_limit},
                      {"speed", count.speed},
                      {"looks_random", count.looks_random != 0}});
  }
  const Diffusion& any = result.counts.front();
  print(json_text({{"spec", spec},
                   {"first_input_bit", single_bits ? Json(sweep.first_input_bit) : Json()},
                   {"difference", single_bits ? Json() : Json(spec::to_hex(sweep.difference))},
                   {"input_bits", any.input_bits},
                   {"output_bits", any.output_bits},
                   {"samples", any.samples},
                   {"seed", sweep.seed},
                   {"last_biased", or_null(result.last_biased())},
                   {"first_random", or_null(first_to_pass(result))},
                   {"caution", caution},
                   {"counts", counts}}));
}

int run(const AvalancheOptions& options) {
  const std::string text = spec_text(options.hash);
  const spec::Spec spec = spec::parse(text);
  Sweep sweep = sweep_for(options, spec);
  std::optional<OutputFile> picture;
  if (options.svg) picture.emplace(*options.svg);

  Meter meter("sweeping");
  sweep.progress = meter.callback();
  if (!options.json) {
    sweep.on_diffusion = [&](const Diffusion& count) {
      meter.make_room();
      if (count.rounds == sweep.first_rounds)
        print_table_heading(spec.name.empty() ? spec::canonical_text(spec) : spec.name, sweep, count);
      print_table_row(sweep, count);
    };
  }
  Options timed = library_options(options.hash);
  timed.compile = "eager";  // The table shows each kernel's speed.
  const Avalanche result = avalanche(text, sweep, timed);
  meter.clear();
  if (options.json) {
    print_json(spec::canonical_text(spec), sweep, result);
  } else {
    print_findings(result);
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
  const Option bits =
      command.text("--bits", "A..B", options.bits, "Flip only these input bits (default: all)");
  command
      .text("--difference", "HEX", options.difference,
            "A block to xor in, in place of single bits; it may be a file")
      .excludes(bits);
  command.words(options.words);
  command.number("--samples", options.samples, 1, "Random blocks for each count (default: 4096)");
  command.number("--seed", options.seed, 0, "Chooses the blocks (default: 0)");
  command.text("--svg", "FILE", options.svg, "Draw the curves and heat maps");
  command.json(options.json);
  command.hash_options(options.hash);
}

}  // namespace hashjit::cli
