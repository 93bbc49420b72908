// One walk forwards. Each logic operation gets a *cone*: a truth table over at most three finished values. An
// operation whose only user is more logic leaves its cone open, and the user merges it into its own. Where
// the two together would have more than three inputs, an operand's cone is closed into a `logic` node first.
//
// Nothing fuses through a value with several users, since the others would have to compute it again.
//
// A tree of xors can be taken in any order, so it is flattened. Three rotations of one word among its terms
// are a sigma. The rest go earliest first, so that the latest passes through the fewest instructions.

#include <algorithm>
#include <array>
#include <optional>

#include "codegen/analysis/steps.hpp"
#include "codegen/ir/builder.hpp"
#include "codegen/ir/eval.hpp"

namespace hashjit::codegen {
namespace {

using spec::WordId;
using spec::WordNode;
using spec::WordOp;

struct Cone {
  std::array<Expr, 3> inputs;
  size_t size = 1;
  uint8_t table = input_x;
  unsigned depth = 0;  // the longest path of operations that leads to it

  [[nodiscard]] bool is_closed() const { return size == 1 && table == input_x; }
};

constexpr uint8_t both = input_x & input_y, either = input_x | input_y, differ = input_x ^ input_y;

constexpr size_t most_xor_terms = 12;

bool is_logic(WordOp op) { return op >= WordOp::bit_and && op <= WordOp::bit_not; }

// Gives nothing if the two have more than three inputs between them.
std::optional<Cone> merged(uint8_t table, Cone x, const Cone& y) {
  std::array<uint8_t, 3> columns = {};
  for (size_t i = 0; i < y.size; ++i) {
    const size_t at = std::find(x.inputs.begin(), x.inputs.begin() + x.size, y.inputs[i]) - x.inputs.begin();
    if (at == x.inputs.size()) return std::nullopt;
    if (at == x.size) x.inputs[x.size++] = y.inputs[i];
    columns[i] = logic_inputs[at];
  }
  x.table = apply_table<unsigned>(table, x.table,
                                  apply_table<unsigned>(y.table, columns[0], columns[1], columns[2]), 0);
  x.depth = std::max(x.depth, y.depth);
  return x;
}

// Two shifts of one word whose results make up a rotation, whether by an or, an xor or an addition.
Expr as_rotation(Expr x, Expr y) {
  if (x.node().op == Op::shl) std::swap(x, y);
  const Node &right = x.node(), &left = y.node();
  if (right.op != Op::shr || left.op != Op::shl || right.args[0] != left.args[0] ||
      right.imm[0] + left.imm[0] != x.builder->program().word_bits)
    return {};
  return rotr({x.builder, right.args[0]}, right.imm[0]);
}

class Fuser {
 public:
  Fuser(const spec::Primitive& primitive, std::span<const WordId> words)
      : nodes_(primitive.nodes),
        builder_(primitive.word_bits, {}, nodes_.size()),
        on_state_(depends_on_state(primitive)),
        is_word_(nodes_.size()),
        is_inner_(nodes_.size()),
        only_user_(nodes_.size()),
        holds_(nodes_.size()) {
    std::vector<unsigned> uses(nodes_.size());
    for (const WordId word : words) is_word_[word] = true, uses[word] += 2;
    for (const WordId output : primitive.outputs) uses[output] += 2;
    for (const WordNode& node : nodes_) {
      for (unsigned i = 0; i < spec::operand_count(node.op); ++i) {
        const WordId operand = i == 0 ? node.x : node.y;
        only_user_[operand] = ++uses[operand] == 1 ? std::optional(node.op) : std::nullopt;
        is_inner_[operand] = only_user_[operand] == nodes_[operand].op && node.round == nodes_[operand].round;
      }
    }
    cones_.reserve(nodes_.size());
    for (WordId id = 0; id < nodes_.size(); ++id) {
      builder_.at(static_cast<float>(nodes_[id].round));
      holds_[id] = {is_word_[id], nodes_[id].op == WordOp::constant};
      cones_.push_back(cone_of(id));
    }
  }

  Value value_of(WordId id) { return finished(id).value; }
  [[nodiscard]] const std::vector<Node>& nodes() const { return builder_.program().nodes; }

 private:
  // What is among the terms of an unfinished sum.
  struct Holds {
    bool word = false, constant = false;
  };

  Expr finished(WordId id) { return cones_[id].inputs[0]; }

