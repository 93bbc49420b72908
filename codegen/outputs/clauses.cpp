#include "codegen/outputs/clauses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "codegen/ir/eval.hpp"
#include "codegen/ir/program.hpp"

namespace hashjit::codegen {

// The table is first rewritten over the gate's distinct variables, so that it has no constant, repeated or
// negated input.
Literal Clauses::gate(uint64_t table, Literal x, Literal y, Literal z) {
  Inputs variables = {};
  const auto column_of = [&](Literal literal) -> unsigned {
    if (std::abs(literal) == literal_true) return literal > 0 ? 0xFF : 0;
    size_t i = 0;
    while (variables[i] != 0 && variables[i] != std::abs(literal)) ++i;
    variables[i] = std::abs(literal);
    return literal > 0 ? logic_inputs[i] : ~unsigned{logic_inputs[i]};
  };
  const std::array columns = {column_of(x), column_of(y), column_of(z)};
  const auto reduced = static_cast<uint8_t>(apply_table(table, columns[0], columns[1], columns[2]));

  if (reduced == 0 || reduced == 0xFF) return reduced == 0 ? literal_false : literal_true;
  for (size_t i = 0; i < variables.size(); ++i) {
    if (reduced == logic_inputs[i]) return variables[i];
    if ((reduced ^ logic_inputs[i]) == 0xFF) return -variables[i];
  }
  Literal& output = gates_[{reduced, variables}];
  if (output == 0) {
    output = ++variables_;
    define(output, reduced, variables);
  }
  return output;
}

// Each least set of inputs' values that decides the output gives a clause, which lets a solver deduce all
// that there is to deduce from one gate. `fixed` has a bit for each input in the set, and `values` for each
// that is true. Subsets have smaller numbers, so they come first.
void Clauses::define(Literal output, uint8_t table, const Inputs& inputs) {
  std::vector<unsigned> decided;  // the table's rows that each clause so far speaks for
  for (unsigned fixed = 1; fixed < 8; ++fixed) {
    for (unsigned values = 0; values <= fixed; ++values) {
      if ((values & ~fixed) != 0) continue;
      unsigned rows = 0xFF;
      std::vector<Literal> clause;
      for (size_t i = 0; i < inputs.size(); ++i) {
        if ((fixed >> i & 1) == 0) continue;
        const bool is_true = (values >> i & 1) != 0;
        rows &= is_true ? logic_inputs[i] : ~unsigned{logic_inputs[i]};
        clause.push_back(is_true ? -inputs[i] : inputs[i]);
      }
      const unsigned ones = table & rows;
      if (ones != 0 && ones != rows) continue;
      if (std::ranges::any_of(decided, [&](unsigned wider) { return (rows & ~wider) == 0; })) continue;
      decided.push_back(rows);
      clause.push_back(ones != 0 ? output : -output);
      add(clause);
    }
  }
}

void Clauses::equate(Literal variable, Literal value) {
  if (std::abs(value) == literal_true) {
    add(std::array{value > 0 ? variable : -variable});
  } else {
    add(std::array{-variable, value});
    add(std::array{variable, -value});
  }
}

void Clauses::add(std::span<const Literal> clause) {
  for (const Literal literal : clause) lines_.append(std::to_string(literal)).push_back(' ');
  lines_ += "0\n";
  ++count_;
}

std::string Clauses::dimacs() const { return fmt::format("p cnf {} {}\n{}", variables_, count_, lines_); }

}  // namespace hashjit::codegen
