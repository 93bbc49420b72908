#include "codegen/analysis/normal_form.hpp"

#include <algorithm>

#include "codegen/ir/eval.hpp"

namespace hashjit::codegen {
namespace {

// A longer sum is no SHA round's, and the limit keeps the work linear.
constexpr size_t most_terms = 48;

std::span<const Atom> atoms_of(const Bitwise& x) { return std::span(x.atoms).first(x.size); }

// Gives the function `x` over other atoms. An atom that isn't among them is taken as zero.
Bitwise over(const Bitwise& x, std::span<const Atom> atoms) {
  if (std::ranges::equal(atoms_of(x), atoms)) return x;
  Bitwise result = {.size = atoms.size()};
  std::ranges::copy(atoms, result.atoms.begin());
  std::array<size_t, 1U << Bitwise::most_atoms> old_rows = {};
  for (size_t i = 0; i < atoms.size(); ++i) {
    const size_t old = std::ranges::find(atoms_of(x), atoms[i]) - atoms_of(x).begin();
    for (size_t row = 0; row < 1U << i; ++row)
      old_rows[row | 1U << i] = old_rows[row] | (old < x.size ? 1U << old : 0);
  }
  for (size_t row = 0; row < 1U << atoms.size(); ++row) result.rows[row] = x.rows[old_rows[row]];
  return result;
}

// Sorts the atoms, and drops those that don't matter.
Bitwise tidy(const Bitwise& x) {
  std::array<Atom, Bitwise::most_atoms> kept;
  size_t size = 0;
  for (size_t i = 0; i < x.size; ++i) {
    bool matters = false;
    for (size_t row = 0; row < 1U << x.size; ++row) matters |= x.rows[row] != x.rows[row ^ 1U << i];
    if (matters) kept[size++] = x.atoms[i];
  }
  if (!std::ranges::is_sorted(kept)) std::ranges::sort(kept);
  return over(x, std::span(kept).first(size));
}

}  // namespace

NormalForms::NormalForms(const Graph& graph, unsigned word_bits, const std::vector<bool>& is_opaque)
    : graph_(graph),
      word_bits_(word_bits),
      ones_(~uint64_t{0} >> (64 - word_bits)),
      bitwise_(graph.nodes.size()),
      sums_(graph.nodes.size()) {
  for (Value value = 0; value < graph.nodes.size(); ++value) {
    const Node& node = graph.nodes[value];
    if (is_opaque[value]) continue;
    if (node.is_sum()) {
      if (Sum form = definition(value); form.terms.size() <= most_terms) sums_[value] = std::move(form);
    } else if (const std::optional<Bitwise> form = bitwise_of(node)) {
      bitwise_[value] = std::make_unique<const Bitwise>(*form);
    }
  }
}

Bitwise NormalForms::bitwise(Value value) const {
  if (value == no_value) return {};
  if (graph_.nodes[value].op == Op::constant) return {.rows = {graph_.nodes[value].imm[0]}};
  return bitwise_[value] ? *bitwise_[value] : Bitwise{.atoms = {Atom{value}}, .size = 1, .rows = {0, ones_}};
}

std::optional<Bitwise> NormalForms::bitwise_of(const Node& node) const {
  const Bitwise x = bitwise(node.args[0]);
  const auto amount = [&](size_t i) { return static_cast<unsigned>(node.imm[i]); };
  switch (node.op) {
    case Op::logic: return logic(node.imm[0], x, bitwise(node.args[1]), bitwise(node.args[2]));
    case Op::sigma: return sigma(x, {amount(0), amount(1), amount(2)}, node.imm[3] != 0);
    case Op::rotr: return rotated(x, amount(0));
    case Op::shr: return masked(rotated(x, amount(0)), ones_ >> amount(0));
    case Op::shl: return masked(rotated(x, word_bits_ - amount(0)), ones_ << amount(0));
    default: return std::nullopt;
  }
}

Bitwise NormalForms::rotated(const Bitwise& x, unsigned amount) const {
  Bitwise result = x;
  for (size_t i = 0; i < x.size; ++i) result.atoms[i].rotation = (x.atoms[i].rotation + amount) % word_bits_;
  for (uint64_t& row : std::span(result.rows).first(1U << x.size))
    row = (row >> amount | row << (word_bits_ - amount)) & ones_;
  return x.size > 1 ? tidy(result) : result;
}

Bitwise NormalForms::masked(Bitwise x, uint64_t mask) const {
  for (uint64_t& row : x.rows) row &= mask & ones_;
  return tidy(x);
}

std::optional<Bitwise> NormalForms::logic(uint64_t table, const Bitwise& x, const Bitwise& y,
                                          const Bitwise& z) const {
  Bitwise result = x;
  for (const Bitwise* other : {&y, &z}) {
    for (const Atom& atom : atoms_of(*other)) {
      if (std::ranges::count(atoms_of(result), atom) != 0) continue;
      if (result.size == Bitwise::most_atoms) return std::nullopt;
      result.atoms[result.size++] = atom;
    }
  }
  std::ranges::sort(result.atoms);
  const std::array wide = {over(x, atoms_of(result)), over(y, atoms_of(result)), over(z, atoms_of(result))};
  for (size_t row = 0; row < 1U << result.size; ++row)
    result.rows[row] = apply_table(table, wide[0].rows[row], wide[1].rows[row], wide[2].rows[row]) & ones_;
  return tidy(result);
}

std::optional<Bitwise> NormalForms::sigma(const Bitwise& x, const spec::Sigma& amounts, bool shifts) const {
  const Bitwise last = rotated(x, amounts[2]);
  return logic(input_x ^ input_y ^ input_z, rotated(x, amounts[0]), rotated(x, amounts[1]),
               shifts ? masked(last, ones_ >> amounts[2]) : last);
}

const Sum& NormalForms::sum(Value value) {
  std::optional<Sum>& form = sums_[value];
  return form ? *form : form.emplace(sum(bitwise(value)));
}

Sum NormalForms::definition(Value addition) {
  const Node& node = graph_.nodes[addition];
  return plus(sum(node.args[0]), sum(node.args[1]), node.op == Op::sub ? ones_ : 1);
}

Sum NormalForms::sum(const Bitwise& x) {
  if (x.size == 0) return {.constant = x.rows[0]};
  // Nobody writes a sigma as a sum, so one term is enough for a function that takes a word twice.
  const bool takes_a_word_twice =
      std::ranges::adjacent_find(atoms_of(x), {}, &Atom::value) != atoms_of(x).end();
  const bool bits_differ =
      std::ranges::any_of(x.rows, [&](uint64_t row) { return row != 0 && row != ones_; });
  if (takes_a_word_twice || bits_differ || x.size > Sum::Term{}.size()) {
    const auto number = static_cast<Value>(graph_.nodes.size() + whole_terms_.size());
    return {.terms = {{{Atom{whole_terms_.try_emplace(x, number).first->second}}, 1}}};
  }

  // The multiples are the Moebius transform of the truth table.
  std::array<uint64_t, 8> times = {};
  for (size_t row = 0; row < 1U << x.size; ++row) times[row] = x.rows[row] & 1;
  for (size_t bit = 1; bit < 1U << x.size; bit *= 2) {
    for (size_t row = 0; row < 1U << x.size; ++row) times[row] -= (row & bit) != 0 ? times[row ^ bit] : 0;
  }
  Sum form = {.constant = -times[0] & ones_};  // The `and` of no atoms is all ones, which is -1.
  form.terms.reserve(1U << x.size);
  for (size_t row = 1; row < 1U << x.size; ++row) {
    if (times[row] == 0) continue;
    Sum::Term term;
    for (size_t i = 0, size = 0; i < x.size; ++i) {
      if ((row >> i & 1) != 0) term[size++] = x.atoms[i];
    }
    form.terms.emplace_back(term, times[row] & ones_);
  }
  std::ranges::sort(form.terms);
  return form;
}

Sum NormalForms::plus(const Sum& x, const Sum& y, uint64_t times) const {
  Sum total = {.constant = (x.constant + times * y.constant) & ones_};
  total.terms.reserve(x.terms.size() + y.terms.size());
  auto next = x.terms.begin();
  for (const auto& [term, multiple] : y.terms) {
    while (next != x.terms.end() && next->first < term) total.terms.push_back(*next++);
    const uint64_t before = next != x.terms.end() && next->first == term ? next++->second : 0;
    if (const uint64_t both = (before + times * multiple) & ones_; both != 0)
      total.terms.emplace_back(term, both);
  }
  total.terms.insert(total.terms.end(), next, x.terms.end());
  return total;
}

}  // namespace hashjit::codegen
