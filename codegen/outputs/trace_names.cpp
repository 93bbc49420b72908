// Finds the values that `hashjit compress --trace` shows, so that a text can call them what the trace does.
// The passes keep no names, and reshape sums and logic. So the program and the trace both run on a few random
// inputs, and a value that always agrees with one of the trace's takes its name. A false match could only
// mislead a reader: names don't change what a text computes.
#include "codegen/outputs/listing.hpp"

#include <fmt/format.h>

#include <array>
#include <map>
#include <random>

#include "codegen/ir/eval.hpp"
#include "codegen/outputs/common.hpp"
#include "spec/portable.hpp"

namespace hashjit::codegen {
namespace {

constexpr size_t sample_count = 4;
using Samples = std::array<uint64_t, sample_count>;

// Gives every value of the first iteration.
std::vector<uint64_t> first_iteration(const Program& program, const uint8_t* state, const uint8_t* block) {
  std::vector<uint64_t> values;
  for (const Node& node : program.nodes) {
    uint64_t word = 0;
    if (node.op == Op::load) {
      const uint8_t* const bytes = (node.field() == Field::state ? state : block) + node.offset();
      for (size_t i = 0; i < node.size(); ++i)
        word = word << 8 | bytes[is_big_endian(node) ? i : node.size() - 1 - i];
    } else if (node.op == Op::carried) {
      word = values[node.args[0]];
    } else if (node.op != Op::last && node.op != Op::store) {
      Arguments args = {};
      for (size_t i = 0; i < node.arity(); ++i) args[i][0] = values[node.args[i]];
      word = eval(node, args, program.word_bits)[0];
    }
    values.push_back(word);
  }
  return values;
}

// A word keeps the name of its first appearance, though later rounds pass it from variable to variable.
std::map<Samples, std::string> name_words(const std::array<std::vector<spec::Round>, sample_count>& traces) {
  constexpr size_t most_letters = 10;
  std::map<Samples, std::string> names;
  for (size_t round = 0; round < traces[0].size(); ++round) {
    const auto add = [&](std::vector<uint64_t> spec::Round::* part, size_t index, const std::string& name) {
      Samples samples = {};
      for (size_t i = 0; i < sample_count; ++i) samples[i] = (traces[i][round].*part)[index];
      names.emplace(samples, fmt::format("r{}_{}", round, name));
    };
    const size_t words = traces[0][round].schedule.size(), variables = traces[0][round].variables.size();
    for (size_t i = 0; i < words; ++i)
      add(&spec::Round::schedule, i, words == 1 ? "w" : fmt::format("w{}", i));
    for (size_t i = 0; i < variables; ++i) {
      add(&spec::Round::variables, i,
          variables <= most_letters ? std::string(1, static_cast<char>('a' + i)) : fmt::format("v{}", i));
    }
  }
  return names;
}

}  // namespace

std::vector<std::string> trace_names(const spec::Spec& spec, const Program& program) {
  std::mt19937_64 random;  // The standard fixes its output, so the text is the same everywhere.
  std::array<std::vector<spec::Round>, sample_count> traces;
  std::vector<Samples> samples(program.nodes.size());
  for (size_t i = 0; i < sample_count; ++i) {
    std::vector<uint8_t> state(spec.state_size()), block(spec.block_size());
    for (uint8_t& byte : state) byte = static_cast<uint8_t>(random());
    for (uint8_t& byte : block) byte = static_cast<uint8_t>(random());
    traces[i] = spec::trace(spec, state.data(), block.data());
    const std::vector<uint64_t> values = first_iteration(program, state.data(), block.data());
    for (size_t value = 0; value < values.size(); ++value) samples[value][i] = values[value];
  }
  const std::map<Samples, std::string> known = name_words(traces);
  std::vector<std::string> names;
  for (const Samples& each : samples) {
    const auto found = known.find(each);
    names.push_back(found == known.end() ? "" : found->second);
  }
  return names;
}

}  // namespace hashjit::codegen