  Cone cone_of(WordId id) {
    const WordNode& node = nodes_[id];
    if (node.op == WordOp::bit_xor && is_inner_[id]) {
      // The terms of a tree all wait for its root, so a large one is cut.
      if (terms_of(id).size() < most_xor_terms) return {};
      is_inner_[id] = false;
    }
    Cone cone = is_logic(node.op) ? logic_cone(id) : Cone{.inputs = {arithmetic(id)}};
    if (!is_logic(node.op)) {
      for (unsigned i = 0; i < spec::operand_count(node.op); ++i)
        cone.depth = std::max(cone.depth, cones_[i == 0 ? node.x : node.y].depth);
    }
    cone.depth += spec::operand_count(node.op) != 0 ? 1 : 0;
    const std::optional<WordOp> user = only_user_[id];
    return user && is_logic(*user) ? cone : closed(cone);
  }

  Expr arithmetic(WordId id) {
    const WordNode& node = nodes_[id];
    switch (node.op) {
      case WordOp::input: return builder_.load(Field::input, node.value, builder_.word_size());
      case WordOp::constant: return builder_.splat(Type::word, node.value);
      case WordOp::add: return sum(id);
      case WordOp::sub: return finished(node.x) - finished(node.y);
      case WordOp::shl: return finished(node.x) << node.value;
      case WordOp::shr: return finished(node.x) >> node.value;
      case WordOp::rotr: return rotr(finished(node.x), node.value);
      default: return builder_.make(Op::bswap, Type::word, {finished(node.x)});
    }
  }

  // The operands of a tree of one op, from left to right. The list lasts until the next call.
  const std::vector<WordId>& terms_of(WordId root) {
    terms_.clear();
    for (pending_ = {nodes_[root].y, nodes_[root].x}; !pending_.empty();) {
      const WordId id = pending_.back();
      pending_.pop_back();
      if (is_inner_[id] && nodes_[id].op == nodes_[root].op) {
        pending_.push_back(nodes_[id].y);
        pending_.push_back(nodes_[id].x);
      } else {
        terms_.push_back(id);
      }
    }
    return terms_;
  }

  // Vectors can add constants to the schedule's words, several at a time, if the two stand together. Only the
  // least part of a sum that has both is put in a new order, so the rest keeps the values that its author
  // named.
  Expr sum(WordId id) {
    const WordNode& node = nodes_[id];
    const Expr x = finished(node.x), y = finished(node.y);
    if (const Expr rotation = as_rotation(x, y)) return rotation;
    const Holds holds = {holds_[node.x].word || holds_[node.y].word,
                         holds_[node.x].constant || holds_[node.y].constant};
    if (!holds.word || !holds.constant) {
      if (is_inner_[id]) holds_[id] = holds;
      return x + y;
    }
    is_inner_[id] = false;
    if (!on_state_[id]) return x + y;
    const std::vector<WordId>& terms = terms_of(id);
    const auto word = std::ranges::find_if(terms, [&](WordId term) { return is_word_[term]; });
    const auto constant =
        std::ranges::find(terms, WordOp::constant, [&](WordId term) { return nodes_[term].op; });
    Expr total;
    for (auto term = terms.begin(); term != terms.end(); ++term) {
      if (term == constant) continue;
      const Expr next = term == word ? finished(*word) + finished(*constant) : finished(*term);
      total = total ? total + next : next;
    }
    return total;
  }

  Cone logic_cone(WordId id) {
    const WordNode& node = nodes_[id];
    if (node.op == WordOp::bit_xor) return xor_tree(id);
    if (node.op != WordOp::bit_not)
      return combine(node.op == WordOp::bit_and ? both : either, cones_[node.x], cones_[node.y]);
    Cone cone = cones_[node.x];
    cone.table = ~cone.table;
    return cone;
  }

  Cone combine(uint8_t table, Cone x, Cone y) {
    if (table != both && x.is_closed() && y.is_closed()) {
      if (const Expr rotation = as_rotation(x.inputs[0], y.inputs[0]))
        return {.inputs = {rotation}, .depth = std::max(x.depth, y.depth)};
    }
    for (;;) {
      if (const std::optional<Cone> cone = merged(table, x, y)) return *cone;
      Cone& larger = x.size >= y.size ? x : y;
      larger = closed(larger);
    }
  }

  Cone closed(const Cone& cone) {
    if (cone.is_closed()) return cone;
    return {.inputs = {logic(cone.table, cone.inputs[0], cone.inputs[1], cone.inputs[2])},
            .depth = cone.depth};
  }

  Cone xor_tree(WordId root) {
    std::vector<Cone> terms(terms_of(root).size());
    std::ranges::transform(terms_, terms.begin(), [&](WordId term) { return cones_[term]; });
    for (size_t first = 0; first < terms.size(); ++first) join_shifts(terms, first);
    for (size_t first = 0; first < terms.size(); ++first) join_sigma(terms, first);
    // A tree that fits one node keeps the order that its author gave the inputs.
    std::optional<Cone> whole = terms[0];
    for (size_t i = 1; whole && i < terms.size(); ++i) whole = merged(differ, *whole, terms[i]);
    if (whole) return *whole;
    std::ranges::stable_sort(terms, {}, &Cone::depth);
    for (size_t i = 1; i < terms.size(); ++i) terms[0] = combine(differ, terms[0], terms[i]);
    return terms[0];
  }

