// `hashjit chain`: hashes each value N times.
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/hex.hpp"
#include "cli/input.hpp"
#include "cli/meter.hpp"
#include "cli/parser.hpp"
#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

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
  for (uint64_t done = 0, slice = (65536 / count) + 1; done < options.iterations;) {
    const std::vector<uint64_t> iterations(count, std::min(slice, options.iterations - done));
    const double before = meter.seconds();
    hash.chain(values, iterations);
    done += iterations.front();
    if (meter.seconds() - before < 0.05) slice *= 2;
    meter.show(done * count, total);
  }
  meter.clear();

  for (size_t i = 0; i < count; ++i) fmt::print("{}\n", hex.write({&values[i * size], size}));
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
