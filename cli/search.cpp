// `hashjit search`: finds the lowest counter whose digest matches.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <system_error>

#include "cli/commands.hpp"
#include "cli/hex.hpp"
#include "cli/input.hpp"
#include "cli/meter.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"
#include "codegen/shape.hpp"
#include "runtime/command/stop_signals.hpp"

namespace hashjit::cli {
namespace {

struct SearchOptions {
  HashOptions hash;
  std::string layout;
  std::optional<std::string> input, match, mask;
  std::optional<uint64_t> zero_bits, count;
  uint64_t from = 0;
};

struct Pattern {
  Bytes mask, target;
};

// Hex that is shorter than the digest stands for the digest's start.
Pattern pattern_of(const SearchOptions& options, const Hash& hash, HexNotation& hex) {
  const size_t size = hash.digest_size();
  Pattern pattern;
  if (options.match) {
    pattern.target = hex.read("--match", *options.match);
    if (pattern.target.empty() || pattern.target.size() > size) {
      throw std::invalid_argument(fmt::format("--match has {} bytes, and must have 1 to the digest's {}",
                                              pattern.target.size(), size));
    }
    pattern.mask = options.mask ? hex.read("--mask", *options.mask, pattern.target.size())
                                : Bytes(pattern.target.size(), 0xFF);
  } else if (!options.zero_bits) {
    throw std::invalid_argument("--zero-bits or --match is required");
  }
  pattern.mask.resize(size);
  pattern.target.resize(size);
  if ((pattern.mask.back() & pattern.target.back() & ~spec_of(hash).last_digest_mask()) != 0)
    throw std::invalid_argument("--match has a 1 beyond the digest's last bit, so nothing can match");
  const uint64_t zero_bits = options.zero_bits.value_or(0), digest_bits = spec_of(hash).digest_bits;
  if (zero_bits > digest_bits)
    throw std::invalid_argument(
        fmt::format("--zero-bits is {}, and the digest has {} bits", zero_bits, digest_bits));
  for (size_t bit = 0; bit < zero_bits; ++bit) pattern.mask[bit / 8] |= 0x80 >> bit % 8;
  return pattern;
}

int run(const SearchOptions& options) {
  const Hash hash = compile(options.hash);
  const Layout layout = hash.layout(options.layout);
  const codegen::Shape shape =
      codegen::parse_layout(spec_of(hash), options.layout.substr(options.layout.find(':') + 1));
  if (shape.midstates() != 0 || shape.secret_size() != 0)
    throw std::invalid_argument("--layout can have no midstate or secret; give those bytes as input");
  HexNotation hex(spec_of(hash), false);
  const Bytes input = hex.read("--input", argument_or_input(options.input.value_or("")));
  if (input.size() != layout.input_size()) {
    throw std::invalid_argument(fmt::format("the layout needs {} bytes of --input, and there are {}",
                                            layout.input_size(), input.size()));
  }
  const Pattern pattern = pattern_of(options, hash, hex);

  // The work is cut into slices that grow to a tenth of a second, with progress shown between them.
  const uint64_t room = options.from == 0 ? UINT64_MAX : 0 - options.from;
  const uint64_t period = shape.counter_period();
  const uint64_t count = std::min({options.count.value_or(UINT64_MAX), room, period});
  Meter meter("searching");
  runtime::catch_stop_signals();
  std::optional<uint64_t> hit;
  uint64_t done = 0, slice = 4096;
  do {
    slice = std::min(slice, count - done);
    const double before = meter.seconds();
    hit = layout.search({pattern.mask, pattern.target, {}, input, options.from + done, slice});
    done += slice;
    if (meter.seconds() - before < 0.05) slice *= 2;
    meter.show(done, options.count || period != UINT64_MAX ? count : 0);
  } while (!hit && done < count && !runtime::stop_requested());
  meter.clear();

  if (!hit && done < count) {
    say(fmt::format("stopped with no match; --from {}{} goes on", options.from + done,
                    options.count ? fmt::format(" -n {}", count - done) : ""));
  } else if (!hit) {
    say(fmt::format("no match among {} counters from {}", count, options.from));
  } else {
    Bytes digest(hash.digest_size());
    layout.digest({.inputs = input, .counters = {&*hit, 1}}, digest);
    try {
      print(fmt::format("{} {}\n", *hit, hex.write(digest)), true);
    } catch (const std::system_error&) {
      say(fmt::format("standard output didn't take the counter {}", *hit));
      runtime::die_of_any_stop_signal();
      throw;
    }
  }
  runtime::die_of_any_stop_signal();
  return hit ? 0 : exit_check_failed;
}

}  // namespace

void add_search(const Command& program) {
  const Command command =
      program.add("search", "Find the lowest counter whose digest matches",
                  "hashjit search --layout input=3,counter=dec --input 616263 --zero-bits 20");
  SearchOptions& options = command.runs<SearchOptions>(run);
  command.text("--layout", "TEXT", options.layout, "The message, like input=16,counter=dec").required();
  command.text("--input", "HEX", options.input, "The bytes of the layout's input");
  const Option zero_bits =
      command.number("--zero-bits", options.zero_bits, "The digest must start with N zero bits");
  const Option match =
      command.text("--match", "HEX", options.match, "The digest must start with these bytes");
  match.excludes(zero_bits);
  command.text("--mask", "HEX", options.mask, "The bits of --match that count (default: all)").needs(match);
  command.number("--from", options.from, 0, "The first counter (default: 0)");
  command.number("-n,--count", options.count, "Counters to try (default: all)");
  command.hash_options(options.hash);
}

}  // namespace hashjit::cli
