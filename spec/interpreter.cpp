// A primitive becomes a list of steps over a few slots, in the program's own order:
//
//   1. Nodes that no output needs are dropped.
//   2. A constant, and a rotation or a complement with one user, becomes a part of its user's step.
//   3. Each other node takes a free slot, and gives it back after its last use.
#include "spec/interpreter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>
#include <utility>

#include "spec/words.hpp"

namespace hashjit::spec {
namespace {

using Slot = Interpreter::Slot;
using Step = Interpreter::Step;
using Operation = Interpreter::Operation;

constexpr Operation as_xor = {.differing = -1};
constexpr Operation as_and = {.common = -1};
constexpr Operation as_or = {.differing = -1, .common = -1};
constexpr Operation as_add = {.differing = -1, .common = -1, .common_shift = 1};
constexpr Operation as_add_one_more = {.differing = -1, .common = -1, .common_shift = 1, .carry = 1};
constexpr Operation as_byte_swap = {.differing = -1, .swaps_bytes = true};

constexpr WordId no_node = std::numeric_limits<WordId>::max();  // an operand that reads as zero

// A step that still names nodes in place of slots.
struct Formula {
  Step step;
  WordId x = no_node, y = no_node;
};

// A node by itself. Inputs have no formula.
Formula formula_of(const WordNode& node, unsigned word_bits) {
  const uint64_t ones = ~uint64_t{0} >> (64 - word_bits);
  const auto binary = [&](Operation operation) { return Formula{{.operation = operation}, node.x, node.y}; };
  const auto unary = [&](Operation operation, uint64_t rotation, uint64_t mask) {
    return Formula{{.operation = operation, .rotation = static_cast<uint8_t>(rotation), .mask = mask},
                   node.x};
  };
  switch (node.op) {
    case WordOp::add: return binary(as_add);
    case WordOp::sub: return {{.operation = as_add_one_more, .mask = ones}, node.x, node.y};
    case WordOp::bit_and: return binary(as_and);
    case WordOp::bit_or: return binary(as_or);
    case WordOp::bit_xor: return binary(as_xor);
    case WordOp::bit_not: return unary(as_xor, 0, ones);
    case WordOp::shl: return unary(as_and, word_bits - node.value, ones << node.value);
    case WordOp::shr: return unary(as_and, node.value, ones >> node.value);
    case WordOp::rotr: return unary(as_xor, node.value, 0);
    case WordOp::bswap: return unary(as_byte_swap, 0, 0);
    case WordOp::input:
    case WordOp::constant: break;
  }
  return {{.operation = as_xor, .mask = node.value}};
}

// `Value` is a word or a vector of words.
template <typename Word, typename Value>
[[gnu::always_inline]] inline Value sum_of(const Step& step, Value first, Value second) {
  const unsigned right = step.rotation, left = -right % (8 * sizeof(Word));
  const Value x = first >> right | first << left, y = second ^ static_cast<Word>(step.mask);
  const auto& [differing, common, common_shift, carry, swaps_bytes] = step.operation;
  return ((x ^ y) & static_cast<Word>(int64_t{differing})) + Word{carry} +
         ((x & y & static_cast<Word>(int64_t{common})) << common_shift);
}

template <typename Word>
[[gnu::always_inline]] inline Word perform(const Step& step, Word first, Word second) {
  const Word sum = sum_of<Word>(step, first, second);
  if (step.operation.swaps_bytes) [[unlikely]]
    return byte_swap(sum);
  return sum;
}

// How often each node is read on the way to an output.
std::vector<uint32_t> count_uses(const Primitive& primitive) {
  std::vector<uint32_t> uses(primitive.nodes.size());
  for (const WordId output : primitive.outputs) ++uses[output];
  for (size_t id = uses.size(); id-- > 0;) {
    const WordNode& node = primitive.nodes[id];
    if (uses[id] > 0 && operand_count(node.op) > 0) ++uses[node.x];
    if (uses[id] > 0 && operand_count(node.op) > 1) ++uses[node.y];
  }
  return uses;
}

// Takes into the formula of a node with two operands what its step can do for free. A node that was taken in
// loses a use, and its operand is then read by this step.
void absorb_operands(Formula& formula, WordOp op, const Primitive& primitive, std::vector<uint32_t>& uses) {
  const auto is_only = [&](WordId id, WordOp kind) {
    return primitive.nodes[id].op == kind && uses[id] == 1;
  };
  const auto is_constant = [&](WordId id) { return primitive.nodes[id].op == WordOp::constant; };
  const auto gain = [&](WordId x, WordId y) {
    return 2 * int{is_constant(y)} + int{is_only(x, WordOp::rotr)} + int{is_only(y, WordOp::bit_not)};
  };
  auto& [step, x, y] = formula;
  if (op != WordOp::sub && gain(formula.y, formula.x) > gain(formula.x, formula.y)) std::swap(x, y);
  if (is_only(x, WordOp::rotr)) {
    step.rotation = static_cast<uint8_t>(primitive.nodes[x].value);
    --uses[std::exchange(x, primitive.nodes[x].x)];
  }
  if (is_constant(y)) {
    step.mask ^= primitive.nodes[y].value;
    --uses[std::exchange(y, no_node)];
  } else if (is_only(y, WordOp::bit_not)) {
    step.mask = ~step.mask;
    --uses[std::exchange(y, primitive.nodes[y].x)];
  }
}

// Hands out slots. The inputs start in those after slot 0.
class SlotPool {
 public:
  SlotPool(std::vector<uint32_t> uses, WordId inputs) : uses_(std::move(uses)), slots_(uses_.size()) {
    for (WordId id = 0; id < inputs; ++id) write(id);
    for (WordId id = 0; id < inputs; ++id) {
      if (!is_needed(id)) free_.push_back(slots_[id]);
    }
  }