  static void join_shifts(std::vector<Cone>& terms, size_t first) {
    for (size_t i = first + 1; terms[first].is_closed() && i < terms.size(); ++i) {
      const Expr rotation =
          terms[i].is_closed() ? as_rotation(terms[first].inputs[0], terms[i].inputs[0]) : Expr{};
      if (!rotation) continue;
      terms[first].inputs[0] = rotation;
      terms.erase(terms.begin() + static_cast<ptrdiff_t>(i));
    }
  }

  // Joins the term `first` with two later ones, if all three move one word to the right and at most one
  // shifts.
  void join_sigma(std::vector<Cone>& terms, size_t first) {
    const Value source = terms[first].inputs[0].node().args[0];
    std::array<size_t, 3> members = {};
    Words imm = {};
    size_t rotations = 0;
    uint64_t& shifts = imm[3];
    for (size_t i = first; i < terms.size() && rotations + shifts < 3; ++i) {
      const Node& node = terms[i].inputs[0].node();
      const bool fits = node.op == Op::rotr || (node.op == Op::shr && shifts == 0);
      if (!terms[i].is_closed() || !fits || node.args[0] != source) continue;
      members[rotations + shifts] = i;
      imm[node.op == Op::rotr ? rotations++ : 2] = node.imm[0];
      shifts += node.op == Op::shr ? 1 : 0;
    }
    if (rotations + shifts < 3) return;
    terms[members[0]].inputs[0] = builder_.make(Op::sigma, Type::word, {{&builder_, source}}, imm);
    for (const size_t gone : {members[2], members[1]})
      terms.erase(terms.begin() + static_cast<ptrdiff_t>(gone));
  }

  const std::vector<WordNode>& nodes_;
  Builder builder_;
  std::vector<bool> on_state_, is_word_;
  std::vector<bool> is_inner_;                    // in the middle of a tree of its own op, within one round
  std::vector<std::optional<WordOp>> only_user_;  // the op of a node's user, where it has just one
  std::vector<Holds> holds_;
  std::vector<Cone> cones_;
  std::vector<WordId> terms_, pending_;  // kept to save allocations
};

// Fusing leaves nodes behind, such as the rotations that became a sigma. Only the others are copied, and
// all inputs.
void copy_used(const std::vector<Node>& nodes, Fused& fused) {
  std::vector<uint8_t> is_used(nodes.size());
  for (const std::vector<Value>* wanted : {&fused.graph.outputs, &fused.words}) {
    for (const Value value : *wanted) is_used[value] = 1;
  }
  for (size_t value = nodes.size(); value-- > 0;) {
    if (nodes[value].op == Op::load) is_used[value] = 1;
    for (const Value arg : nodes[value].operands()) is_used[arg] |= is_used[value];
  }
  std::vector<Node>& kept = fused.graph.nodes;
  kept.reserve(std::ranges::count(is_used, 1));
  std::vector<Value> renumbered(nodes.size());
  for (Value value = 0; value < nodes.size(); ++value) {
    if (is_used[value] == 0) continue;
    renumbered[value] = static_cast<Value>(kept.size());
    Node& node = kept.emplace_back(nodes[value]);
    for (size_t i = 0; i < node.arity(); ++i) node.args[i] = renumbered[node.args[i]];
  }
  for (std::vector<Value>* wanted : {&fused.graph.outputs, &fused.words}) {
    for (Value& value : *wanted) value = renumbered[value];
  }
}

}  // namespace

Fused fuse(const spec::Primitive& primitive, std::span<const spec::WordId> words) {
  Fuser fuser(primitive, words);
  Fused fused;
  for (const WordId output : primitive.outputs) fused.graph.outputs.push_back(fuser.value_of(output));
  for (const WordId word : words) fused.words.push_back(fuser.value_of(word));
  copy_used(fuser.nodes(), fused);
  return fused;
}

std::vector<bool> depends_on_state(const Graph& graph, const spec::Primitive& primitive) {
  std::vector<bool> on_state;
  on_state.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) {
    on_state.push_back(node.op == Op::load
                           ? !primitive.is_block_input(on_state.size())
                           : std::ranges::any_of(node.operands(), [&](Value arg) { return on_state[arg]; }));
  }
  return on_state;
}

}  // namespace hashjit::codegen
