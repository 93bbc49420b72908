// `hashjit avalanche`: diffusion or a differential's probability by round count, as a table or JSON, and a
// picture.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <hashjit/lab.hpp>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "cli/commands.hpp"
#include "cli/hex.hpp"
#include "cli/input.hpp"
#include "cli/lab/chance.hpp"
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
  std::optional<std::string> rounds, bits, svg;
  std::optional<std::string> difference, state, state_difference, expected, mask;
  uint64_t samples = 0;
  uint64_t seed = 0;
  bool random_states = false;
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

// All are weighed before any is read, since one list of words shows what the others are.
void read_hex_options(const AvalancheOptions& options, const spec::Spec& spec, Sweep& sweep) {
  struct HexOption {
    const char* name;
    const std::optional<std::string>& given;
    Bytes& bytes;
    size_t size;
    bool may_be_a_digest = false;
    HexArgument argument = {};
  };
  std::array<HexOption, 5> all = {{
      {"--difference", options.difference, sweep.difference, spec.block_size()},
      {"--state", options.state, sweep.state, spec.state_size()},
      {"--state-difference", options.state_difference, sweep.state_difference, spec.state_size()},
      {"--expected", options.expected, sweep.expected, spec.state_size(), true},
      {"--mask", options.mask, sweep.mask, spec.state_size(), true},
  }};
  if (std::ranges::count_if(all, [](const HexOption& option) { return option.given == "-"; }) > 1)
    throw std::invalid_argument("standard input can be read only once, so only one HEX may be -");
  HexNotation hex(spec, options.words);
  for (HexOption& option : all) {
    if (!option.given) continue;
    option.argument = hex_argument(option.name, *option.given);
    const std::string& text = option.argument.text;
    const auto digits = std::ranges::count_if(text, [](unsigned char c) { return std::isxdigit(c) != 0; }) -
                        std::ranges::count(text, 'x');
    if (option.may_be_a_digest && std::cmp_equal(digits, 2 * spec.digest_size()))
      option.size = spec.digest_size();
    hex.allow_lists(option.argument, option.size);
  }
  for (const HexOption& option : all) {
    if (!option.given) continue;
    const auto size = option.may_be_a_digest ? std::nullopt : std::optional(option.size);
    option.bytes = hex.read(option.argument.what, option.argument.text, size);
    if (option.bytes.empty()) throw std::invalid_argument(option.argument.what + " is empty");
  }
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
  sweep.random_states = options.random_states;
  read_hex_options(options, spec, sweep);
  return sweep;
}

void print_paragraph(std::string_view paragraph) { print(engine::wrapped("", paragraph)); }

bool flips_single_bits(const Sweep& sweep) {
  return sweep.difference.empty() && sweep.state_difference.empty();
}

std::string inputs_text(const Sweep& sweep, size_t input_bits) {
  if (!flips_single_bits(sweep)) return "the given difference";
  if (input_bits == 1) return fmt::format("input bit {}", sweep.first_input_bit);
  return fmt::format("input bits {} to {}", sweep.first_input_bit, sweep.first_input_bit + input_bits - 1);
}

void print_table_heading(const std::string& title, const Sweep& sweep, const Diffusion& any) {
  const std::string outputs =
      sweep.expected.empty() ? fmt::format("by {} output bits", any.output_bits) : "to the expected one";
  const char* const start = sweep.random_states   ? " from random states"
                            : sweep.state.empty() ? ""
                                                  : " from the given state";
  print_paragraph(fmt::format("{}: {} {}, {} samples{}, seed {}", spec::printable(title, 61),
                              inputs_text(sweep, any.input_bits), outputs, with_commas(any.samples), start,
                              sweep.seed));
  print(sweep.expected.empty()
            ? "\nrounds      mean  worst bias    in -> out   chance    limit       speed  verdict\n"
            : "\nrounds        matches  probability            95% interval       speed\n");
}

std::string as_power(double chance) {
  return chance == 0 ? "0" : chance == 1 ? "1" : fmt::format("2^{:.3f}", std::log2(chance));
}

