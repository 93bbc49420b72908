// What a target does in one instruction, for the passes that come before selection.
#pragma once

#include "codegen/target.hpp"

namespace hashjit::codegen {

struct Abilities {
  bool any_logic = false;      // every truth table of three inputs
  bool choose = false;         // x ? y : z, bit by bit
  bool and_not = false;        // ~x & y
  bool or_not = false;         // ~x | y
  bool rotate = false;         // otherwise a rotation takes two shifts
  bool keeps_sources = false;  // otherwise a result overwrites an operand
};

inline Abilities abilities_of(const Target& target, bool vector) {
  if (target.arch == Arch::aarch64) {
    return {.choose = vector, .and_not = true, .or_not = true, .rotate = !vector, .keeps_sources = true};
  }
  if (!vector) {
    return {.and_not = target.has(Feature::bmi), .rotate = true, .keeps_sources = target.has(Feature::bmi)};
  }
  const bool avx512 = target.has(Feature::avx512);
  return {.any_logic = avx512, .and_not = true, .rotate = avx512, .keeps_sources = target.has(Feature::avx)};
}

}  // namespace hashjit::codegen
