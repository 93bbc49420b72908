// `hashjit vdf prove`: hashes one chain, and writes its checkpoints to standard output or a file.
#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "cli/hex.hpp"
#include "cli/input.hpp"
#include "cli/meter.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"
#include "cli/text.hpp"
#include "cli/vdf/proof_file.hpp"
#include "cli/vdf/proof_writer.hpp"
#include "cli/vdf/segment_check.hpp"
#include "cli/vdf/vdf.hpp"
#include "engine/uses/proofs/limits.hpp"
#include "engine/uses/proofs/text.hpp"
#include "engine/uses/status.hpp"
#include "runtime/command/stop_signals.hpp"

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
  std::span<const engine::LoneSegment> to_check{};
  bool keeps_its_end = false;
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

// Writes all but `end`. Returns false if the stretch was stopped before that.
bool hash_stretch(const ProveOptions& options, const Hash& hash, const Stretch& stretch, ProofWriter& writer,
                  SegmentCheck& check, Meter& meter) {
  if (options.iterations != 0 && options.iterations == stretch.done_before) return true;
  const auto progress = [&](uint64_t done, uint64_t total) {
    if (done == 0) return true;
    if (runtime::stop_requested() || !writer.keep_up() || check.has_failed()) return false;
    if (meter.due()) {
      meter.show(stretch.done_before + done,
                 stretch.done_before + expected_iterations(options, done, total, meter.seconds()));
    }
    return true;
  };
  const bool each_second = options.segments == 0 && options.segment_seconds == 0;
  try {
    hash.prove_to(
        [&](std::string_view lines) {
          if (lines != engine::proof_end) writer.write(lines);
        },
        stretch.from, options.iterations != 0 ? options.iterations - stretch.done_before : 0,
        options.segments != 0 ? options.segments : 1,
        {.max_iterations = options.max_iterations != 0 ? options.max_iterations - stretch.done_before : 0,
         .progress = progress,
         .keep_work = true,
         .resume = stretch.has_header,
         .seconds = options.seconds,
         .segment_seconds = each_second ? 1 : options.segment_seconds});
    return true;
  } catch (const Error& error) {
    if (error.status() != HASHJIT_CANCELLED) throw;
    return false;
  }
}

int refuse_to_extend(ProofFile& file, uint64_t bad_line) {
  file.restore();
  say(
      fmt::format("{}: a segment (line {}) doesn't reach its checkpoint, so nothing was added; delete "
                  "that line and any after it to go on from the one before",
                  file.descriptor()->name(), bad_line));
  return exit_check_failed;
}

int prove_stretch(const ProveOptions& options, const Hash& hash, const Stretch& stretch, ProofFile* file) {
  runtime::catch_stop_signals();
  SegmentCheck check(engine::hasher_of(hash.handle()), stretch.to_check);
  if (check.has_failed()) return refuse_to_extend(*file, check.line());

  Meter meter("proving");
  if (options.progress) meter.also_log();
  meter.resume_from(stretch.done_before);
  ProofWriter writer(file, meter, stretch.done_before);
  try {
    const bool complete = hash_stretch(options, hash, stretch, writer, check, meter);
    // A proof gets its `end` only once the check has passed, since a later resume relies on that.
    const bool needs_end = complete && !stretch.keeps_its_end, checked_in_time = check.has_passed();
    if (needs_end && checked_in_time) writer.write(engine::proof_end);
    writer.finish();
    meter.finish(writer.iterations());
    const SegmentCheck::Result result = check.wait(options.progress);
    if (result == SegmentCheck::Result::bad) return refuse_to_extend(*file, check.line());
    if (result == SegmentCheck::Result::unknown) {
      say(fmt::format("line {} is still unchecked; verify --partial checks it", check.line()));
    } else if (needs_end && !checked_in_time) {
      writer.write(engine::proof_end);
      writer.finish();
    }
    if (!complete) {
      say(fmt::format("stopped with all {} iterations written; --resume goes on from there",
                      with_commas(writer.iterations())));
    }
  } catch (const std::exception& error) {
    if (writer.last_checkpoint().empty()) throw;
    const std::string cause = fmt::format("{}; the chain had reached {} after {} iterations in all",
                                          error.what(), writer.last_checkpoint(), writer.iterations());
    if (!runtime::stop_requested()) throw std::runtime_error(cause);
    meter.clear();
    say(cause);
  }
  runtime::die_of_any_stop_signal();
  return 0;
}

int run(const ProveOptions& options) {
  if (!options.start && !options.resume)
    throw std::invalid_argument("--start is required, unless --resume is given");
  if (options.iterations == 0 && options.seconds == 0)
    throw std::invalid_argument("--iterations is required, unless --for is given");
  // The lock is taken first, so that a verifier who was started at the same time finds it.
  std::optional<ProofFile> file;
  if (options.output || options.resume)
    file.emplace(options.output ? *options.output : *options.resume, options.resume.has_value());
  const Hash hash = compile(options.hash);
  std::optional<Bytes> start;
  if (options.start)
    start = HexNotation(spec_of(hash), options.words).read("--start", *options.start, hash.digest_size());

  std::vector<engine::LoneSegment> last;
  const std::optional<engine::Verdict> earlier =
      options.resume ? file->resume(engine::hasher_of(hash.handle()), start, last) : std::nullopt;
  Stretch stretch = earlier ? Stretch{Digest(View(earlier->end.data(), hash.digest_size())),
                                      earlier->iterations, true, last}
                            : Stretch{Digest(*start)};
  // Without `end`, a prover may have been stopped while it checked a segment longer than all that it added.
  if (earlier && earlier->finished) {
    stretch.to_check = stretch.to_check.last(last.empty() ? 0 : 1);
    stretch.keeps_its_end = options.iterations == stretch.done_before && !file->ends_in_zeros();
  }
  require_room(options, stretch.done_before);
  return prove_stretch(options, hash, stretch, file ? &*file : nullptr);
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
  command.duration("--every", options.segment_seconds, "Time between checkpoints (default: 1s)")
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
