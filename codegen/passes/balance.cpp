// A sum is a tree of word additions whose inner results have no other user. Addition modulo 2^n can be done
// in any order, so the pass takes each tree apart and adds its terms in their order of arrival. All but one
// addition are then done before the newest variable is ready. Constants, and terms that the loop doesn't
// change, are merged into one term first.
#include <algorithm>
#include <map>
#include <optional>

#include "codegen/ir/builder.hpp"
#include "codegen/passes/passes.hpp"

namespace hashjit::codegen {
namespace {

struct Term {
  Expr value;
  bool negated = false;
  int arrival = 0;
};

using Splits = std::map<Value, std::pair<Value, Value>>;  // by T1: its first result, and the old variable

bool is_sum(const Node& node) { return node.is_sum() && node.type == Type::word; }

// A term stays alive until its sum's last addition, so no more additions than these are put off at once.
constexpr unsigned most_put_off = 32;

// Finds the additions that a later sum takes in. One from an earlier round stays where the plan put it.
std::vector<bool> find_inner_sums(const Program& program) {
  const std::vector<unsigned> uses = count_uses(program);
  std::vector<bool> inner(program.nodes.size());
  for (const Node& node : program.nodes) {
    if (!is_sum(node)) continue;
    for (const Value arg : {node.args[0], node.args[1]}) {
      inner[arg] = is_sum(program.nodes[arg]) && uses[arg] == 1 && node.time - program.nodes[arg].time <= 1;
    }
  }
  std::vector<unsigned> taken_in(program.nodes.size());  // the inner additions of each sum
  unsigned put_off = 0;
  for (Value value = 0; value < program.nodes.size(); ++value) {
    for (const Value arg : program.nodes[value].operands()) {
      if (inner[arg]) taken_in[value] += taken_in[arg] + 1;
    }
    if (put_off == most_put_off) inner[value] = false;
    put_off = inner[value] ? put_off + 1 : put_off - taken_in[value];
  }
  return inner;
}

// SHA-2 adds T1 to an old variable for one result, and to T2 for another. With that variable among T1's
// terms, the first result is an addition sooner, and T1 is the result less the variable. Each such T1 becomes
// an inner sum.
Splits split_shared_sums(const Program& program, std::vector<bool>& inner) {
  const std::vector<unsigned> uses = count_uses(program);
  Splits splits;
  for (Value user = 0; user < program.nodes.size(); ++user) {
    const Node& node = program.nodes[user];
    if (!is_sum(node) || node.op != Op::add) continue;
    const auto [old, shared] = std::ranges::minmax({node.args[0], node.args[1]});
    if (splits.contains(shared) || splits.contains(old))
      inner[splits.contains(old) ? old : shared] = true;
    else if (is_sum(program.nodes[shared]) && uses[shared] == 2 && !inner[user] &&
             program.nodes[old].time + 1 < node.time)
      splits[shared] = {user, old};
  }
  return splits;
}

Term combine(const Term& first, const Term& second) {
  if (first.negated == second.negated) return {first.value + second.value, first.negated};
  return {first.negated ? second.value - first.value : first.value - second.value};
}

// Constants and loads cost nothing as the second operand of an addition, but an instruction as the first.
bool is_operand(const Term& term) {
  const Node& node = term.value.node();
  return node.op == Op::load || node.op == Op::extract || node.phase == Phase::prologue;
}

Expr add_up(Builder& builder, std::vector<Term> terms, uint64_t constant) {
  std::ranges::stable_sort(terms, {}, &Term::arrival);
  terms.insert(terms.begin(), {builder.splat(Type::word, constant)});
  // What the loop doesn't change is added once, outside it.
  const auto variable = std::ranges::stable_partition(terms, [](const Term& term) {
                          return term.value.node().phase == Phase::prologue;
                        }).begin();
  for (auto term = terms.begin() + 1; term != variable; ++term) terms[0] = combine(terms[0], *term);
  terms.erase(terms.begin() + 1, variable);

  // The sum grows in the register of its earliest computed term, unless that is the one it waits for.
  const auto computed = std::ranges::stable_partition(terms, is_operand).begin();
  if (terms.end() - computed >= 2) std::rotate(terms.begin(), computed, computed + 1);

  // Subtracting from a zero would take an instruction of its own.
  if (terms.size() > 2 && terms[0].negated && terms[1].value.node().op == Op::constant && !terms[2].negated)
    std::swap(terms[1], terms[2]);
  Term sum = terms[0];
  for (size_t i = 1; i < terms.size(); ++i) sum = combine(sum, terms[i]);
  return sum.value;
}

}  // namespace

int Arrivals::operator()(Value value) {
  while (cycles_.size() <= value) {
    const Node& node = program_.nodes[cycles_.size()];
    int latest = 0;
    for (size_t i = 0; i < node.arity(); ++i) {
      if (program_.nodes[node.args[i]].phase == node.phase) latest = std::max(latest, cycles_[node.args[i]]);
    }
    const bool at_hand = node.arity() == 0 || node.op == Op::carried;
    const int latency = node.op == Op::sigma  ? can_.rotate_latency + 2 * can_.latency
                        : node.op == Op::rotr ? can_.rotate_latency
                                              : can_.latency;
    cycles_.push_back(at_hand ? 0 : latest + latency);
  }
  return cycles_[value];
}

Program balance(const Program& program, const Abilities& word, const Plan& plan) {
  std::vector<bool> inner = find_inner_sums(program);
  const auto splits = plan.split ? split_shared_sums(program, inner) : Splits();
  // The first message words arrive together and later ones in turn. A loop needs its rounds alike, so there a
  // sum keeps its order unless it is read within a round.
  std::vector<bool> awaited(inner.size(), plan.loop == 0);
  for (const Node& node : program.nodes) {
    for (const Value arg : node.operands())
      awaited[arg] = awaited[arg] || node.time - program.nodes[arg].time <= 1;
  }
  std::optional<Arrivals> arrivals;
  return rebuild(program, [&](Builder& builder, Value root, std::span<const Expr> rebuilt) -> Expr {
    if (!is_sum(program.nodes[root]) || inner[root]) return {};
    if (!arrivals) arrivals.emplace(builder.program(), word);

    const auto term = [&](Value value, bool negated) {
      return Term{rebuilt[value], negated, awaited[root] ? (*arrivals)(rebuilt[value].value) : 0};
    };
    std::vector<Term> terms;
    uint64_t constant = 0;
    std::vector<std::pair<Value, bool>> pending = {{root, false}};
    while (!pending.empty()) {
      const auto [value, negated] = pending.back();
      pending.pop_back();
      const Node& node = program.nodes[value];
      if (const auto split = splits.find(value);
          split != splits.end() && inner[value] && split->second.first < root) {
        terms.push_back(term(split->second.first, negated));
        terms.push_back(term(split->second.second, !negated));
      } else if (value == root || inner[value]) {
        pending.emplace_back(node.args[1], negated != (node.op == Op::sub));
        pending.emplace_back(node.args[0], negated);
      } else if (node.op == Op::constant) {
        constant += negated ? -node.imm[0] : node.imm[0];
      } else {
        terms.push_back(term(value, negated));
      }
    }
    return add_up(builder, std::move(terms), constant);
  });
}

}  // namespace hashjit::codegen
