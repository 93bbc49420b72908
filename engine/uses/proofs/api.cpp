// The C interface to proofs.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <string>

#include "engine/uses/proofs/prover.hpp"
#include "engine/uses/proofs/verifier.hpp"
#include "engine/uses/status.hpp"

using namespace hashjit::engine;

namespace {

hashjit_proof_options read_options(const hashjit_proof_options* given) {
  const hashjit_proof_options options = read_struct(given, "options->size");
  constexpr uint64_t known_flags = HASHJIT_PROOF_PARTIAL | HASHJIT_PROOF_KEEP_WORK | HASHJIT_PROOF_RESUME;
  if ((options.flags & ~known_flags) != 0)
    throw hashjit::codegen::Unsupported("a flag that this release doesn't have is set in the options");
  for (const double seconds : {options.seconds, options.segment_seconds}) {
    if (!std::isfinite(seconds) || seconds < 0)
      refuse("the options' seconds", "must be finite and not negative");
  }
  return options;
}

ReadText text_from(hashjit_read read, void* context) {
  return [=](std::span<char> buffer) {
    size_t size = buffer.size();
    if (required(read, "read")(context, buffer.data(), &size) != 0)
      throw Cancelled("the read callback cancelled the call");
    if (size > buffer.size()) refuse("the read callback", "gave more bytes than it had room for");
    return size;
  };
}

ProofLimits limits_from(const Hasher& hasher, const hashjit_proof_options& options) {
  require_unbound(hasher, "a proof");
  ProofLimits limits;
  if (options.max_iterations != 0) limits.max_iterations = options.max_iterations;
  limits.progress =
      options.progress != nullptr ? report_to(options.progress, options.context) : hasher.settings().progress;
  return limits;
}

template <class Verify>
int verified(const hashjit_hash* hash, const hashjit_proof_options* options, hashjit_proof_result* result,
             const Verify& verify_with) {
  return guarded([&] {
    const Hasher& hasher = hasher_of(hash);
    if (result != nullptr && result->size != sizeof *result)
      refuse("result->size", "must be the struct's sizeof");
    const hashjit_proof_options known = read_options(options);
    const Verdict verdict =
        verify_with(hasher, limits_from(hasher, known), (known.flags & HASHJIT_PROOF_PARTIAL) != 0);
    if (result != nullptr) {
      *result = {.size = result->size,
                 .spec = hasher.text().c_str(),
                 .start = {},
                 .end = {},
                 .iterations = verdict.iterations,
                 .segments = verdict.segments,
                 .bad_segment = verdict.bad_segment,
                 .bad_line = verdict.bad_line,
                 .finished = verdict.finished ? 1U : 0U,
                 .resume_at = verdict.resume_at};
      std::ranges::copy(verdict.start, result->start);
      std::ranges::copy(verdict.end, result->end);
    }
    if (verdict.bad_segment == 0) return;
    throw CheckFailed("segment " + std::to_string(verdict.bad_segment) +
                      (verdict.bad_line != 0 ? " (line " + std::to_string(verdict.bad_line) + ")" : "") +
                      " doesn't reach its checkpoint");
  });
}

}  // namespace

int hashjit_prove(const hashjit_hash* hash, const uint8_t* start, uint64_t iterations, uint64_t segments,
                  const hashjit_proof_options* options, hashjit_write write, void* context) {
  return guarded([&] {
    const hashjit_proof_options known = read_options(options);
    ProofLimits limits = limits_from(hasher_of(hash), known);
    // The default limit guards against a mistaken count, and must not cut short a week that was asked for.
    if (iterations == 0 && known.max_iterations == 0) limits.max_iterations = UINT64_MAX;
    prove(hasher_of(hash), start, iterations, segments, known, limits,
          [&](std::string_view text) { deliver(text, write, context); });
  });
}

int hashjit_verify(const hashjit_hash* hash, const char* text, size_t size,
                   const hashjit_proof_options* options, hashjit_proof_result* result) {
  return verified(hash, options, result, [&](const Hasher& hasher, const ProofLimits& limits, bool partial) {
    require_bytes(text, size, "text");
    size_t at = 0;
    const auto read = [&](std::span<char> buffer) {
      const size_t count = std::min(buffer.size(), size - at);
      std::copy_n(text + at, count, buffer.data());
      at += count;
      return count;
    };
    return verify_text(hasher, {.read = read, .rewind = [&] { at = 0; }, .partial = partial}, limits);
  });
}

int hashjit_verify_from(const hashjit_hash* hash, hashjit_read read, hashjit_rewind rewind, void* context,
                        const hashjit_proof_options* options, hashjit_proof_result* result) {
  return verified(hash, options, result, [&](const Hasher& hasher, const ProofLimits& limits, bool partial) {
    const std::function<void()> rewind_text = [&] {
      if (rewind(context) != 0) throw Cancelled("the rewind callback cancelled the call");
    };
    const ProofSource source{.read = text_from(read, context),
                             .rewind = rewind != nullptr ? rewind_text : nullptr,
                             .partial = partial};
    return verify_text(hasher, source, limits);
  });
}

int hashjit_scan_proof(const hashjit_hash* hash, hashjit_read read, void* context,
                       hashjit_proof_result* result) {
  return verified(hash, nullptr, result, [&](const Hasher& hasher, const ProofLimits&, bool) {
    return scan_text(hasher, text_from(read, context), true, {.max_iterations = UINT64_MAX});
  });
}

int hashjit_verify_segments(const hashjit_hash* hash, const uint8_t* start, const uint64_t* iterations,
                            const uint8_t* checkpoints, const uint8_t* const* mixins, size_t count,
                            const hashjit_proof_options* options, hashjit_proof_result* result) {
  return verified(hash, options, result, [&](const Hasher& hasher, const ProofLimits& limits, bool) {
    const size_t size = hasher.spec().digest_size();
    if (count == 0) refuse("the proof", "has no segment");
    require_array(iterations, count, sizeof *iterations, "iterations");
    require_array(checkpoints, count, size, "checkpoints");
    DigestBytes first{};
    std::copy_n(required(start, "start"), size, first.data());
    // Each copy of this goes through the segments once.
    const auto next = [&, at = size_t{0}](hashjit::engine::ProofSegment& segment) mutable {
      if (at == count) return false;
      segment = {iterations[at], checkpoints + at * size, mixins != nullptr ? mixins[at] : nullptr};
      ++at;
      if (segment.mixin != nullptr && segment.iterations == 0) {
        throw std::invalid_argument("segment " + std::to_string(at) +
                                    ": a mixin needs at least one iteration");
      }
      return true;
    };
    return verify(hasher, first, next, total_iterations(next, limits), limits);
  });
}
