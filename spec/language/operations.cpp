// Sends each operator to integers, words or sequences, and refuses the rest.
#include "spec/language/operations.hpp"

#include <array>

#include "spec/language/refusal.hpp"
#include "spec/language/sequences.hpp"

namespace hashjit::spec::language {
namespace {

constexpr std::string_view mask_advice =
    "; choose with 'select(word, x, y)', which gives y where the word is 0";

constexpr Decision as_shift_amount = {"a shift's amount", "the choice of bits"};
constexpr Decision as_compared = {"compared", "the outcome", mask_advice};

constexpr std::array<Decision, 6> tests = {
    {{"the condition of an 'if'", "the branch taken", mask_advice},
     {"the condition of a conditional expression", "the choice", mask_advice},
     {"a comprehension's condition", "the list's length"},
     {"tested by 'and'", "the choice", mask_advice},
     {"tested by 'or'", "the choice", mask_advice},
     {"tested by 'not'", "the outcome", mask_advice}}};

Value shift_word(Heap& heap, Graph& graph, Operator op, Value x, Value y) {
  const Integer amount = heap.integer_for(as_shift_amount, y);
  if (amount < 0 || amount >= graph.word_bits) {
    refuse("a word's shift is from 0 to {}, and this is {}", graph.word_bits - 1, decimal(amount));
  }
  return graph.unary(op == Operator::shift_left ? WordOp::shl : WordOp::shr, x,
                     static_cast<unsigned>(amount));
}

// At least one operand is a word, and the other may be an integer.
Value apply_to_words(Heap& heap, Graph& graph, Operator op, Value x, Value y) {
  switch (op) {
    case Operator::add: return graph.binary(WordOp::add, x, y);
    case Operator::subtract: return graph.binary(WordOp::sub, x, y);
    case Operator::bit_and: return graph.binary(WordOp::bit_and, x, y);
    case Operator::bit_or: return graph.binary(WordOp::bit_or, x, y);
    case Operator::bit_xor: return graph.binary(WordOp::bit_xor, x, y);
    case Operator::shift_left:
    case Operator::shift_right: return shift_word(heap, graph, op, x, y);
    case Operator::multiply:
      refuse("'*' is for integers; a word can't be multiplied, but it can be shifted and added");
    case Operator::divide: refuse("'//' is for integers; a word can't be divided, but it can be shifted");
    case Operator::modulo: refuse("'%' is for integers; a word wraps by itself, and '&' keeps its low bits");
    default: refuse_to_decide(x.is(Value::Kind::data_word) || !y.is_word() ? x : y, as_compared);
  }
}

}  // namespace

Value apply_operator(Heap& heap, Graph& graph, Operator op, Value x, Value y, bool in_place) {
  if (x.is_integer() && y.is_integer()) return heap.integer(calculate(op, heap.number(x), heap.number(y)));
  if (x.is_number() && y.is_number()) return apply_to_words(heap, graph, op, x, y);
  if (op == Operator::add && x.is_sequence() && y.is_sequence()) return concatenate(heap, x, y, in_place);
  if (op == Operator::multiply && x.is_sequence()) return repeat(heap, x, y, in_place);
  if (op == Operator::multiply && y.is_sequence()) return repeat(heap, y, x, false);
  if (is_comparison(op))
    refuse("only integers can be compared, and this is {}", describe(x.is_number() ? y : x));
  refuse("'{}' can't take {} and {}", spelling(op), describe(x), describe(y));
}

Value apply_sign(Heap& heap, Graph& graph, char sign, Value x) {
  if (x.is_word()) {
    if (sign != '~') refuse("a word has no sign{}", sign == '-' ? "; write '0 - x'" : "");
    return graph.unary(WordOp::bit_not, x);
  }
  if (!x.is_integer()) refuse("'{}' can't take {}", sign, describe(x));
  if (sign == '+') return x;
  return heap.integer(sign == '~' ? ~heap.number(x) : calculate(Operator::subtract, 0, heap.number(x)));
}

bool is_true(Heap& heap, Test test, Value x) {
  if (x.is_integer()) return x != Value::small(0);
  if (x.is_sequence()) return !heap.items(x).empty();
  const Decision& decision = tests[static_cast<size_t>(test)];
  if (x.is_word()) refuse_to_decide(x, decision);
  refuse("{} can't be {}", describe(x), decision.role);
}

}  // namespace hashjit::spec::language
