// What a target does in one instruction, and how soon, for the passes that come before selection.
#pragma once

#include "codegen/cores/model.hpp"
#include "codegen/target.hpp"

namespace hashjit::codegen {

struct Abilities {
  bool any_logic = false;      // every truth table of three inputs
  bool choose = false;         // x ? y : z, bit by bit
  bool and_not = false;        // ~x & y
  bool or_not = false;         // ~x | y
  bool rotate = false;         // otherwise a rotation takes two shifts
  bool keeps_sources = false;  // otherwise a result overwrites an operand
  bool splits = false;         // the plan spends instructions on a shorter path
  int latency = 1;             // of an addition or logic, in cycles
  int rotate_latency = 1;      // of a rotation, or of a shift where there is none
};

inline int vector_registers(const Target& target) {
  return target.arch == Arch::aarch64 || target.has(Feature::avx512) ? 32 : 16;
}

inline Abilities instructions_of(const Target& target, bool vector) {
  if (target.arch == Arch::aarch64) {
    return {.choose = vector, .and_not = true, .or_not = true, .rotate = !vector, .keeps_sources = true};
  }
  if (!vector) {
    return {.and_not = target.has(Feature::bmi), .rotate = true, .keeps_sources = target.has(Feature::bmi)};
  }
  const bool avx512 = target.has(Feature::avx512);
  return {.any_logic = avx512, .and_not = true, .rotate = avx512, .keeps_sources = target.has(Feature::avx)};
}

inline Abilities abilities_of(const Target& target, bool vector) {
  Abilities can = instructions_of(target, vector);
  const Timings timings = timings_of(target, 0);
  const Work vector_rotation = can.rotate ? Work::vector_rotate : Work::vector_shift;
  can.latency = timings[vector ? Work::vector : Work::integer].latency;
  can.rotate_latency = timings[vector ? vector_rotation : Work::integer_shift].latency;
  return can;
}

}  // namespace hashjit::codegen
