// `hashjit chain`: hashes each value N times.
#include <fmt/format.h>

#include <cstdio>
#include <system_error>

#include "cli/commands.hpp"
#include "cli/hex.hpp"
#include "cli/input.hpp"
#include "cli/meter.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"
#include "runtime/command/stop_signals.hpp"
#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

// Shorter chains are quick to hash again, and may be so many that they would flood a terminal.
constexpr uint64_t iterations_worth_rescuing = 1'000'000;

struct ChainOptions {
  HashOptions hash;
  uint64_t iterations = 0;
  std::vector<std::string> values;
  bool words = false;
};

Bytes read_values(HexNotation& hex, const std::vector<std::string>& arguments, size_t size) {
  Bytes values;
  for (const std::string& argument : arguments) {
    const std::string text = argument_or_input(argument);
    for (const std::string_view line : spec::split(text, '\n')) {
      if (line.empty() && argument == "-") continue;
      const Bytes value = hex.read(fmt::format("value {}", (values.size() / size) + 1), line, size);
      values.insert(values.end(), value.begin(), value.end());
    }
  }
  if (values.empty()) throw std::invalid_argument("standard input holds no value");
  return values;
}

int run(const ChainOptions& options) {
  const Hash hash = compile(options.hash);
  const size_t size = hash.digest_size();
  HexNotation hex(spec_of(hash), options.words);
  Bytes values = read_values(hex, options.values, size);
  const size_t count = values.size() / size;

  // The work is cut into slices that grow to a tenth of a second, with progress shown between them.
  Meter meter("hashing");
  const uint64_t total = options.iterations > UINT64_MAX / count ? 0 : options.iterations * count;
  runtime::catch_stop_signals();
  uint64_t done = 0;
  for (uint64_t slice = (65536 / count) + 1; done < options.iterations && !runtime::stop_requested();) {
    const std::vector<uint64_t> iterations(count, std::min(slice, options.iterations - done));
    const double before = meter.seconds();
    hash.chain(values, iterations);
    done += iterations.front();
    if (meter.seconds() - before < 0.05) slice *= 2;
    meter.show(done * count, total);
  }
  meter.clear();

  // Values that are short of the count stay off standard output, where they would pass for results.
  const auto line = [&](size_t i) { return hex.write({&values[i * size], size}) + '\n'; };
  const auto rescue_values = [&](const std::string& notice) {
    say(notice);
    for (size_t i = 0; i < count; ++i) std::fputs(line(i).c_str(), stderr);
  };
  if (done < options.iterations) {
    rescue_values(fmt::format("stopped after {} iterations; -n {} goes on from these values:", done,
                              options.iterations - done));
    runtime::die_of_any_stop_signal();
  }
  try {
    for (size_t i = 0; i < count; ++i) print(line(i), i + 1 == count);
  } catch (const std::system_error&) {
    if (done >= iterations_worth_rescuing) rescue_values("standard output didn't take these results:");
    runtime::die_of_any_stop_signal();
    throw;
  }
  runtime::die_of_any_stop_signal();
  return 0;
}

}  // namespace

void add_chain(const Command& program) {
  const Command command = program.add("chain", "Hash each value N times",
                                      "hashjit chain -a md5 -n 1000000 000102030405060708090a0b0c0d0e0f");
  ChainOptions& options = command.runs<ChainOptions>(run);
  command.texts("HEX", "", options.values, "Values of one digest each; - reads one a line").required();
  command.number("-n,--iterations", options.iterations, 0, "Times to hash each value").required();
  command.words(options.words);
  command.hash_options(options.hash);
}

}  // namespace hashjit::cli
