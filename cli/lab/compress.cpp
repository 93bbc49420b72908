// `hashjit compress`: raw compression, its rounds, and the differences between two of them.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <hashjit/lab.hpp>
#include <stdexcept>

#include "cli/commands.hpp"
#include "cli/hex.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"
#include "engine/lab/json.hpp"
#include "spec/family.hpp"

namespace hashjit::cli {
namespace {

struct CompressOptions {
  HashOptions hash;
  std::string blocks;
  std::optional<std::string> state, state2, blocks2;
  bool trace = false;
  bool words = false;
  bool json = false;
};

struct Compression {
  Bytes state, blocks;
};

// A program's rounds may differ in how many words they show, so each part of a table fits the widest.
struct Columns {
  std::vector<std::string> schedule, variables;
};

// W a b c d, and for RIPEMD W W' a b c d a' b' c' d'. Several message words, or many variables, are numbered.
Columns columns_for(const spec::Spec& spec, const std::vector<Round>& rounds) {
  size_t words = 0, variables = 0;
  for (const Round& round : rounds) {
    words = std::max(words, round.schedule.size());
    variables = std::max(variables, round.variables.size());
  }
  constexpr size_t letters = 26;
  Columns columns;
  const size_t lines = spec::is_ripemd(spec.family) ? 2 : 1;
  for (size_t line = 0; line < lines; ++line) {
    const std::string mark(line, '\'');
    for (size_t i = 0; i < words / lines; ++i)
      columns.schedule.push_back(words == lines ? "W" + mark : fmt::format("W{}", i));
    for (size_t i = 0; i < variables / lines; ++i)
      columns.variables.push_back(variables <= letters ? static_cast<char>('a' + i) + mark
                                                       : fmt::format("v{}", i));
  }
  return columns;
}

// A table of differences has dots for zeros, so that the set bits stand out, and counts those of the
// variables.
void print_rounds(const Hash& hash, const std::vector<Round>& rounds, bool differences) {
  const size_t digits = spec_of(hash).word_bits / 4;
  const Columns columns = columns_for(spec_of(hash), rounds);
  const auto names = [&](const std::vector<std::string>& headings) {
    std::string text;
    for (const std::string& heading : headings) text += fmt::format(" {:{}}", heading, digits);
    return text;
  };
  const auto words = [&](const std::vector<uint64_t>& values, size_t count) {
    std::string text;
    for (const uint64_t word : values) text += fmt::format(" {:0{}x}", word, digits);
    if (differences) std::ranges::replace(text, '0', '.');
    text.resize(count * (1 + digits), ' ');
    return text;
  };
  const auto print_line = [](const std::string& text) {
    fmt::print("{}\n", text.substr(0, text.find_last_not_of(' ') + 1));
  };
  for (const Round& round : rounds) {
    if (round.round == 0) {
      if (rounds.back().block > 0) fmt::print("block {}\n", round.block);
      print_line(fmt::format("round {} {}{}", names(columns.schedule), names(columns.variables),
                             differences ? "  bits" : ""));
    }
    int bits = 0;
    for (const uint64_t word : round.variables) bits += std::popcount(word);
    print_line(fmt::format("{:5} {} {}{}", round.round, words(round.schedule, columns.schedule.size()),
                           words(round.variables, columns.variables.size()),
                           differences ? fmt::format("  {:4}", bits) : ""));
  }
}

std::string_view describe(Pair pair) {
  switch (pair) {
    case Pair::identical: return "no collision: the inputs are the same";
    case Pair::collision: return "collision: different blocks, from the IV";
    case Pair::semi_free_start: return "semi-free-start collision: different blocks, from one chosen state";
    case Pair::free_start: return "free-start collision: from two different states";
    case Pair::different: break;
  }
  return "no collision: the outputs differ";
}

Bytes output_of(const Hash& hash, const Compression& input) {
  Bytes state = input.state;
  hash.compress(state, input.blocks);
  return state;
}

// The second compression, if there is one, takes from the first whatever it isn't given.
std::vector<Compression> read_compressions(const CompressOptions& options, const Hash& hash,
                                           HexNotation& hex) {
  const std::array<std::optional<std::string>, 4> all = {options.blocks, options.blocks2, options.state,
                                                         options.state2};
  if (std::ranges::count(all, std::optional<std::string>("-")) > 1)
    throw std::invalid_argument("standard input can be read only once, so only one HEX may be -");
  const Bytes iv = initial_state(hash);
  const size_t mode_words = spec_of(hash).mode().mode_words();
  const std::string note = mode_words == 0 ? "" : fmt::format(", which ends in {} mode words,", mode_words);
  const auto load = [&](std::string_view what, const std::optional<std::string>& given,
                        std::optional<size_t> size) {
    std::optional<HexArgument> argument;
    if (given) hex.allow_lists(argument.emplace(hex_argument(what, *given)), size);
    return argument;
  };
  const auto blocks = load("the message", options.blocks, {}),
             blocks2 = load("--blocks2", options.blocks2, {});
  const auto state = load("--state", options.state, iv.size()),
             state2 = load("--state2", options.state2, iv.size());

  const Compression first = {state ? hex.read(state->what + note, state->text, iv.size()) : iv,
                             hex.read_blocks(blocks->what, blocks->text)};
  if (!state2 && !blocks2) return {first};
  const Compression second = {state2 ? hex.read(state2->what + note, state2->text, iv.size()) : first.state,
                              blocks2 ? hex.read_blocks(blocks2->what, blocks2->text) : first.blocks};
  return {first, second};
}

// Words are hex strings, since many readers of JSON would round a number of 64 bits.
Json rounds_json(const Hash& hash, const std::vector<Round>& rounds) {
  const auto words = [digits = spec_of(hash).word_bits / 4](const std::vector<uint64_t>& values) {
    Json texts = Json::array();
    for (const uint64_t word : values) texts.emplace_back(fmt::format("{:0{}x}", word, digits));
    return texts;
  };
  Json items = Json::array();
  for (const Round& round : rounds) {
    items.push_back({{"block", round.block},
                     {"round", round.round},
                     {"schedule", words(round.schedule)},
                     {"variables", words(round.variables)}});
  }
  return items;
}

std::string_view json_name(Pair pair) {
  switch (pair) {
    case Pair::identical: return "identical";
    case Pair::collision: return "collision";
    case Pair::semi_free_start: return "semi_free_start";
    case Pair::free_start: return "free_start";
    case Pair::different: break;
  }
  return "different";
}

Json compressions_json(const Hash& hash, const HexNotation& hex, const std::vector<Compression>& inputs,
                       bool traced) {
  Json compressions = Json::array();
  for (const Compression& input : inputs) {
    Json members = {{"state", hex.write(input.state)},
                    {"blocks", hex.write(input.blocks)},
                    {"output", hex.write(output_of(hash, input))}};
    if (traced) members["trace"] = rounds_json(hash, trace(hash, input.state, input.blocks));
    compressions.push_back(std::move(members));
  }
  Json report = {{"spec", spec::canonical_text(spec_of(hash))}, {"compressions", std::move(compressions)}};
  if (inputs.size() == 2) {
    const Comparison comparison =
        compare(hash, inputs[0].state, inputs[0].blocks, inputs[1].state, inputs[1].blocks);
    report["verdict"] = json_name(comparison.pair);
    report["differences"] = rounds_json(hash, comparison.differences);
  }
  return report;
}

int run(const CompressOptions& options) {
  const Hash hash = compile(options.hash);
  HexNotation hex(spec_of(hash), options.words);
  const std::vector<Compression> inputs = read_compressions(options, hash, hex);
  if (options.json) {
    print(json_text(compressions_json(hash, hex, inputs, options.trace)));
    return 0;
  }
  const Compression &first = inputs.front(), &second = inputs.back();
  const Bytes output = output_of(hash, first);
  if (inputs.size() == 1) {
    if (options.trace) print_rounds(hash, trace(hash, first.state, first.blocks), false);
    fmt::print("{}\n", hex.write(output));
    return 0;
  }

  const Comparison comparison = compare(hash, first.state, first.blocks, second.state, second.blocks);
  const Bytes output2 = output_of(hash, second);
  if (options.trace) {
    for (const Compression& input : inputs) {
      fmt::print("{}\n", &input == &first ? "first" : "second");
      print_rounds(hash, trace(hash, input.state, input.blocks), false);
    }
  }
  fmt::print("differences (xor)\n");
  print_rounds(hash, comparison.differences, true);
  const bool truncated = comparison.pair != Pair::different && output != output2;
  fmt::print("{}{}\n{}\n{}\n", describe(comparison.pair), truncated ? "; only the digest's bits agree" : "",
             hex.write(output), hex.write(output2));
  return 0;
}

}  // namespace

void add_compress(const Command& program) {
  const Command command =
      program.add("compress", "Compress whole blocks with no padding, and print the state",
                  "hashjit compress -a sha256,rounds=20 --trace 61626380$(printf %0118d 0)18");
  CompressOptions& options = command.runs<CompressOptions>(run);
  command.text("HEX", "", options.blocks, "The blocks. Any HEX may be a file, or - for standard input")
      .required();
  command.text("--state", "HEX", options.state, "The state to start from (default: the IV)");
  command.flag("--trace", options.trace, "Print each round's schedule word and variables");
  command.text("--blocks2", "HEX", options.blocks2, "Compare with these blocks, round by round");
  command.text("--state2", "HEX", options.state2, "Compare with this state, round by round");
  command.words(options.words);
  command.json(options.json);
  command.hash_options(options.hash);
}

}  // namespace hashjit::cli
