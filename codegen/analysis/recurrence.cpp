// Any small formula over the block's words might be the rule for the first word after them. If it is, then
// the same formula, with every word one further on, is in the primitive too, and so on. So each formula is
// tried in turn, and the one that goes on for longest wins. Only its constants may change from word to word.
//
// A word that the rule doesn't reach is computed as the program wrote it, so a poor guess costs only speed.
#include "codegen/analysis/steps.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>

namespace hashjit::codegen {
namespace {

using spec::WordId;
using spec::WordNode;
using spec::WordOp;

constexpr size_t most_rule_nodes = 96, most_tries = 512;

class Search {
 public:
  explicit Search(const spec::Primitive& primitive)
      : primitive_(primitive), nodes_(primitive.nodes), first_equal_(nodes_.size()) {
    const std::vector<bool> on_state = depends_on_state(primitive);
    by_formula_.reserve(nodes_.size());
    for (WordId id = 0; id < nodes_.size(); ++id) {
      const WordNode& node = nodes_[id];
      first_equal_[id] = id;
      if (on_state[id] || spec::operand_count(node.op) == 0) continue;
      const auto [found, is_new] =
          by_formula_.try_emplace(key_of(node, operand_key(node.x), operand_key(node.y)), id);
      if (is_new) candidates_.push_back(id);
      if (constant_of(nodes_[found->second]) == constant_of(node)) first_equal_[id] = found->second;
    }
  }

  Recurrence run() {
    Recurrence best = {.words = block_words()};
    candidates_.resize(std::min(candidates_.size(), most_tries));
    for (const WordId candidate : candidates_) {
      const std::optional<std::vector<WordId>> formula = formula_of(candidate);
      if (!formula) continue;
      // A part of the true rule goes on for a while too, and the whole comes after its parts.
      if (Recurrence found = follow(*formula); found.words.size() >= best.words.size()) {
        best = std::move(found);
        best.rule = as_rule(*formula);
      }
      // By now a rule has taken its own results in every place, which no mere part does.
      if (best.constants.size() > primitive_.block_words) break;
    }
    return best;
  }

 private:
  static constexpr uint64_t any_constant = spec::max_primitive_nodes;

  [[nodiscard]] bool is_constant(WordId id) const { return nodes_[id].op == WordOp::constant; }
  [[nodiscard]] uint64_t operand_key(WordId id) const {
    return is_constant(id) ? any_constant : first_equal_[id];
  }
  static uint64_t key_of(const WordNode& node, uint64_t x, uint64_t y) {
    const uint64_t second = spec::operand_count(node.op) == 2 ? y : node.value;
    return static_cast<uint64_t>(node.op) << 48 | x << 24 | second;
  }

  // A node has at most one constant operand.
  [[nodiscard]] std::optional<uint64_t> constant_of(const WordNode& node) const {
    if (spec::operand_count(node.op) != 2) return std::nullopt;
    if (is_constant(node.x)) return nodes_[node.x].value;
    return is_constant(node.y) ? std::optional(nodes_[node.y].value) : std::nullopt;
  }

  [[nodiscard]] std::vector<WordId> block_words() const {
    std::vector<WordId> words;
    for (WordId i = 0; i < primitive_.block_words; ++i) words.push_back(primitive_.state_words + i);
    return words;
  }

  // The inputs and operations that lead to `result`, in order, if they are few and mix at least two words.
  [[nodiscard]] std::optional<std::vector<WordId>> formula_of(WordId result) const {
    std::vector<WordId> formula = {result};
    size_t inputs = 0;
    for (size_t i = 0; i < formula.size(); ++i) {
      if (formula.size() > most_rule_nodes) return std::nullopt;
      const WordNode& node = nodes_[formula[i]];
      inputs += node.op == WordOp::input ? 1 : 0;
      for (unsigned operand = 0; operand < spec::operand_count(node.op); ++operand) {
        const WordId id = first_equal_[operand == 0 ? node.x : node.y];
        if (!is_constant(id) && std::ranges::count(formula, id) == 0) formula.push_back(id);
      }
    }
    if (inputs < 2) return std::nullopt;
    std::ranges::sort(formula);
    return formula;
  }

  [[nodiscard]] size_t place_in(const std::vector<WordId>& formula, WordId id) const {
    return std::ranges::lower_bound(formula, first_equal_[id]) - formula.begin();
  }

  // Moves the formula on by one word at a time, for as long as the primitive has all of its nodes.
  [[nodiscard]] Recurrence follow(const std::vector<WordId>& formula) const {
    Recurrence found = {.words = block_words()};
    std::vector<WordId> moved(formula.size());
    const auto moved_key = [&](WordId id) {
      return is_constant(id) ? any_constant : moved[place_in(formula, id)];
    };
    for (size_t step = 0;; ++step) {
      std::vector<uint64_t> constants;
      for (size_t i = 0; i < formula.size(); ++i) {
        const WordNode& node = nodes_[formula[i]];
        if (node.op == WordOp::input) {
          moved[i] = found.words[node.value - primitive_.state_words + step];
          continue;
        }
        const uint64_t y = spec::operand_count(node.op) == 2 ? moved_key(node.y) : 0;
        const auto next = by_formula_.find(key_of(node, moved_key(node.x), y));
        if (next == by_formula_.end()) return found;
        moved[i] = next->second;
        if (const auto constant = constant_of(nodes_[next->second])) constants.push_back(*constant);
      }
      found.words.push_back(moved.back());
      found.constants.push_back(std::move(constants));
    }
  }

  [[nodiscard]] spec::Primitive as_rule(const std::vector<WordId>& formula) const {
    spec::Primitive rule = {.word_bits = primitive_.word_bits, .block_words = primitive_.block_words};
    for (const WordId id : formula) rule.extra_words += constant_of(nodes_[id]) ? 1 : 0;
    for (uint64_t i = 0; i < rule.block_words + rule.extra_words; ++i)
      rule.nodes.push_back({.op = WordOp::input, .value = i});

    std::vector<WordId> copies;
    WordId next_constant = rule.block_words;
    const auto copy_of = [&](WordId id) {
      return is_constant(id) ? next_constant++ : copies[place_in(formula, id)];
    };
    for (const WordId id : formula) {
      WordNode node = nodes_[id];
      if (node.op == WordOp::input) {
        copies.push_back(static_cast<WordId>(node.value - primitive_.state_words));
        continue;
      }
      node.x = copy_of(node.x);
      if (spec::operand_count(node.op) == 2) node.y = copy_of(node.y);
      copies.push_back(static_cast<WordId>(rule.nodes.size()));
      rule.nodes.push_back(node);
    }
    rule.outputs = {copies.back()};
    return rule;
  }

  const spec::Primitive& primitive_;
  const std::vector<WordNode>& nodes_;
  std::vector<WordId> first_equal_;
  std::unordered_map<uint64_t, WordId>
      by_formula_;  // the first node with an op and operands, whatever its constant
  std::vector<WordId> candidates_;
};

}  // namespace

std::vector<bool> depends_on_state(const spec::Primitive& primitive) {
  std::vector<bool> on_state;
  on_state.reserve(primitive.nodes.size());
  for (const WordNode& node : primitive.nodes) {
    const unsigned operands = spec::operand_count(node.op);
    const bool is_other_input = node.op == WordOp::input && !primitive.is_block_input(node.value);
    on_state.push_back(is_other_input || (operands > 0 && on_state[node.x]) ||
                       (operands > 1 && on_state[node.y]));
  }
  return on_state;
}

Recurrence find_recurrence(const spec::Primitive& primitive) { return Search(primitive).run(); }

}  // namespace hashjit::codegen
