#include "spec/block_function.hpp"

#include <initializer_list>
#include <utility>

namespace hashjit::spec {
namespace {

using Ids = std::vector<WordId>;

class Wrapper {
 public:
  // `spare_words` come after the mode words, and only make room for more outputs.
  Wrapper(const Primitive& inner, const Mode& mode, unsigned spare_words = 0)
      : inner_(inner), results_(spare_words == 0 ? inner.state_words : inner.outputs.size()) {
    outer_.word_bits = inner.word_bits;
    outer_.state_words = inner.state_words + static_cast<unsigned>(mode.mode_words()) + spare_words;
    outer_.block_words = static_cast<unsigned>(8 * mode.block_size() / inner.word_bits);
    outer_.rounds = inner.rounds;
    for (uint64_t i = 0; i < outer_.state_words + outer_.block_words; ++i)
      outer_.nodes.push_back({.op = WordOp::input, .value = i});
  }

  [[nodiscard]] WordId mode_word(unsigned i) const { return inner_.state_words + i; }
  [[nodiscard]] Ids state() const { return range(0, inner_.state_words); }
  [[nodiscard]] Ids block() const { return range(outer_.state_words, outer_.block_words); }
  WordId constant(uint64_t word) { return add(WordOp::constant, 0, 0, word); }

  WordId add(WordOp op, WordId x, WordId y = 0, uint64_t value = 0) {
    outer_.nodes.push_back({op, 0, x, y, value});
    return static_cast<WordId>(outer_.nodes.size() - 1);
  }

  // Calls the primitive, and makes the next state of its first results and these mode words.
  Primitive call(std::initializer_list<Ids> arguments, const Ids& next_mode_words) {
    Ids copies;
    for (const Ids& words : arguments) copies.insert(copies.end(), words.begin(), words.end());
    for (size_t id = copies.size(); id < inner_.nodes.size(); ++id) {
      const WordNode& node = inner_.nodes[id];
      copies.push_back(add(node.op, copies[node.x], copies[node.y], node.value));
      outer_.nodes.back().round = node.round;
    }
    outer_.outputs = inner_.outputs;
    outer_.outputs.resize(results_);
    outer_.traced = inner_.traced;
    const auto rename = [&](Ids& ids) {
      for (WordId& id : ids) id = copies[id];
    };
    rename(outer_.outputs);
    for (TracedRound& round : outer_.traced) rename(round.schedule), rename(round.variables);
    outer_.outputs.insert(outer_.outputs.end(), next_mode_words.begin(), next_mode_words.end());
    return std::move(outer_);
  }

 private:
  static Ids range(WordId first, unsigned count) {
    Ids ids;
    while (ids.size() < count) ids.push_back(first++);
    return ids;
  }

  const Primitive& inner_;
  size_t results_;  // of the primitive, that go into the next state
  Primitive outer_;
};

Primitive absorbing(Wrapper outer) {
  Ids state = outer.state();
  const Ids block = outer.block();
  for (size_t i = 0; i < block.size(); ++i) state[i] = outer.add(WordOp::bit_xor, state[i], block[i]);
  Primitive absorbed = outer.call({state}, {});
  // The permutation never sees the block, so a trace shows it with the round that it comes before.
  absorbed.traced.front().schedule = block;
  return absorbed;
}

Primitive counting(Wrapper outer, unsigned word_bits, size_t block_size) {
  const WordId before = outer.mode_word(0), low = outer.add(WordOp::add, before, outer.constant(block_size));
  // The low word wrapped if its top bit fell.
  const WordId fell = outer.add(WordOp::bit_and, before, outer.add(WordOp::bit_not, low));
  const WordId high =
      outer.add(WordOp::add, outer.mode_word(1), outer.add(WordOp::shr, fell, 0, word_bits - 1));
  const Ids words = {low, high, outer.mode_word(2)};
  return outer.call({outer.state(), outer.block(), words}, words);
}

Primitive within_a_chunk(Wrapper outer) {
  const Ids words = {outer.mode_word(0), outer.mode_word(1), outer.mode_word(2), outer.mode_word(3)};
  Ids next = words;
  next.back() = outer.add(WordOp::bit_and, words.back(), outer.constant(~tree::chunk_start));
  return outer.call({outer.state(), outer.block(), words}, next);
}

}  // namespace

Primitive block_function(Primitive primitive, const Mode& mode) {
  switch (mode.kind()) {
    case Mode::Kind::merkle_damgard: break;
    case Mode::Kind::sponge: return absorbing({primitive, mode});
    case Mode::Kind::haifa: return counting({primitive, mode}, primitive.word_bits, mode.block_size());
    case Mode::Kind::blake3_tree: return within_a_chunk({primitive, mode});
  }
  return primitive;
}

Primitive root_function(const Primitive& primitive, const Mode& mode) {
  Wrapper outer(primitive, mode, 4);
  const Ids words = {outer.mode_word(0), outer.mode_word(1), outer.mode_word(2), outer.mode_word(3)};
  return outer.call({outer.state(), outer.block(), words}, {});
}

Primitive finishing_function(const Primitive& primitive, const Mode& mode) {
  Wrapper outer(primitive, mode);
  Ids words;
  while (words.size() < mode.mode_words()) words.push_back(outer.mode_word(words.size()));
  return outer.call({outer.state(), Ids(words.begin(), words.begin() + primitive.extra_words)}, words);
}

std::vector<uint64_t> first_mode_words(const Mode& mode) {
  if (mode.kind() == Mode::Kind::blake3_tree)
    return {0, 0, mode.block_size(), tree::chunk_start | mode.flags()};
  return std::vector<uint64_t>(mode.mode_words());
}

}  // namespace hashjit::spec
