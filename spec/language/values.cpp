// The heap's storage and limits, and the words for values in refusals.
#include "spec/language/values.hpp"

#include <algorithm>

#include "spec/language/refusal.hpp"

namespace hashjit::spec::language {
namespace {

uint32_t checked_length(Integer size) {
  if (size > Integer{max_list_length}) {
    refuse("a list or a range has at most {} items, and this would have {}", max_list_length, decimal(size));
  }
  return static_cast<uint32_t>(size);
}

}  // namespace

std::string_view describe(Value value) {
  if (value.is_integer()) return "an integer";
  if (value.is_word()) return "a word";
  switch (value.kind()) {
    case Value::Kind::list: return "a list";
    case Value::Kind::tuple: return "a tuple";
    case Value::Kind::range:
    case Value::Kind::rounds: return "a range";
    case Value::Kind::string: return "a string";
    case Value::Kind::function:
    case Value::Kind::builtin: return "a function";
    case Value::Kind::mode: return "a mode";
    case Value::Kind::expired: return "a word of an argument, which can enter only iv and frame";
    default: return "the result of a call that returns nothing";
  }
}

void refuse_to_decide(Value value, const Decision& decision) {
  if (value.is(Value::Kind::data_word)) {
    refuse("a word can't be {}, since {} would depend on the message{}", decision.role, decision.outcome,
           decision.advice);
  }
  if (value.is_word()) refuse("a word can't be {}, even a constant one; keep it an integer", decision.role);
  refuse("{} must be an integer, not {}", decision.role, describe(value));
}

Value Heap::sequence(Value::Kind kind, Integer size) {
  const uint32_t length = checked_length(size);
  count_memory(sizeof(Extent));
  sequences_.push_back({allocate_items(length), length, length});
  return Value::at(kind, sequences_.size() - 1);
}

void Heap::resize(Value list, Integer size) {
  const uint32_t length = checked_length(size);
  Extent& extent = sequences_[list.index()];
  if (length > extent.capacity) {
    extent.capacity = std::max({length, 2 * extent.capacity, 8U});
    const uint32_t start = allocate_items(extent.capacity);
    std::copy_n(items_.begin() + extent.start, extent.size, items_.begin() + start);
    extent.start = start;
  }
  extent.size = length;
}

void Heap::check_changeable(Value sequence) const {
  if (!sequence.is(Value::Kind::list))
    refuse("only a list can be changed, and this is {}", describe(sequence));
  if (sequence.index() < frozen_) {
    refuse(
        "this list was made before the mode's function ran, so a change to it would reach the next block; "
        "change a copy, from '[:]'");
  }
}

Value Heap::store(Value::Kind kind, Integer number) {
  count_memory(sizeof(Integer));
  numbers_.push_back(number);
  return Value::at(kind, numbers_.size() - 1);
}

uint32_t Heap::allocate_items(size_t count) {
  count_memory(count * sizeof(Value));
  items_.resize(items_.size() + count);
  return static_cast<uint32_t>(items_.size() - count);
}

void Heap::count_memory(size_t bytes) {
  memory_ += bytes;
  if (memory_ > max_memory)
    refuse("the program has made more than {} MiB of lists and numbers", max_memory >> 20);
}

void Heap::refuse_steps() { refuse("the program has run for more than {} steps", max_steps); }

}  // namespace hashjit::spec::language