void print_matches_row(const Diffusion& count) {
  const Chance chance = chance_of(count.matches, count.samples);
  const std::string interval = fmt::format("{} to {}", as_power(chance.least), as_power(chance.most));
  print(fmt::format("{:6}  {:>13}  {:>11}  {:>22} {:>11}\n", count.rounds, with_commas(count.matches),
                    as_power(chance.estimate), interval, hash_rate(count.speed)),
        true);
}

// The row is flushed, so that a pipe or a log has it while the next count runs.
void print_table_row(const Sweep& sweep, const Diffusion& count) {
  const std::string input = flips_single_bits(sweep) ? std::to_string(count.worst_input_bit) : "diff";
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

// JSON has no infinity, so the logarithm of 0 is null.
Json matches_json(const Diffusion& count) {
  const auto log2 = [](double chance) { return chance == 0 ? Json() : Json(std::log2(chance)); };
  const Chance chance = chance_of(count.matches, count.samples);
  return {{"matches", count.matches},
          {"log2_probability", log2(chance.estimate)},
          {"log2_least", log2(chance.least)},
          {"log2_most", log2(chance.most)}};
}

void print_json(const std::string& spec, const Sweep& sweep, const Avalanche& result) {
  const bool single_bits = flips_single_bits(sweep);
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
    if (!sweep.expected.empty()) counts.back().update(matches_json(count));
  }
  const Diffusion& any = result.counts.front();
  Json report = {{"spec", spec},
                 {"first_input_bit", single_bits ? Json(sweep.first_input_bit) : Json()},
                 {"difference", sweep.difference.empty() ? Json() : Json(spec::to_hex(sweep.difference))},
                 {"input_bits", any.input_bits},
                 {"output_bits", any.output_bits},
                 {"samples", any.samples},
                 {"seed", sweep.seed},
                 {"last_biased", or_null(result.last_biased())},
                 {"first_random", or_null(first_to_pass(result))},
                 {"caution", caution},
                 {"counts", counts}};
  if (sweep.random_states) report["random_states"] = true;
  for (const auto& [key, bytes] : {std::pair{"state", &sweep.state},
                                   {"state_difference", &sweep.state_difference},
                                   {"expected", &sweep.expected},
                                   {"mask", &sweep.mask}}) {
    if (!bytes->empty()) report[key] = spec::to_hex(*bytes);
  }
  print(json_text(report));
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
      sweep.expected.empty() ? print_table_row(sweep, count) : print_matches_row(count);
    };
  }
  Options timed = library_options(options.hash);
  timed.compile = "eager";  // The table shows each kernel's speed.
  const Avalanche result = avalanche(text, sweep, timed);
  meter.clear();
  if (options.json) {
    print_json(spec::canonical_text(spec), sweep, result);
  } else if (sweep.expected.empty()) {
    print_findings(result);
  }
  if (picture) picture->write(result.svg);
  return 0;
}

}  // namespace

void add_avalanche(const Command& program) {
  const Command command = program.add("avalanche", "Measure diffusion, or a differential, by round count",
                                      "hashjit avalanche -a sha256 --rounds 1..90 --svg sha256.svg");
  AvalancheOptions& options = command.runs<AvalancheOptions>(run);
  command.text("--rounds", "A..B", options.rounds, "The round counts (default: 1 to the spec's)");
  const Option bits =
      command.text("--bits", "A..B", options.bits, "Flip only these input bits (default: all)");
  command
      .text("--difference", "HEX", options.difference,
            "A block to xor in, in place of single bits; it may be a file")
      .excludes(bits);
  command
      .text("--state-difference", "HEX", options.state_difference,
            "A state to xor in, alone or beside --difference")
      .excludes(bits);
  command.text("--state", "HEX", options.state, "The state to start from (default: the IV)");
  command.flag("--random-states", options.random_states, "Start each sample from a random state");
  const Option expected = command.text("--expected", "HEX", options.expected,
                                       "Count how often the outputs differ by this digest or state");
  command.text("--mask", "HEX", options.mask, "The bits of --expected that must match (default: all)")
      .needs(expected);
  command.words(options.words);
  command.number("--samples", options.samples, 1, "Random blocks for each count (default: 4096)");
  command.number("--seed", options.seed, 0, "Chooses the blocks (default: 0)");
  command.text("--svg", "FILE", options.svg, "Draw the curves and heat maps");
  command.json(options.json);
  command.hash_options(options.hash);
}

}  // namespace hashjit::cli
