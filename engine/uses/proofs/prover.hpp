// Makes proofs of sequential work.
#pragma once

#include <hashjit/hashjit.h>

#include <cstdint>
#include <functional>
#include <string_view>

#include "engine/run/hasher.hpp"
#include "engine/uses/proofs/limits.hpp"

namespace hashjit::engine {

// hashjit.h says what each argument means. The limits stand in for the options' own.
void prove(const Hasher& hasher, const uint8_t* start, uint64_t iterations, uint64_t segments,
           const hashjit_proof_options& options, const ProofLimits& limits,
           const std::function<void(std::string_view)>& write);

}  // namespace hashjit::engine
