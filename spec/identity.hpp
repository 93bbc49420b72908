// How proofs and saved states name a function. Nothing here may ever change its result.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "spec/catalogue.hpp"
#include "spec/language/language.hpp"
#include "spec/spec.hpp"

namespace hashjit::spec {

using Sha256 = std::array<uint8_t, 32>;
Sha256 sha256_of(std::span<const uint8_t> bytes);

// What a saved state holds of its function.
Sha256 fingerprint(const Spec& spec);

// The canonical texts of a user's program, and of one in the catalogue.
std::string user_program_identity(const Definition& definition);
std::string catalogue_identity(const Preset& preset, const Definition& definition);

}  // namespace hashjit::spec
