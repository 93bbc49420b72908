// The ways to compute each truth table of three inputs from smaller ops.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hashjit::codegen {

// The majority as two terms of a sum. That takes one more instruction, but x passes through only one.
inline constexpr std::string_view split_majority = "yz^x&yz&+";

// A formula is in postfix, over the inputs x, y and z, with C's operators and five more:
//   <  ~x & y
//   >  ~x | y
//   ?  x ? y : z
//   +  x | y of terms with no bit in common, as an addition; it pays only inside a sum
//   -  ~x as -1 - x; likewise
struct Formula {
  std::string text;
  std::array<size_t, 3> order;  // the inputs of the table that stand for x, y and z
};

// There is at least one for every table but those of a constant or of one input as it is, and it needs no
// more than and, or, xor and complement.
std::vector<Formula> formulas_for(uint8_t table);

struct FormulaOperator {
  uint8_t table;
  size_t arity;
};

FormulaOperator operator_of(char symbol);

template <class T, class Apply>
T run_formula(std::string_view formula, const std::array<T, 3>& inputs, const Apply& apply) {
  std::array<T, 8> stack = {};
  size_t depth = 0;
  for (const char symbol : formula) {
    if (symbol >= 'x' && symbol <= 'z') {
      stack[depth++] = inputs[symbol - 'x'];
      continue;
    }
    const size_t arity = operator_of(symbol).arity;
    depth -= arity;
    stack[depth] =
        apply(symbol, stack[depth], arity > 1 ? stack[depth + 1] : T{}, arity > 2 ? stack[depth + 2] : T{});
    ++depth;
  }
  return stack[0];
}

}  // namespace hashjit::codegen
