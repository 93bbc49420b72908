// Builds a formula in conjunctive normal form from gates, by Tseitin's encoding: each gate gets a variable,
// and clauses that hold only where the variable equals the gate's output.
#pragma once

#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>

namespace hashjit::codegen {

// As in DIMACS, a literal is a variable's number, or the negative of that for its complement.
using Literal = int;
inline constexpr Literal literal_true = INT_MAX, literal_false = -literal_true;

class Clauses {
 public:
  // The variables up to `reserved` are the caller's.
  explicit Clauses(int reserved) : variables_(reserved) {}

  // Gives the output of a truth table over input_x, input_y and input_z. Constants fold, and a gate that
  // only copies or inverts an input costs nothing.
  Literal gate(uint64_t table, Literal x, Literal y, Literal z);
  void equate(Literal variable, Literal value);

  // The `p cnf` line and the clauses.
  [[nodiscard]] std::string dimacs() const;

 private:
  using Inputs = std::array<Literal, 3>;

  void define(Literal output, uint8_t table, const Inputs& inputs);
  void add(std::span<const Literal> clause);

  int variables_;
  size_t count_ = 0;
  std::string lines_;
  std::map<std::pair<uint8_t, Inputs>, Literal> gates_;
};

}  // namespace hashjit::codegen
