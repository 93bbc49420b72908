// Each name of the catalogue is a preset: a program in spec/catalogue, and values for some of its parameters.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spec/language/language.hpp"
#include "spec/spec.hpp"

namespace hashjit::spec {

struct Preset {
  std::string name;
  Family family;
  unsigned word_bits;  // of a family; any other program states its own
  std::string_view program;
  std::vector<Setting> values;
};

// Turns SHA2-256, sha512_256 and the like into the catalogue's own spelling.
std::string catalogue_spelling(std::string_view name);

// Takes the usual spellings.
std::optional<Preset> find_preset(std::string_view name);

// Runs the program of the hash that has this canonical text.
Definition define_catalogue_hash(std::string_view canonical);

}  // namespace hashjit::spec
