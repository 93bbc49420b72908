// Makes a program readable, for C and Verilog alike. A listing decides which values get a statement and a
// name, and which round each belongs to. Any other value is written out in the formula of its only user.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/ir/program.hpp"
#include "codegen/shape.hpp"
#include "spec/spec.hpp"

namespace hashjit::codegen {

class Listing {
 public:
  // The program has been through fold_swaps. No formula spans two phases, or two of a pipeline's `stages`.
  Listing(const spec::Spec& spec, const Shape& shape, const Program& program,
          std::span<const unsigned> stages = {});

  // The name is empty for a constant, a store, and a value that is part of another's formula.
  [[nodiscard]] const std::string& name(Value value) const { return names_[value]; }
  // The comment that a value's statement stands under, such as "Round 12".
  [[nodiscard]] std::string heading(Value value) const;

 private:
  [[nodiscard]] std::vector<bool> find_nested(const Program& program, std::span<const unsigned> stages) const;
  [[nodiscard]] std::string temporary(Value value);
  void give_name(Value value, const std::string& wanted);

  size_t rounds_, blocks_;
  std::vector<size_t> steps_;  // for each value, its round, counted on through all of the blocks
  std::vector<std::string> names_;
  std::map<size_t, unsigned> temporaries_;  // how many each step has
  std::map<std::string, unsigned> claims_;  // how many values wanted each name
};

// Part of a formula, in the syntax that C and Verilog share. Only a run of one operator goes without
// parentheses, so that a reader needs no table of precedence.
struct Phrase {
  std::string text;
  std::string_view outermost;  // the operator, or nothing for a name, a number or a call
};
Phrase infix(const Phrase& left, std::string_view symbol, const Phrase& right);
Phrase complement(const Phrase& operand);

// Takes a `blocks` program after fold_swaps, and gives each value a name such as r12_e, or an empty one.
std::vector<std::string> trace_names(const spec::Spec& spec, const Program& program);

}  // namespace hashjit::codegen
