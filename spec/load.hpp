// Makes a Spec that can run. These functions throw std::invalid_argument.
#pragma once

#include <span>
#include <string_view>

#include "spec/catalogue.hpp"
#include "spec/language/language.hpp"
#include "spec/settings.hpp"
#include "spec/spec.hpp"

namespace hashjit::spec {

// If every parameter has its default, the program must give its known answers.
Spec load_user_program(std::string_view text, std::span<const Setting> overrides);

// The tests check the catalogue's known answers, so no user waits for that.
Spec load_catalogue_program(const Preset& preset, const std::vector<Setting>& overrides);

Spec load_family_member(const Preset& preset);

// A program, run again with arguments of some sizes. The spec has zeros for its IV, and so is the same
// function for all sizes that give the same block function. Its text is only for telling it from others.
struct BoundSpec {
  Spec spec;
  Start start;
};
BoundSpec load_bound(const Spec& plain, std::span<const ArgumentSize> given);

}  // namespace hashjit::spec
