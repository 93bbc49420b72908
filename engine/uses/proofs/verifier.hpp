// Verifies proofs of sequential work.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "engine/run/chains.hpp"
#include "engine/uses/proofs/limits.hpp"
#include "engine/uses/proofs/text.hpp"

namespace hashjit::engine {

// The figures cover the segments before the first bad one.
struct Verdict {
  DigestBytes start{}, end{};
  uint64_t iterations = 0, segments = 0;
  uint64_t bad_segment = 0, bad_line = 0;
  bool finished = false;
  uint64_t resume_at = 0;
  Effort effort = {};  // of the part that took the most threads and lanes
};

// Gives a proof's next segment, or false after the last.
using NextSegment = std::function<bool(ProofSegment&)>;

// Goes through the segments without hashing, and refuses too many iterations.
uint64_t total_iterations(const NextSegment& next, const ProofLimits& limits);

// `total` is for progress, and 0 where it isn't known.
Verdict verify(const Hasher& hasher, const DigestBytes& start, const NextSegment& next, uint64_t total,
               const ProofLimits& limits);

// Where a proof's text comes from. Only `read` is needed.
struct ProofSource {
  ReadText read = nullptr;
  // With this the text is read twice, and a malformed or too long proof is refused before any hashing.
  std::function<void()> rewind = nullptr;
  // Whether `read` would have to wait. The segments so far are then checked first.
  std::function<bool()> idle = nullptr;
  // For text that is still being written: a pause after `read` has given nothing, before it is asked again.
  // False means that the text is complete.
  std::function<bool()> wait = nullptr;
  // Sees the start before any hashing, and may throw.
  std::function<void(const DigestBytes&)> check_start = nullptr;
  bool partial = false;
};

// A callback throws this to make `verify_text` return its verdict on the segments that it has checked.
struct StopChecking {};

Verdict verify_text(const Hasher& hasher, const ProofSource& source, const ProofLimits& limits);

// A segment with all that is needed to check it alone.
struct LoneSegment {
  DigestBytes from{}, checkpoint{};
  std::optional<DigestBytes> mixin;
  uint64_t iterations = 0, line = 0;
  uint64_t iterations_after = 0;  // in the rest of the proof
};

bool reaches_checkpoint(const Hasher& hasher, const LoneSegment& segment, const ProofLimits& limits);

// What the text claims, with no hashing. `last` takes each segment that is longer than all those after it
// together, in order. They are at most 64, and end with the last segment.
Verdict scan_text(const Hasher& hasher, const ReadText& read, bool partial, const ProofLimits& limits,
                  std::vector<LoneSegment>* last = nullptr);

}  // namespace hashjit::engine
