// The adapter through which a set of SHA instructions computes a hash's rounds.
#pragma once

#include <vector>

#include "codegen/analysis/compression.hpp"
#include "codegen/cores/model.hpp"
#include "codegen/ir/builder.hpp"
#include "codegen/lower/bytes.hpp"
#include "codegen/target.hpp"

namespace hashjit::codegen {

// One register for each four (or two) rounds.
using PackedSchedule = std::vector<Expr>;

// Where a step of the SHA instructions stands among the rounds.
struct Step {
  size_t first, rounds;  // its first round, and the count of all
  unsigned stage = 0;    // of SHA-1
};

inline std::vector<Expr> add_each(const std::vector<Expr>& v, const std::vector<Expr>& state) {
  std::vector<Expr> sums;
  for (size_t i = 0; i < state.size(); ++i) sums.push_back(v[i] + state[i]);
  return sums;
}

struct HardwareUnit {
  Arch arch;
  Feature feature;
  ShaKind kind;
  Work rounds_work;

  Arrangement::Registers (*state)();
  bool reverses_words = false;  // a schedule register holds its first word highest
  bool adds_constants = false;  // the instructions add the standard constants themselves

  // The next register of the schedule, in two steps: the first needs only the oldest words.
  Expr (*start_words)(const PackedSchedule& w);
  Expr (*finish_words)(const PackedSchedule& w, Expr started);

  // Runs the rounds of one register of W + K. `v` starts as the packed state and is the unit's own after
  // that.
  void (*step)(std::vector<Expr>& v, Expr wk, Step step);
  // The packed variables plus `state`.
  std::vector<Expr> (*feed_forward)(const std::vector<Expr>& v, const std::vector<Expr>& state) = add_each;
  bool whole_steps_only = false;  // word ops run the rounds left over
  // As `step`, for the two lowest words alone. Only a unit that has it can run in a relay.
  void (*pair_step)(std::vector<Expr>& v, Expr wk, Step step) = nullptr;
};

extern const HardwareUnit x86_sha256_unit, x86_sha1_unit;
extern const HardwareUnit arm_sha256_unit, arm_sha512_unit, arm_sha1_unit;

// The unit that can run the rounds, or null.
inline const HardwareUnit* find_unit(const Compression& compression, Arch arch) {
  for (const HardwareUnit* unit :
       {&x86_sha256_unit, &x86_sha1_unit, &arm_sha256_unit, &arm_sha512_unit, &arm_sha1_unit}) {
    if (compression.sha && unit->arch == arch && unit->kind == compression.sha->kind) return unit;
  }
  return nullptr;
}

inline Expr sha(Op op, Expr x, Expr y = {}, Expr z = {}, uint64_t stage = 0) {
  return x.builder->make(op, Type::packed, {x, y, z}, {stage});
}

}  // namespace hashjit::codegen
