// `hashjit stream`: raw digests of very regular messages, for the batteries of statistical tests.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <optional>
#include <random>
#include <span>
#include <system_error>
#include <vector>

#include "cli/input.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"
#include "runtime/command/process.hpp"
#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

struct StreamOptions {
  HashOptions hash;
  std::string input = "counter";
  std::optional<uint64_t> bytes;
  uint64_t seed = 0;
};

// An endless series of messages of one size. `fill` writes the next ones back to back, an even count of them.
struct Series {
  size_t size;
  std::function<void(std::span<uint8_t>)> fill;
};

void flip(uint8_t* message, size_t bit) { message[bit / 8] ^= 0x80 >> (bit % 8); }

Series counter_series() {
  return {sizeof(uint64_t), [next = uint64_t{0}](std::span<uint8_t> out) mutable {
            uint64_t number = next;
            for (size_t at = 0; at < out.size(); at += sizeof number, ++number)
              std::memcpy(&out[at], &number, sizeof number);
            next = number;
          }};
}

// A random message, and then the same with one bit flipped. The pairs take each bit in turn.
Series sac_series(size_t size, uint64_t seed) {
  return {size, [size, random = std::mt19937_64(seed), bit = size_t{0}](std::span<uint8_t> out) mutable {
            for (size_t at = 0; at < out.size(); at += 2 * size) {
              // A last word that is too long runs into the second message, which is written next.
              for (size_t byte = 0; byte < size; byte += sizeof(uint64_t)) {
                const uint64_t word = random();
                std::memcpy(&out[at + byte], &word, sizeof word);
              }
              std::memcpy(&out[at + size], &out[at], size);
              flip(&out[at + size], bit);
              bit = bit + 1 == 8 * size ? 0 : bit + 1;
            }
          }};
}

// Steps to the next set of as many places below `limit`, or to the first set of one more.
void next_combination(std::vector<size_t>& places, size_t limit) {
  size_t kept = places.size();
  while (kept != 0 && places[kept - 1] == --limit) --kept;
  if (kept == 0) places.emplace_back();
  const auto moved = std::span(places).subspan(kept == 0 ? 0 : kept - 1);
  std::iota(moved.begin(), moved.end(), kept == 0 ? 0 : moved.front() + 1);
}

// The message of zeros, then all those with one bit set, then with two, and so on.
Series low_weight_series(size_t size) {
  return {size, [size, ones = std::vector<size_t>()](std::span<uint8_t> out) mutable {
            std::ranges::fill(out, 0);
            for (size_t at = 0; at < out.size(); at += size) {
              for (const size_t bit : ones) flip(&out[at], bit);
              next_combination(ones, 8 * size);
            }
          }};
}

Series series_for(const StreamOptions& options, const spec::Mode& mode) {
  // As much as one block holds, but enough that no run uses the messages up.
  const size_t size = std::max<size_t>(mode.room(1), 17) - 1;
  if (options.input == "counter") return counter_series();
  if (options.input == "sac") return sac_series(size, options.seed);
  if (options.input == "low-weight") return low_weight_series(size);
  throw std::invalid_argument(
      fmt::format("--input is counter, sac or low-weight, not {}", spec::quote(options.input)));
}

void pour(const Hash& hash, const Series& series, std::optional<uint64_t> bytes) {
  // A batch fills any kernel's lanes, and its digests stay in the second cache.
  constexpr size_t batch = 12288;
  Bytes messages(batch * series.size), digests(batch * hash.digest_size());
  while (bytes != 0) {
    series.fill(messages);
    hash.digest_fixed(messages, series.size, digests);
    const size_t size = std::min<uint64_t>(digests.size(), bytes.value_or(UINT64_MAX));
    print({reinterpret_cast<const char*>(digests.data()), size}, true);
    if (bytes) *bytes -= size;
  }
}

int run(const StreamOptions& options) {
  const Hash hash = compile(options.hash);
  const spec::Spec& spec = spec_of(hash);
  const Series series = series_for(options, spec.mode());
  if (spec.digest_bits % 8 != 0) {
    throw std::invalid_argument(
        fmt::format("a digest of {} bits ends in zeros, which any test would find; use a multiple of 8",
                    spec.digest_bits));
  }
  if (runtime::is_terminal(stdout))
    throw std::invalid_argument("raw digests won't be written to a terminal; pipe them to a program");
  // A pipe that holds a whole batch lets the reader work while we hash.
  runtime::widen_output_pipe(1 << 20);
  // A battery closes the pipe when it has seen enough, and that is how an endless stream succeeds.
  runtime::survive_closed_pipes();
  try {
    pour(hash, series, options.bytes);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::broken_pipe) throw;
    std::clearerr(stdout);
  }
  return 0;
}

}  // namespace

void add_stream(const Command& program) {
  const Command command = program.add("stream", "Write raw digests for dieharder, PractRand or ent",
                                      "hashjit stream -a sha256,rounds=16 --input sac --bytes 1e8 | ent");
  StreamOptions& options = command.runs<StreamOptions>(run);
  command.text("--input", "KIND", options.input, "counter, sac or low-weight (default: counter)");
  command.number("--bytes", options.bytes, "Stop after so many (default: when the reader stops)");
  command.number("--seed", options.seed, 0, "Chooses the messages of sac (default: 0)");
  command.hash_options(options.hash);
}

}  // namespace hashjit::cli
