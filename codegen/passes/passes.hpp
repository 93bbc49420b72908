// The passes over the IR. Each gives a program that computes the same.
#pragma once

#include <vector>

#include "codegen/abilities.hpp"
#include "codegen/ir/program.hpp"

namespace hashjit::codegen {

// Rewrites `sigma` and `logic` into ops that the target has. Afterwards a `logic` is an and, an or, an xor,
// a complement, or one that the abilities name, with its inputs in the order given there.
Program expand(const Program& program, const Abilities& word, const Abilities& packed);

// Pre-computation: flattens each sum of words, merges its constants and adds its latest term last.
Program balance(const Program& program);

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
