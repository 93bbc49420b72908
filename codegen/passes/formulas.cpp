// The tables that hashes use most have formulas chosen for them, which know tricks that no count of
// operations shows. Any other table gets a shortest formula, from a search.
#include "codegen/passes/formulas.hpp"

#include <algorithm>
#include <memory>

#include "codegen/ir/eval.hpp"
#include "runtime/lasting.hpp"
#include "runtime/locks.hpp"

namespace hashjit::codegen {
namespace {

constexpr std::array<std::string_view, 21> chosen_formulas = {
    "x~",           "xy&",       "xy|",     "xy^",    "xy<",    "xy>", "xy^~", "xy&~", "xy|~", "xy<~",
    "yz^x^",                                                     // parity
    "xyz?",         "yz^x&z^",   "xy&xz<+",                      // choice
    "xy^zy?",       "xy^yz^&y^",                                 // majority; the next round finds x ^ y done
    split_majority, "yx>z^",     "y~x|z^",  "xy<z^-", "xy<z^~",  // (x | ~y) ^ z
};

// Formulas of n operations are made from the shortest ones of fewer. Four are enough for every table.
std::array<std::string, 256> shortest_formulas() {
  std::array<std::string, 256> shortest;
  std::vector<std::vector<uint8_t>> by_length = {{input_x, input_y, input_z}};
  shortest[input_x] = "x", shortest[input_y] = "y", shortest[input_z] = "z";
  while (std::ranges::count(shortest, "") != 0) {
    std::vector<uint8_t> found;
    const auto offer = [&](char symbol, uint8_t x, uint8_t y) {
      const FormulaOperator op = operator_of(symbol);
      const auto table = static_cast<uint8_t>(apply_table<unsigned>(op.table, x, y, 0));
      if (!shortest[table].empty()) return;
      shortest[table] = shortest[x] + (op.arity == 2 ? shortest[y] : "") + symbol;
      found.push_back(table);
    };
    for (size_t left = 0; left < by_length.size(); ++left) {
      for (const uint8_t x : by_length[left]) {
        for (const uint8_t y : by_length[by_length.size() - 1 - left]) {
          for (const char symbol : {'^', '&', '|', '<'}) offer(symbol, x, y);
        }
      }
    }
    for (const uint8_t x : by_length.back()) offer('~', x, 0);
    by_length.push_back(found);
  }
  return shortest;
}

// The search takes as long as compiling a small kernel, so its result is kept.
using FormulaTexts = std::array<std::string, 256>;
constinit runtime::Lasting<runtime::Once<FormulaTexts>> searched;

const FormulaTexts& known_shortest_formulas() {
  return searched.value.get([] { return std::make_unique<FormulaTexts>(shortest_formulas()); });
}

// The table of a formula whose x, y and z are these inputs.
uint8_t table_of(std::string_view formula, const std::array<size_t, 3>& order) {
  return run_formula<unsigned>(formula,
                               {logic_inputs[order[0]], logic_inputs[order[1]], logic_inputs[order[2]]},
                               [](char symbol, unsigned x, unsigned y, unsigned z) {
                                 return apply_table(operator_of(symbol).table, x, y, z);
                               });
}

template <class Texts>
std::vector<Formula> matching(uint8_t table, const Texts& texts) {
  std::vector<Formula> formulas;
  for (const std::string_view text : texts) {
    std::array<size_t, 3> order = {0, 1, 2};
    do {
      if (!text.empty() && table_of(text, order) == table) formulas.push_back({std::string(text), order});
    } while (std::ranges::next_permutation(order).found);
  }
  return formulas;
}

}  // namespace

FormulaOperator operator_of(char symbol) {
  constexpr uint8_t x = input_x, y = input_y, z = input_z;
  switch (symbol) {
    case '~':
    case '-': return {x ^ 0xFF, 1};
    case '&': return {x & y, 2};
    case '|':
    case '+': return {x | y, 2};
    case '^': return {x ^ y, 2};
    case '<': return {~x & y, 2};
    case '>': return {(x ^ 0xFF) | y, 2};
    default: return {(x & y) | (~x & z), 3};
  }
}

std::vector<Formula> formulas_for(uint8_t table) {
  std::vector<Formula> formulas = matching(table, chosen_formulas);
  return formulas.empty() ? matching(table, known_shortest_formulas()) : formulas;
}

}  // namespace hashjit::codegen
