// Makes proofs of sequential work.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "engine/run/hasher.hpp"
#include "engine/uses/proofs/limits.hpp"

namespace hashjit::engine {

// hashjit.h says what each field means.
struct ProofRequest {
  const uint8_t* start = nullptr;
  uint64_t iterations = 0, segments = 0;
  double seconds = 0, segment_seconds = 0;
  bool keep_work = false, resume = false;
};

void prove(const Hasher& hasher, const ProofRequest& request, const ProofLimits& limits,
           const std::function<void(std::string_view)>& write);

}  // namespace hashjit::engine
