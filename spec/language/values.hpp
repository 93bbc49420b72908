// A program's values, and the heap that holds those too large for eight bytes.
//
// The heap frees nothing until the program has run. So a list can hold itself or be nested to any depth, and
// no value has a destructor. `max_memory` bounds the waste.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "spec/language/integers.hpp"
#include "spec/language/limits.hpp"

namespace hashjit::spec::language {

class Value {
 public:
  // The comments say what each kind's payload is.
  enum class Kind : uint8_t {
    unassigned,
    none,           // no payload: Python's None, from `append` or a function with no `return`
    small_integer,  // the integer
    large_integer,  // an index of the heap's numbers
    constant_word,  // the same
    data_word,      // a node of the graph
    list,           // an index of the heap's sequences, as for the next three
    tuple,
    range,
    rounds,    // a range from `each_round`
    string,    // an index of the code's strings
    function,  // see Evaluator::define_function
    builtin,   // a Global
    mode,      // an index of the calls that made modes
    expired,   // no payload: a word of an argument, once the top level has ended
  };
  static constexpr int kind_bits = 4;

  Value() = default;
  constexpr explicit Value(Kind kind, int64_t payload = 0)
      : bits_(payload << kind_bits | static_cast<int64_t>(kind)) {}
  static constexpr Value at(Kind kind, size_t index) { return Value(kind, static_cast<int64_t>(index)); }
  static constexpr Value small(int64_t integer) { return Value(Kind::small_integer, integer); }

  [[nodiscard]] Kind kind() const { return static_cast<Kind>(bits_ & ((1 << kind_bits) - 1)); }
  [[nodiscard]] int64_t payload() const { return bits_ >> kind_bits; }
  [[nodiscard]] size_t index() const { return static_cast<size_t>(payload()); }

  [[nodiscard]] bool is(Kind wanted) const { return kind() == wanted; }
  [[nodiscard]] bool is_integer() const { return is(Kind::small_integer) || is(Kind::large_integer); }
  [[nodiscard]] bool is_word() const { return is(Kind::constant_word) || is(Kind::data_word); }
  [[nodiscard]] bool is_number() const { return is_integer() || is_word(); }
  [[nodiscard]] bool is_sequence() const { return kind() >= Kind::list && kind() <= Kind::rounds; }

  // Only arguments give the top level data words, and those must never reach a kernel's code.
  void expire() {
    if (is(Kind::data_word)) *this = Value(Kind::expired);
  }

  bool operator==(const Value&) const = default;

 private:
  int64_t bits_ = 0;
};

// "a list", "an integer".
std::string_view describe(Value value);

// A place where only an integer will do, because what stands there decides something.
struct Decision {
  std::string_view role;      // "an index"
  std::string_view outcome;   // "the address"
  std::string_view advice{};  // the end of the refusal of a word, which says what to write instead
};

// Says why `value`, which is no integer, can't make this decision.
[[noreturn]] void refuse_to_decide(Value value, const Decision& decision);

class Heap {
 public:
  Value integer(Integer number) {
    const Value small = Value::small(static_cast<int64_t>(number));
    return small.payload() == number ? small : store(Value::Kind::large_integer, number);
  }
  Value constant_word(uint64_t word) { return store(Value::Kind::constant_word, word); }

  // The value must be an integer or a constant word.
  [[nodiscard]] Integer number(Value value) const {
    return value.is(Value::Kind::small_integer) ? value.payload() : numbers_[value.index()];
  }
  [[nodiscard]] Integer integer_for(const Decision& decision, Value value) const {
    if (!value.is_integer()) refuse_to_decide(value, decision);
    return number(value);
  }

  // `sequence` and `resize` may move every sequence's items, and so end the life of any span of them.
  Value sequence(Value::Kind kind, Integer size);
  void resize(Value list, Integer size);

  std::span<Value> items(Value sequence) {
    const Extent& extent = sequences_[sequence.index()];
    return {items_.data() + extent.start, extent.size};
  }

  // A mode's function runs once here and for every block in Python. The two agree only if it changes nothing
  // that outlives a call, so the lists that exist before it runs are frozen.
  void freeze() {
    frozen_ = sequences_.size();
    for (Value& item : items_) item.expire();
  }
  void check_changeable(Value sequence) const;

  // Counts work against `max_steps`.
  void spend(size_t steps) {
    steps_ += steps;
    if (steps_ > max_steps) refuse_steps();
  }

 private:
  struct Extent {
    uint32_t start, size, capacity;
  };

  Value store(Value::Kind kind, Integer number);
  uint32_t allocate_items(size_t count);
  void count_memory(size_t bytes);
  [[noreturn]] static void refuse_steps();

  std::vector<Integer> numbers_;
  std::vector<Extent> sequences_;
  std::vector<Value> items_;
  size_t frozen_ = 0, memory_ = 0, steps_ = 0;
};

}  // namespace hashjit::spec::language
