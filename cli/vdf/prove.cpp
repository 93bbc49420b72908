// `hashjit vdf prove`: hashes one chain, and writes its checkpoints to standard output or a file.
#include <fmt/format.h>

#include <cstdint>
#include <cstdio>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "cli/hex.hpp"
#include "cli/input.hpp"
#include "cli/meter.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"
#include "cli/text.hpp"
#include "cli/vdf/proof_file.hpp"
#include "cli/vdf/stop_signals.hpp"
#include "cli/vdf/vdf.hpp"
#include "engine/uses/proof_limits.hpp"
#include "engine/uses/proof_text.hpp"

namespace hashjit::cli {
namespace {

// A number is 0 where its option isn't given.
struct ProveOptions {
  HashOptions hash;
  std::optional<std::string> start, output, resume;
  uint64_t iterations = 0, segments = 0, max_iterations = 0;
  double seconds = 0, segment_seconds = 0;
  bool words = false, progress = false;
};

// The part of the chain that this run hashes.
struct Stretch {
  Digest from;
  uint64_t done_before = 0;
  bool has_header = false;
};

void require_room(const ProveOptions& options, uint64_t done_before) {
  if (options.iterations == 0) {
    if (options.max_iterations != 0 && done_before >= options.max_iterations)
      throw std::invalid_argument(fmt::format(
          "the proof already has {} iterations, and --max-iterations allows no more", done_before));
    return;
  }
  if (options.iterations < done_before) {
    throw std::invalid_argument(
        fmt::format("-n is the new total, and the proof already has {} iterations, more than {}", done_before,
                    options.iterations));
  }
  engine::ProofLimits limits;
  if (options.max_iterations != 0) limits.max_iterations = options.max_iterations;
  if (options.iterations > limits.max_iterations) engine::refuse_iterations(0, limits);
}

// With --for, the total is a guess from the rate so far.
uint64_t expected_iterations(const ProveOptions& options, uint64_t done, uint64_t total, double seconds) {
  if (options.seconds == 0) return total;
  const double guess = static_cast<double>(done) * options.seconds / seconds;
  return guess < 0x1p63 ? static_cast<uint64_t>(guess) : 0;
}

void prove_stretch(const ProveOptions& options, const Hash& hash, const Stretch& stretch,
                   std::optional<ProofFile>& file) {
  const uint64_t iterations = options.iterations != 0 ? options.iterations - stretch.done_before : 0;
  const uint64_t segments = options.segments != 0 ? options.segments : 1;
  const bool by_clock = options.seconds != 0 || options.segment_seconds != 0;
  const bool each_second = file && options.segments == 0 && options.segment_seconds == 0;
  // Checkpoints can be minutes apart, and one that has been written should outlive an interruption.
  const bool flush_each = by_clock || iterations / segments > 100'000;
  if (file || by_clock) catch_stop_signals();

  Meter meter("proving");
  if (options.progress) meter.also_log();
  meter.resume_from(stretch.done_before);
  uint64_t reached = stretch.done_before;
  const auto progress = [&](uint64_t done, uint64_t total) {
    reached = stretch.done_before + done;
    if (done != 0 && stop_requested()) return false;
    if (meter.due())
      meter.show(reached, stretch.done_before + expected_iterations(options, done, total, meter.seconds()));
    return true;
  };
  const auto write = [&](std::string_view lines) {
    if (file) return file->append(lines);
    meter.make_room();
    print(lines, flush_each);
  };

  bool stopped = false;
  try {
    hash.prove_to(
        write, stretch.from, iterations, segments,
        {.max_iterations = options.max_iterations != 0 ? options.max_iterations - stretch.done_before : 0,
         .progress = progress,
         .keep_work = true,
         .resume = stretch.has_header,
         .seconds = options.seconds,
         .segment_seconds = each_second ? 1 : options.segment_seconds});
  } catch (const Error& error) {
    if (error.status() != HASHJIT_CANCELLED) throw;
    stopped = true;
  }
  if (file) file->sync();
  meter.finish(reached);
  if (!stopped) return;
  const std::string notice = fmt::format(
      "hashjit: stopped with all {} iterations written; --resume goes on from there\n", with_commas(reached));
  std::fputs(notice.c_str(), stderr);  // fmt::print would throw where the terminal has hung up.
  die_of_stop_signal();
}

int run(const ProveOptions& options) {
  if (!options.start && !options.resume)
    throw std::invalid_argument("--start is required, unless --resume is given");
  if (options.iterations == 0 && options.seconds == 0)
    throw std::invalid_argument("--iterations is required, unless --for is given");
  const Hash hash = compile(options.hash);
  std::optional<Bytes> start;
  if (options.start)
    start = HexNotation(spec_of(hash), options.words).read("--start", *options.start, hash.digest_size());

  std::optional<ProofFile> file;
  if (options.output || options.resume) file.emplace(options.output ? *options.output : *options.resume);
  const std::optional<ProofClaim> earlier = options.resume ? file->resume(hash, start) : std::nullopt;
  const Stretch stretch =
      earlier ? Stretch{earlier->end, earlier->iterations, true} : Stretch{Digest(*start)};
  require_room(options, stretch.done_before);

  if (options.iterations == 0 || options.iterations > stretch.done_before) {
    prove_stretch(options, hash, stretch, file);
  } else if (!earlier->finished) {
    file->append(engine::proof_end);
    file->sync();
  }
  return 0;
}

}  // namespace

void add_prove(const Command& vdf) {
  const Command command = vdf.add("prove", "Hash a chain, and write it as a proof with checkpoints",
                                  "hashjit vdf prove --start $(printf %064d 0) -n 1e8 --output zero.proof");
  ProveOptions& options = command.runs<ProveOptions>(run);
  command.text("--start", "HEX", options.start, "The first value, one digest long");
  const Option count = command.number("-n,--iterations", options.iterations, 1, "Iterations in all");
  const Option segments =
      command.number("--segments", options.segments, 1, "So many equal parts, to be verified in parallel");
  command.duration("--for", options.seconds, "Stop after so long, like 90s or 2h")
      .excludes(count)
      .excludes(segments);
  command.duration("--every", options.segment_seconds, "Time between checkpoints (default for a file: 1s)")
      .excludes(segments);
  const Option output =
      command.text("--output", "FILE", options.output, "Write to a new file, which can be resumed");
  command
      .text("--resume", "FILE", options.resume, "Go on from a proof's last checkpoint; -n is the new total")
      .excludes(output);
  command.number("--max-iterations", options.max_iterations, 1, max_iterations_help);
  command.flag("--progress", options.progress, progress_help);
  command.words(options.words);
  command.hash_options(options.hash);
}

}  // namespace hashjit::cli