  [[nodiscard]] bool is_needed(WordId id) const { return uses_[id] > 0; }
  [[nodiscard]] size_t size() const { return size_; }

  Slot read(WordId id) {
    if (id == no_node) return 0;
    if (--uses_[id] == 0) free_.push_back(slots_[id]);
    return slots_[id];
  }

  Slot write(WordId id) {
    if (free_.empty()) free_.push_back(size_++);
    if (size_ > max_live_words + 1) {
      throw std::invalid_argument(fmt::format(
          "the program holds more than {} words at once; compute each nearer to its use", max_live_words));
    }
    slots_[id] = free_.back();
    free_.pop_back();
    return slots_[id];
  }

 private:
  std::vector<uint32_t> uses_;  // that are still to come
  std::vector<Slot> slots_, free_;
  Slot size_ = 1;
};

template <typename Word>
std::vector<uint64_t> values_as(const Primitive& primitive, bool big_endian, const uint8_t* state,
                                const uint8_t* block) {
  std::vector<Word> values(primitive.nodes.size());
  load_words(big_endian, state, values.data(), primitive.state_words);
  load_words(big_endian, block, values.data() + primitive.state_words, primitive.block_words);
  const auto value = [&](WordId id) { return id == no_node ? Word{0} : values[id]; };
  for (size_t id = primitive.state_words + primitive.block_words; id < values.size(); ++id) {
    const Formula formula = formula_of(primitive.nodes[id], primitive.word_bits);
    values[id] = perform(formula.step, value(formula.x), value(formula.y));
  }
  return {values.begin(), values.end()};
}

}  // namespace

Interpreter::Interpreter(const Primitive& primitive, bool big_endian)
    : word_bits_(primitive.word_bits),
      state_words_(primitive.state_words),
      block_words_(primitive.block_words),
      big_endian_(big_endian) {
  const WordId inputs = state_words_ + block_words_;
  std::vector<uint32_t> uses = count_uses(primitive);
  std::vector<Formula> formulas(uses.size());
  for (WordId id = inputs; id < formulas.size(); ++id) {
    const WordNode& node = primitive.nodes[id];
    formulas[id] = formula_of(node, word_bits_);
    if (uses[id] > 0 && operand_count(node.op) == 2) absorb_operands(formulas[id], node.op, primitive, uses);
  }

  SlotPool slots(std::move(uses), inputs);
  for (WordId id = inputs; id < formulas.size(); ++id) {
    if (!slots.is_needed(id)) continue;
    Step& step = steps_.emplace_back(formulas[id].step);
    step.x = slots.read(formulas[id].x);
    step.y = slots.read(formulas[id].y);
    step.to = slots.write(id);
  }
  for (const WordId output : primitive.outputs) outputs_.push_back(slots.read(output));
  slot_count_ = slots.size();
}

// Inlining would make a small program pay for a large one's frame.
template <typename Word, size_t capacity>
[[gnu::noinline]] void Interpreter::compress_within(uint8_t* state, const uint8_t* blocks,
                                                    size_t count) const {
  std::array<Word, capacity> slots;
  slots[0] = 0;
  for (; count > 0; --count, blocks += block_words_ * sizeof(Word)) {
    load_words(big_endian_, state, &slots[1], state_words_);
    load_words(big_endian_, blocks, &slots[1 + state_words_], block_words_);
    for (const Step& step : steps_) slots[step.to] = perform(step, slots[step.x], slots[step.y]);
    for (size_t i = 0; i < state_words_; ++i)
      store_word(big_endian_, slots[outputs_[i]], state + i * sizeof(Word));
  }
  wipe(slots.data(), slot_count_ * sizeof(Word));
}

void Interpreter::compress(uint8_t* state, const uint8_t* blocks, size_t count) const {
  constexpr size_t few = 128, all = max_live_words + 1;
  if (word_bits_ == 64) {
    if (slot_count_ <= few) return compress_within<uint64_t, few>(state, blocks, count);
    return compress_within<uint64_t, all>(state, blocks, count);
  }
  if (slot_count_ <= few) return compress_within<uint32_t, few>(state, blocks, count);
  return compress_within<uint32_t, all>(state, blocks, count);
}

// Each slot is a row of vectors. A lane whose job has ended computes on what is left in it.
template <typename Word>
[[gnu::noinline]] void Interpreter::compress_in_lanes(std::span<const Job> jobs) const {
  using Vector [[gnu::vector_size(16)]] = Word;
  constexpr size_t width = sizeof(Vector) / sizeof(Word), row = lanes / width;
  Vector slots[max_live_words / lanes][row];
  std::memset(slots, 0, slot_count_ * sizeof slots[0]);
  const auto word = [&](size_t slot, size_t lane) {
    return reinterpret_cast<uint8_t*>(slots[slot]) + lane * sizeof(Word);
  };
  const auto copy = [](bool swap, const uint8_t* from, uint8_t* to) {
    store_word(swap, load_word<Word>(false, from), to);
  };
  const size_t most = std::ranges::max(jobs, {}, &Job::count).count;
  for (size_t done = 0; done < most; ++done) {
    for (size_t lane = 0; lane < jobs.size(); ++lane) {
      const auto& [state, blocks, count] = jobs[lane];
      for (size_t i = 0; done < count && i < state_words_; ++i)
        copy(big_endian_, state + i * sizeof(Word), word(1 + i, lane));
      for (size_t i = 0; done < count && i < block_words_; ++i)
        copy(big_endian_, blocks + (done * block_words_ + i) * sizeof(Word),
             word(1 + state_words_ + i, lane));
    }
    for (const Step step : steps_) {
#pragma GCC unroll 4
      for (size_t i = 0; i < row; ++i)
        slots[step.to][i] = sum_of<Word>(step, slots[step.x][i], slots[step.y][i]);
      for (size_t lane = 0; step.operation.swaps_bytes && lane < lanes; ++lane)
        copy(true, word(step.to, lane), word(step.to, lane));
    }
    for (size_t lane = 0; lane < jobs.size(); ++lane) {
      for (size_t i = 0; done < jobs[lane].count && i < state_words_; ++i)
        copy(big_endian_, word(outputs_[i], lane), jobs[lane].state + i * sizeof(Word));
    }
  }
  wipe(slots, slot_count_ * sizeof slots[0]);
}

void Interpreter::compress(std::span<const Job> jobs) const {
  if (gains_by_lanes(jobs.size()))
    return word_bits_ == 64 ? compress_in_lanes<uint64_t>(jobs) : compress_in_lanes<uint32_t>(jobs);
  for (const Job& job : jobs) compress(job.state, job.blocks, job.count);
}

std::vector<uint64_t> node_values(const Primitive& primitive, bool big_endian, const uint8_t* state,
                                  const uint8_t* block) {
  return primitive.word_bits == 64 ? values_as<uint64_t>(primitive, big_endian, state, block)
                                   : values_as<uint32_t>(primitive, big_endian, state, block);
}

}  // namespace hashjit::spec
