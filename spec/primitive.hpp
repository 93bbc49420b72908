// A primitive is what remains of a hash program once it has run on symbolic words: a compression function or
// a permutation, as a straight line of word operations. The compiler knows nothing else of a hash's rounds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace hashjit::spec {

enum class WordOp : uint8_t {
  input,  // `value` numbers it: the state's words come first, then the block's, then the mode's extra ones.
  constant,  // `value` is the word.
  add,
  sub,
  bit_and,
  bit_or,
  bit_xor,
  bit_not,
  shl,  // `value` is the amount, from 1 to one less than the word's bits, as for the next two.
  shr,
  rotr,
  bswap,
};

constexpr unsigned operand_count(WordOp op) {
  return op <= WordOp::constant ? 0 : op <= WordOp::bit_xor ? 2 : 1;
}

// What an operation gives, before it is cut to a word. `y` is the second operand, or the amount.
constexpr uint64_t result_of(WordOp op, uint64_t x, uint64_t y, unsigned word_bits) {
  switch (op) {
    case WordOp::add: return x + y;
    case WordOp::sub: return x - y;
    case WordOp::bit_and: return x & y;
    case WordOp::bit_or: return x | y;
    case WordOp::bit_xor: return x ^ y;
    case WordOp::bit_not: return ~x;
    case WordOp::shl: return x << y;
    case WordOp::shr: return x >> y;
    case WordOp::rotr: return x >> y | x << (word_bits - y);
    default: return __builtin_bswap64(x) >> (64 - word_bits);
  }
}

using WordId = uint32_t;  // an index into Primitive::nodes

struct WordNode {
  WordOp op = WordOp::constant;
  uint32_t round = 0;  // how many rounds had ended when the program computed it
  WordId x = 0, y = 0;
  uint64_t value = 0;
};

// What a trace shows of one round.
struct TracedRound {
  std::vector<WordId> schedule;   // the message words that it took
  std::vector<WordId> variables;  // after it
};

struct Primitive {
  unsigned word_bits = 32;
  unsigned state_words = 0, block_words = 0, extra_words = 0;
  // The passes of `each_round` that worked on the state. A program with none has one round.
  unsigned rounds = 1;
  // The inputs come first, in order, and operands come before their users. No node has only constants as its
  // operands. What the program computes twice is here twice, so a count of uses shows what its author shared.
  std::vector<WordNode> nodes;
  std::vector<WordId> outputs;
  std::vector<TracedRound> traced;  // one for each round

  [[nodiscard]] bool is_block_input(uint64_t input) const {
    return input >= state_words && input < state_words + block_words;
  }
};

inline constexpr size_t max_primitive_nodes = 65536;

}  // namespace hashjit::spec
