// The passes over the IR. Each gives a program that computes the same.
#pragma once

#include <vector>

#include "codegen/abilities.hpp"
#include "codegen/ir/program.hpp"
#include "codegen/plan.hpp"

namespace hashjit::codegen {

// Rewrites `sigma` and `logic` into ops that the target has. Afterwards a `logic` is an and, an or, an xor,
// a complement, or one that the abilities name, with its inputs in the order given there.
Program expand(const Program& program, const Abilities& word, const Abilities& packed);

// Pre-computation: flattens each sum of words, merges its constants and adds its latest term last.
Program balance(const Program& program);

// Half of the stack that callers are told to give a thread.
inline constexpr size_t max_kept_bytes = size_t{64} * 1024;

// Where the prologue would keep more than that for the loop, moves all work on the input into the loop. It
// comes last, since building a program anew would move that work out again.
Program sink(Program program, const Plan& plan);

// When each value of a growing program is ready, in cycles from the start of its phase, on a machine with no
// limit but latency.
class Arrivals {
 public:
  explicit Arrivals(const Program& program) : program_(program) {}
  int operator()(Value value);

 private:
  const Program& program_;
  std::vector<int> cycles_;
};

}  // namespace hashjit::codegen
