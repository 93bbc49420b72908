// Builds the graph as the program wrote it. Finding better forms is the compiler's job, so only constants
// and operations that do nothing are folded.
#include "spec/language/graph.hpp"

#include <algorithm>
#include <limits>

#include "spec/language/refusal.hpp"

namespace hashjit::spec::language {

Value Graph::input(Source source, size_t number) {
  // The first capacity holds the standard hashes, whose first digest shouldn't wait for a vector to grow.
  constexpr size_t usual_nodes = 4096;
  nodes.reserve(usual_nodes);
  sources.reserve(usual_nodes);
  return Value::at(Value::Kind::data_word, add_node(WordOp::input, 0, 0, number, source));
}

Value Graph::binary(WordOp op, Value x, Value y) {
  const bool x_is_data = x.is(Value::Kind::data_word), y_is_data = y.is(Value::Kind::data_word);
  if (!x_is_data && !y_is_data) return fold(op, x, constant_of(y));
  const uint64_t neutral = op == WordOp::bit_and ? mask() : 0;
  if (!y_is_data && constant_of(y) == neutral) return x;
  if (!x_is_data && op != WordOp::sub && constant_of(x) == neutral) return y;
  const WordId left = node_of(x), right = node_of(y);
  return Value::at(Value::Kind::data_word, add_node(op, left, right, 0, sources[left] | sources[right]));
}

Value Graph::unary(WordOp op, Value x, unsigned amount) {
  if (amount == 0 && op != WordOp::bit_not && op != WordOp::bswap) return word(x);
  if (!x.is(Value::Kind::data_word)) return fold(op, x, amount);
  const WordId operand = node_of(x);
  return Value::at(Value::Kind::data_word, add_node(op, operand, 0, amount, sources[operand]));
}

WordId Graph::add_node(WordOp op, WordId x, WordId y, uint64_t value, unsigned source) {
  const size_t id = sources.size();
  if (id == max_primitive_nodes)
    refuse("the program has made more than {} operations on words", max_primitive_nodes);
  nodes.emplace_back() = {op, round, x, y, value};
  sources.push_back(static_cast<uint8_t>(source));
  return static_cast<WordId>(id);
}

void Graph::clear() {
  nodes.clear();
  sources.clear();
  round = 0;
}

std::vector<uint32_t> last_uses(const Primitive& primitive) {
  std::vector<uint32_t> last_use(primitive.nodes.size());
  for (const WordId output : primitive.outputs) last_use[output] = std::numeric_limits<uint32_t>::max();
  for (size_t id = primitive.nodes.size(); id-- > 0;) {
    const WordNode& node = primitive.nodes[id];
    if (last_use[id] == 0) continue;
    if (operand_count(node.op) >= 1) last_use[node.x] = std::max(last_use[node.x], node.round + 1);
    if (operand_count(node.op) == 2) last_use[node.y] = std::max(last_use[node.y], node.round + 1);
  }
  return last_use;
}

void drop_dead_nodes(Primitive& primitive, const std::vector<uint32_t>& last_use) {
  if (std::ranges::find(last_use, 0U) == last_use.end()) return;
  std::vector<WordId> new_id(last_use.size());
  WordId kept = 0;
  for (size_t id = 0; id < new_id.size(); ++id) {
    WordNode node = primitive.nodes[id];
    if (last_use[id] == 0 && node.op != WordOp::input) continue;
    // An operand that the node doesn't have is 0, which is an input and so stays 0.
    node.x = new_id[node.x];
    node.y = new_id[node.y];
    primitive.nodes[kept] = node;
    new_id[id] = kept++;
  }
  primitive.nodes.resize(kept);
  const auto renumber = [&](std::vector<WordId>& ids) {
    for (WordId& id : ids) id = new_id[id];
  };
  renumber(primitive.outputs);
  for (TracedRound& round : primitive.traced) {
    renumber(round.schedule);
    renumber(round.variables);
  }
}

}  // namespace hashjit::spec::language
