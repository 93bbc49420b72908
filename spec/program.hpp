// What a Spec keeps of a hash program, once it has run with its parameters.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "spec/mode.hpp"
#include "spec/settings.hpp"

namespace hashjit::spec {

// The start of the canonical text of a user's program. 64 hex digits follow.
inline constexpr std::string_view program_prefix = "program:";

struct Spec;

struct HashProgram {
  // Which of the program's functions a Spec runs on each block.
  enum class Role : uint8_t { blocks, root_output, finish };

  Mode mode;
  std::vector<Setting> parameters;  // all of them, with the values that they took
  std::string catalogue_name;       // empty for a user's program
  std::string canonical_text;
  std::string text;  // to run again, with the same overrides
  std::vector<Setting> overrides;
  std::string needed_argument;  // the first without which it can't hash, or empty
  Role role = Role::blocks;
  // For a tree, a function whose blocks are those of `root_function`. Nothing else of it has a meaning.
  std::shared_ptr<const Spec> root_output = nullptr;
};

}  // namespace hashjit::spec
