// Spells `sigma`, `logic` and rotations for the target.
//
// A `sigma` becomes rotations, shifts and xors, in the form that needs the fewest register moves. For a
// `logic`, every formula that computes its truth table is a candidate, with its inputs in any order.
// The cheapest one that the target can run wins. The cost counts instructions and the time at which the
// result is ready, so the input that arrives last tends to pass through the fewest instructions.
//
// The pass runs before `balance`, which then sees the two halves of a split choice as terms of the sum.
#include <algorithm>
#include <map>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "codegen/ir/builder.hpp"
#include "codegen/passes/formulas.hpp"
#include "codegen/passes/passes.hpp"

namespace hashjit::codegen {
namespace {

class Expander {
 public:
  Expander(const Program& program, const Abilities& word, const Abilities& packed)
      : program_(program), word_(word), packed_(packed), feeds_sum_(program.nodes.size()) {
    const std::vector<unsigned> uses = count_uses(program);
    for (const Node& node : program.nodes) {
      if (node.op != Op::add || node.type != Type::word) continue;
      for (const Value arg : {node.args[0], node.args[1]}) feeds_sum_[arg] = uses[arg] == 1;
    }
  }

  Expr replace(Builder& builder, Value value, std::span<const Expr> rebuilt) {
    if (!arrivals_) arrivals_.emplace(builder.program(), word_);
    const Node& node = program_.nodes[value];
    const Abilities& can = node.type == Type::word ? word_ : packed_;
    if (node.op == Op::sigma) return sigma(rebuilt[node.args[0]], node.imm, can);
    if (node.op == Op::rotr && node.type == Type::word && !can.rotate)
      return rotation_by_shifts(rebuilt[node.args[0]], node.imm[0]);
    if (node.op != Op::logic || (can.any_logic && node.arity() == 3)) return {};

    std::array<Expr, 3> args = {};
    for (size_t i = 0; i < node.arity(); ++i) args[i] = rebuilt[node.args[i]];
    return expand_logic(node.imm[0], args, can, feeds_sum_[value], *arrivals_);
  }

 private:
  // A rotation takes two or three instructions, but one by whole bytes takes a single shuffle. So a second
  // rotation of a value starts from the first, where they are whole bytes apart.
  Expr rotation_by_shifts(Expr x, size_t amount) {
    const size_t first = first_rotations_.try_emplace({x.value, amount % 8}, amount).first->second;
    if (amount % 8 == 0 || first == amount) return rotr(x, amount);
    const size_t bits = 8 * x.builder->word_size();
    return rotr(rotr(x, first), (amount + bits - first) % bits);
  }

  static Expr sigma(Expr x, const Words& imm, const Abilities& can) {
    const bool shifts = imm[3] != 0;
    std::vector<size_t> rotations(imm.begin(), imm.begin() + (shifts ? 2 : 3));
    if (can.keeps_sources) {
      const Expr first = rotr(x, imm[0]);
      const Expr second = rotr(x, imm[1]);
      if (can.any_logic)
        return logic(input_x ^ input_y ^ input_z, first, second, shifts ? x >> imm[2] : rotr(x, imm[2]));
      // Where a shift is quicker than a rotation, it is ready first.
      if (shifts && can.rotate && can.rotate_latency > can.latency) return (x >> imm[2]) ^ first ^ second;
      const Expr both = first ^ second;
      return both ^ (shifts ? x >> imm[2] : rotr(x, imm[2]));
    }
    if (can.rotate) {
      const Expr rotated = nest(x, rotations, rotr);
      return shifts ? rotated ^ (x >> imm[2]) : rotated;
    }
    std::vector<size_t> left;
    for (const size_t amount : rotations) left.push_back(8 * x.builder->word_size() - amount);
    const Expr high = nest(x, left, operator<<);
    return high ^ nest(x, {imm[0], imm[1], imm[2]}, operator>>);
  }

  // The xor of `x` moved by each amount, by Horner's rule: it needs one copy of `x`, not one for each amount.
  static Expr nest(Expr x, std::vector<size_t> amounts, Expr (*move)(Expr, size_t)) {
    std::ranges::sort(amounts, std::greater<>());
    Expr sum = x;
    for (size_t i = 1; i < amounts.size(); ++i) sum = move(sum, amounts[i - 1] - amounts[i]) ^ x;
    return move(sum, amounts.back());
  }

  // The cost is instructions plus latency, and latency breaks a tie. An unusable formula has no cost.
  static std::optional<int> cost(std::string_view formula, const std::array<int, 3>& arrivals,
                                 const Abilities& can, bool in_sum) {
    int instructions = 0;
    bool usable = can.splits || formula != split_majority;
    const int arrival = run_formula(formula, arrivals, [&](char symbol, int x, int y, int z) {
      usable &= (symbol != '?' || can.choose) && (symbol != '>' || can.or_not);
      usable &= in_sum || (symbol != '+' && symbol != '-');
      if (symbol == '-') return x;
      ++instructions;
      if (symbol == '+') return std::max({x, y, std::min(x, y) + can.latency});
      if (symbol == '<' && !can.and_not) {
        ++instructions;
        x += can.latency;
      }
      return std::max({x, y, z}) + can.latency;
    });
    if (!usable) return std::nullopt;
    return 10 * instructions * can.latency + 11 * arrival;
  }

  Expr expand_logic(uint64_t table, const std::array<Expr, 3>& args, const Abilities& can, bool in_sum,
                    Arrivals& arrivals) {
    if (formulas_[table].empty()) formulas_[table] = formulas_for(static_cast<uint8_t>(table));
    std::optional<int> best_cost;
    const Formula* best = nullptr;
    for (const Formula& candidate : formulas_[table]) {
      std::array<int, 3> ready = {};
      for (size_t i = 0; i < ready.size(); ++i) {
        const Expr arg = args[candidate.order[i]];
        ready[i] = arg ? arrivals(arg.value) : 0;
      }
      const std::optional<int> found = cost(candidate.text, ready, can, in_sum);
      if (found && (!best_cost || *found < *best_cost)) {
        best_cost = found;
        best = &candidate;
      }
    }
    if (best == nullptr) throw std::logic_error("no formula computes a truth table");

    const std::array inputs = {args[best->order[0]], args[best->order[1]], args[best->order[2]]};
    return run_formula(best->text, inputs, [&](char symbol, Expr x, Expr y, Expr z) {
      if (symbol == '+') return x + y;
      if (symbol == '-') return x.builder->splat(x.type(), ~uint64_t{0}) - x;
      if (symbol == '<' && !can.and_not) return logic(~input_x, x) & y;
      return logic(operator_of(symbol).table, x, y, z);
    });
  }

  const Program& program_;
  Abilities word_, packed_;
  std::vector<bool> feeds_sum_;
  std::array<std::vector<Formula>, 256> formulas_;  // found when a table is first met
  std::optional<Arrivals> arrivals_;
  std::map<std::pair<Value, size_t>, size_t> first_rotations_;  // by value, and bits beyond whole bytes
};

}  // namespace

Program expand(const Program& program, const Abilities& word, const Abilities& packed) {
  Expander expander(program, word, packed);
  return rebuild(program, std::bind_front(&Expander::replace, &expander));
}

}  // namespace hashjit::codegen
