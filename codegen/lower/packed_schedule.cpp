// A packed register holds two or four consecutive message words. A rule that reaches back at least that far
// works on whole registers as it stands. Otherwise the later words of a register need the earlier ones, and
// the first of these ways that fits is taken:
//
// 1. A rule of xors and rotations, applied to itself, is the same rule with its distances and rotations
//    doubled.
// 2. Where the nearest word's part of the result is only added or xored in, the rest is computed once. That
//    part then joins it a few words at a time.
// 3. The whole rule runs again and again, and each time gets a few more words right.
#include "codegen/lower/packed_schedule.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "codegen/ir/eval.hpp"
#include "codegen/lower/replay.hpp"

namespace hashjit::codegen {
namespace {

bool is_xor(const Node& node) {
  return node.op == Op::logic &&
         node.imm[0] == (node.arity() == 2 ? input_x ^ input_y : input_x ^ input_y ^ input_z);
}

bool rotates(const Node& node) { return node.op == Op::rotr || (node.op == Op::sigma && node.imm[3] == 0); }

// Whether f(x ^ y) is f(x) ^ f(y).
bool is_linear(const Node& node) {
  return is_xor(node) || (node.op != Op::logic && !node.is_sum() && node.op != Op::constant);
}

std::optional<Graph> squared(Graph rule, unsigned word_bits) {
  for (Node& node : rule.nodes) {
    if (node.op != Op::load && !is_xor(node) && !rotates(node)) return std::nullopt;
    if (!rotates(node)) continue;
    for (uint64_t& amount : node.imm) amount = 2 * amount % word_bits;
    if (node.op == Op::sigma && std::ranges::count(node.imm, 0) > 1) return std::nullopt;
  }
  return rule;
}

// Whether the rule is a function of the input `nearest` plus one of the others, each zero where its inputs
// are.
bool splits_into_a_sum(const Graph& rule, Value nearest, unsigned word_bits) {
  constexpr unsigned near = 1, far = 2;
  std::vector<unsigned> sides;
  for (const Node& node : rule.nodes) {
    unsigned side = node.op != Op::load ? 0 : sides.size() == nearest ? near : far;
    for (const Value arg : node.operands()) side |= sides[arg];
    if (side == (near | far) && !node.is_sum()) return false;
    if (node.op != Op::load && eval(node, {}, word_bits)[0] != 0) return false;
    sides.push_back(side);
  }
  return true;
}

}  // namespace

PackedRule::PackedRule(Builder& builder, const Schedule& schedule, const Abilities& vector)
    : builder_(builder),
      schedule_(schedule),
      vector_(vector),
      block_words_(schedule.words.size() - schedule.constants.size()) {
  const Graph& rule = schedule.rule;
  for (size_t distance = 1; distance <= block_words_; ++distance) {
    const auto takes_it = [&](const Node& node) {
      return std::ranges::count(node.args, block_words_ - distance) != 0;
    };
    if (std::ranges::any_of(rule.nodes, takes_it) ||
        std::ranges::count(rule.outputs, block_words_ - distance) != 0)
      distances_.push_back(distance);
  }
  const size_t n = builder.packed_words();
  const unsigned word_bits = builder.program().word_bits;
  if (distances_.size() < 2 || !schedule.constants[0].empty()) return;
  if (distances_[0] < n && 2 * distances_[0] >= n) squared_ = squared(rule, word_bits);
  if (distances_[1] < n) return;
  if (distances_[0] < n && std::ranges::all_of(rule.nodes, is_linear)) {
    joint_ = Op::logic;
  } else if (splits_into_a_sum(rule, static_cast<Value>(block_words_ - distances_[0]), word_bits)) {
    joint_ = Op::add;
  }
}

Expr PackedRule::apply(const Graph& rule, const Inputs& inputs) const {
  Replay replay(builder_, rule, Type::packed);
  replay.bind(0, inputs);
  return replay.compute(rule.outputs)[0];
}

// `so_far` stands for the register that is being computed. Without it, its words are taken as zero.
PackedRule::Inputs PackedRule::inputs_from(const PackedSchedule& w, Expr so_far, size_t t,
                                           size_t stretch) const {
  const size_t n = builder_.packed_words();
  Inputs inputs(block_words_);
  for (const size_t distance : distances_) {
    const size_t first = w.size() * n - stretch * distance;
    const Expr low = w[first / n], high = first / n + 1 < w.size() ? w[first / n + 1] : so_far;
    std::array<int, 4> words = {};
    for (size_t i = 0; i < n; ++i)
      words[i] = high || first % n + i < n ? static_cast<int>(first % n + i) : zero_word;
    inputs[block_words_ - distance] = shuffle_words(low, high ? high : low, words);
  }
  for (size_t constant = 0; constant < schedule_.constants[0].size(); ++constant) {
    Words words = {};
    for (size_t i = 0; i < n && t + i < schedule_.words.size(); ++i)
      words[i] = schedule_.constants[t + i - block_words_][constant];
    inputs.push_back(builder_.constant(Type::packed, words));
  }
  return inputs;
}

// The nearest word's part of the result, for as many words as it reaches back. The words start at word `from`
// of the argument and at word `to` of the result, whose other words are zero.
Expr PackedRule::nearest_part(Expr words, int from, int to) const {
  const auto n = static_cast<int>(builder_.packed_words());
  const int count = std::min(static_cast<int>(distances_[0]), n - to);
  const auto place = [&](Expr value, int first, int step) {
    std::array<int, 4> choice = {zero_word, zero_word, zero_word, zero_word};
    for (int i = 0; i < count; ++i) choice[to + i] = first + step * i;
    return shuffle_words(value, value, choice);
  };
  Inputs inputs(block_words_, builder_.splat(Type::packed, 0));
  const Expr placed = inputs[block_words_ - distances_[0]] = place(words, from, 1);
  const Expr part = apply(schedule_.rule, inputs);
  const Node node = part.node();
  if (vector_.rotate || n != 4 || count != 2 || node.op != Op::sigma || node.imm[3] == 0 ||
      node.args[0] != placed.value)
    return part;

  // A word beside its own copy rotates in one shift.
  const Expr doubled = shuffle_words(words, words, {from, from, from + 1, from + 1});
  const Expr first = builder_.make(Op::shr_pairs, Type::packed, {doubled}, {node.imm[0]});
  const Expr both = first ^ builder_.make(Op::shr_pairs, Type::packed, {doubled}, {node.imm[1]});
  return place(both ^ (doubled >> node.imm[2]), 0, 2);
}

Expr PackedRule::in_parts(const PackedSchedule& w, size_t t) const {
  const auto n = static_cast<int>(builder_.packed_words()), reach = static_cast<int>(distances_[0]);
  Inputs inputs = inputs_from(w, {}, t);
  Expr result;
  if (joint_ == Op::logic) {
    result = apply(schedule_.rule, inputs);
  } else {
    // The nearest words are the last to be ready, so they join last.
    const Expr nearest = std::exchange(inputs[block_words_ - reach], builder_.splat(Type::packed, 0));
    result = apply(schedule_.rule, inputs);
    result = result + (reach < n ? nearest_part(w.back(), n - reach, 0) : nearest_part(nearest, 0, 0));
  }
  for (int done = reach; done < n; done += reach) {
    const Expr part = nearest_part(result, done - reach, done);
    result = joint_ == Op::logic ? result ^ part : result + part;
  }
  return result;
}

Expr PackedRule::next(const PackedSchedule& w, size_t t) const {
  // The squared rule holds once every word that the rule takes came from the rule too.
  if (squared_ && t >= block_words_ + distances_.back()) return apply(*squared_, inputs_from(w, {}, t, 2));
  if (joint_) return in_parts(w, t);
  const size_t n = builder_.packed_words(), reach = distances_.empty() ? n : distances_[0];
  Expr result;
  for (size_t done = 0; done < n; done += reach) result = apply(schedule_.rule, inputs_from(w, result, t));
  return result;
}

}  // namespace hashjit::codegen
