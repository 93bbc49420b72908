// The passes over the IR, in order. After `lower`, none changes what a program computes.
// The table in compile.cpp has their order, and their needs and promises in the form that verify.hpp checks.
#pragma once

#include <vector>

#include "codegen/abilities.hpp"
#include "codegen/ir/program.hpp"
#include "codegen/plan.hpp"
#include "codegen/shape.hpp"

namespace hashjit::codegen {

// Writes a spec and a shape as one lane's program; lower/ has the code.
// With the default plan the program has word ops only, and the target plays no part. A `blocks` program then
// carries the state's words, in order.
Program lower(const spec::Spec& spec, const Shape& shape, const Plan& plan = {}, const Target& target = {},
              Sharing sharing = Sharing::schedules);

// Rewrites `sigma` and `logic` into ops that the target has.
// The program must be hoisted, since building it anew would undo any other choice of phases.
// The result has no `sigma`, and each `logic` is an and, an or, an xor, a complement, or one that the
// abilities name, with its inputs in the order given there.
Program expand(const Program& program, const Abilities& word, const Abilities& packed);

// Flattens each sum of words, merges its constants and adds its latest term last: pre-computation.
// The program must be hoisted and expanded, since `expand` adds terms to sums and changes when they arrive.
// The result is still both.
Program balance(const Program& program, const Abilities& word = {}, const Plan& plan = {});

// Moves all work on the input into the loop, if the prologue would keep more than max_kept_bytes for it.
// The ops must be final, since the pass counts their bytes. The result is no longer
// hoisted, so no pass that builds a program anew can follow it.
Program sink(Program program, const Plan& plan);

// Says when each value of a growing program is ready, in cycles from the start of its phase, on a machine
// with no limit but latency.
class Arrivals {
 public:
  explicit Arrivals(const Program& program, const Abilities& can = {}) : program_(program), can_(can) {}
  int operator()(Value value);

 private:
  const Program& program_;
  Abilities can_;
  std::vector<int> cycles_;
};

}  // namespace hashjit::codegen
