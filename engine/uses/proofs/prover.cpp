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
uint64_t checked_length(const ProofRequest& request, const ProofLimits& limits) {
  if (request.iterations == 0 && request.seconds != 0) {
    if (request.segments != 1) refuse("segments", "must be 1 where only the clock ends the proof");
    return limits.max_iterations;
  }
  if (request.segments == 0 || request.segments > request.iterations) {
    throw std::invalid_argument("segments must be from 1 to the " + std::to_string(request.iterations) +
                                " iterations, not " + std::to_string(request.segments));
  }
  if (request.iterations > limits.max_iterations) refuse_iterations(0, limits);
  return request.iterations;
}

bool has_run_for(const runtime::Timer& timer, double seconds) {
  return seconds != 0 && timer.seconds() >= seconds;
}

}  // namespace

void prove(const Hasher& hasher, const ProofRequest& request, const ProofLimits& limits,
           const std::function<void(std::string_view)>& write) {
  const uint64_t length = checked_length(request, limits);
  DigestBytes value{};
  std::copy_n(required(request.start, "start"), hasher.spec().digest_size(), value.data());
  const Kernel& kernel = hasher.ladder(Hasher::Use::chain).for_jobs(1);
  const codegen::Lane lane{.output = value.data()};

  Progress progress(limits.progress, request.iterations);
  progress.report();
  if (!request.resume) write(proof_header(hasher, value.data()));

  const runtime::Timer proof_timer;
  runtime::Timer segment_timer;
  uint64_t done = 0, written = 0;
  const auto write_checkpoint = [&] {
    LineRoom room;
    write(proof_line(done - std::exchange(written, done), {value.data(), hasher.spec().digest_size()}, room));
    if (request.segment_seconds != 0) segment_timer = {};
  };

  bool out_of_time = false;
  for (uint64_t segment = 1; segment <= request.segments && !out_of_time; ++segment) {
    const uint64_t goal = segment == request.segments ? length : segment * (length / request.segments);
    while (done != goal && !out_of_time) {
      const uint64_t slice = std::min(goal - done, Progress::slice);
      kernel(&lane, slice);
      done += slice;
      try {
        progress.add(slice);
      } catch (const Cancelled&) {
        if (request.keep_work) write_checkpoint();
        throw;
      }
      out_of_time = has_run_for(proof_timer, request.seconds);
      if (done == goal || out_of_time || has_run_for(segment_timer, request.segment_seconds))
        write_checkpoint();
    }
  }
  progress.report_the_rest();
  write(proof_end);
}

}  // namespace hashjit::engine
