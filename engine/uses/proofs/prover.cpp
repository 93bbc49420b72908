// Hashes the chain in short slices. Between two slices it reports progress, reads the clock and may end a
// segment, so a checkpoint can be written at almost any moment.
#include "engine/uses/proofs/prover.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

#include "engine/errors.hpp"
#include "engine/uses/proofs/text.hpp"
#include "runtime/timer.hpp"

namespace hashjit::engine {
namespace {

// The most iterations that the request may take.
uint64_t checked_length(uint64_t iterations, uint64_t segments, double seconds, const ProofLimits& limits) {
  if (iterations == 0 && seconds != 0) {
    if (segments != 1) refuse("segments", "must be 1 where only the clock ends the proof");
    return limits.max_iterations;
  }
  if (segments == 0 || segments > iterations) {
    throw std::invalid_argument("segments must be from 1 to the " + std::to_string(iterations) +
                                " iterations, not " + std::to_string(segments));
  }
  if (iterations > limits.max_iterations) refuse_iterations(0, limits);
  return iterations;
}

bool has_run_for(const runtime::Timer& timer, double seconds) {
  return seconds != 0 && timer.seconds() >= seconds;
}

}  // namespace

void prove(const Hasher& hasher, const uint8_t* start, uint64_t iterations, uint64_t segments,
           const hashjit_proof_options& options, const ProofLimits& limits,
           const std::function<void(std::string_view)>& write) {
  const uint64_t length = checked_length(iterations, segments, options.seconds, limits);
  DigestBytes value{};
  std::copy_n(required(start, "start"), hasher.spec().digest_size(), value.data());
  const Kernel& kernel = hasher.ladder(Hasher::Use::chain).for_jobs(1);
  const codegen::Lane lane{.output = value.data()};

  Progress progress(limits.progress, iterations);
  progress.report();
  if ((options.flags & HASHJIT_PROOF_RESUME) == 0) write(proof_header(hasher, value.data()));

  const runtime::Timer proof_timer;
  runtime::Timer segment_timer;
  uint64_t done = 0, written = 0;
  const auto write_checkpoint = [&] {
    LineRoom room;
    write(proof_line(done - std::exchange(written, done), {value.data(), hasher.spec().digest_size()}, room));
    if (options.segment_seconds != 0) segment_timer = {};
  };

  bool out_of_time = false;
  for (uint64_t segment = 1; segment <= segments && !out_of_time; ++segment) {
    const uint64_t goal = segment == segments ? length : segment * (length / segments);
    while (done != goal && !out_of_time) {
      const uint64_t slice = std::min(goal - done, Progress::slice);
      kernel(&lane, slice);
      done += slice;
      try {
        progress.add(slice);
      } catch (const Cancelled&) {
        if ((options.flags & HASHJIT_PROOF_KEEP_WORK) != 0) write_checkpoint();
        throw;
      }
      out_of_time = has_run_for(proof_timer, options.seconds);
      if (done == goal || out_of_time || has_run_for(segment_timer, options.segment_seconds))
        write_checkpoint();
    }
  }
  progress.report_the_rest();
  write(proof_end);
}

}  // namespace hashjit::engine
