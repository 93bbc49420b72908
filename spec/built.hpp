// What the build makes of the catalogue. generator/ runs each standard hash's program, and writes its block
// function as C++ beside all else that it defined. So a standard hash starts without running its program.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "spec/language/language.hpp"
#include "spec/spec.hpp"

namespace hashjit::spec {

struct BuiltHash {
  std::string_view name;
  BuiltCode code, second_code;  // The second is a tree's root output, a finishing step, or null.
  size_t nodes;
  std::string_view digest;  // see `primitive_digest`
  ModeCall mode;
  bool big_endian;
  unsigned word_bits, rounds, finishing_rounds, digest_bits;
  std::string_view iv, parameters;  // as the inline form spells them
  std::string_view needed_argument;
};

// The generator writes this function, and its own gives nothing.
std::span<const BuiltHash> built_hashes();

// Definitions with equal digests may run the same code.
std::string primitive_digest(const Definition& definition);

// Finds a built hash by its name, or any that has the definition's primitive. Null where there is none.
const BuiltHash* find_built(std::string_view name);
const BuiltHash* find_built(const Definition& definition);

// The primitive of the result has no nodes.
Definition definition_of(const BuiltHash& built);

}  // namespace hashjit::spec
