// Operations on words. One on constants gives a constant at once, and one on data adds a node to the graph.
#pragma once

#include <vector>

#include "spec/language/values.hpp"
#include "spec/primitive.hpp"

namespace hashjit::spec::language {

// What a node depends on, as a set of bits.
enum Source : uint8_t { from_nothing = 0, from_state = 1, from_block = 2 };

class Graph {
 public:
  explicit Graph(Heap& heap) : heap_(heap) {}

  unsigned word_bits = 0;     // zero until the program first needs it
  uint32_t round = 0;         // for new nodes
  bool is_of_blocks = false;  // The top level has ended, and a function runs on a state.
  std::vector<WordNode> nodes;
  std::vector<uint8_t> sources;  // one for each node

  // Operands are words, or integers that are reduced to words.
  Value input(Source source, size_t number);
  Value word(Value x) { return x.is_word() ? x : heap_.constant_word(constant_of(x)); }
  Value binary(WordOp op, Value x, Value y);
  Value unary(WordOp op, Value x, unsigned amount = 0);

  // The word that an integer or a constant word stands for.
  [[nodiscard]] uint64_t constant_of(Value x) const {
    return static_cast<uint64_t>(heap_.number(x)) & mask();
  }
  [[nodiscard]] uint64_t mask() const { return ~uint64_t{0} >> (64 - word_bits); }

  // A constant gets a new node each time.
  WordId node_of(Value x) {
    if (x.is(Value::Kind::data_word)) return static_cast<WordId>(x.index());
    return add_node(WordOp::constant, 0, 0, constant_of(x), from_nothing);
  }

  [[nodiscard]] bool depends_on_state(Value x) const {
    return x.is(Value::Kind::data_word) && (sources[x.index()] & from_state) != 0;
  }

  void clear();

 private:
  WordId add_node(WordOp op, WordId x, WordId y, uint64_t value, unsigned source);
  Value fold(WordOp op, Value x, uint64_t y) {
    return heap_.constant_word(result_of(op, constant_of(x), y, word_bits) & mask());
  }

  Heap& heap_;
};

// For each node, 1 more than the last round that uses it on the way to an output. A dead node has zero, and
// an output has the largest number.
std::vector<uint32_t> last_uses(const Primitive& primitive);

// Drops the nodes that have no use, except inputs, and renumbers the rest.
void drop_dead_nodes(Primitive& primitive, const std::vector<uint32_t>& last_use);

}  // namespace hashjit::spec::language
