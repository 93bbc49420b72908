// Every node enters a program through `make`, in three steps. `simplify` puts it in a normal form, and folds
// it if all its arguments are constant. A hash table then finds an equal node, if there is one. Otherwise the
// node is appended, in the earliest phase that its arguments allow.
//
// So arguments always come before their users, and no two nodes are equal. `carried` and `fresh` nodes must
// stay distinct, and have a label in `imm` for that. `finish` drops what no store needs, and gives each node
// that has no time yet the time of its first user.
#include "codegen/ir/builder.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <ranges>
#include <utility>

#include "codegen/ir/eval.hpp"

namespace hashjit::codegen {
namespace {

uint8_t substitute(uint64_t table, const std::array<uint8_t, 3>& inputs) {
  return apply_table<unsigned>(table, inputs[0], inputs[1], inputs[2]);
}

Words to_imm(const ByteChoices& choices) {
  Words imm = {};
  std::memcpy(imm.data(), choices.data(), choices.size());
  return imm;
}

struct ByteSource {
  Value value = no_value;  // A byte that is zero has no value.
  uint8_t index = 0;
};
using ByteSources = std::array<ByteSource, packed_size>;

ByteSource source_of(const Node& shuffle, size_t index) {
  const uint8_t from = shuffle.choices()[index];
  if (from == zero_byte) return {};
  return {shuffle.args[from / packed_size], static_cast<uint8_t>(from % packed_size)};
}

// Gives the shuffle that takes these bytes, with its arguments in order of first use, if two are enough.
std::optional<Node> shuffle_from(const ByteSources& sources) {
  Node node{.op = Op::shuffle, .type = Type::packed};
  ByteChoices choices;
  for (size_t i = 0; i < packed_size; ++i) {
    choices[i] = zero_byte;
    if (sources[i].value == no_value) continue;
    const size_t arg = node.args[0] == no_value || node.args[0] == sources[i].value ? 0 : 1;
    if (node.args[arg] != no_value && node.args[arg] != sources[i].value) return std::nullopt;
    node.args[arg] = sources[i].value;
    choices[i] = arg * packed_size + sources[i].index;
  }
  node.imm = to_imm(choices);
  return node;
}

}  // namespace

const Node& Expr::node() const { return builder->program().nodes[value]; }

Builder::Builder(unsigned word_bits, const Regions& regions, size_t expected_nodes)
    : program_{word_bits, {}, {}, regions}, known_(std::bit_ceil(2 * expected_nodes + 2), no_value) {
  program_.nodes.reserve(expected_nodes);
}

Value& Builder::slot_of(const Node& node) {
  constexpr uint64_t odd = 0x9E3779B97F4A7C15;
  uint64_t hash = static_cast<uint64_t>(node.op) + (uint64_t{node.args[2]} << 8);
  hash += std::rotl(node.imm[1], 13) + std::rotl(node.imm[2], 29) + std::rotl(node.imm[3], 47);
  hash = hash * odd + (uint64_t{node.args[0]} << 32 | node.args[1]) + std::rotl(node.imm[0] * odd, 32);
  hash = (hash ^ hash >> 29) * odd;
  for (size_t at = hash >> 32;; ++at) {
    Value& slot = known_[at & (known_.size() - 1)];
    if (slot == no_value) return slot;
    const Node& other = program_.nodes[slot];
    if (other.op == node.op && other.type == node.type && other.args == node.args && other.imm == node.imm)
      return slot;
  }
}

void Builder::spread(size_t first, Expr result, float start, float length) {
  std::vector<Node*> needed;
  std::vector<bool> is_needed(program_.nodes.size() - first);
  if (result.value >= first) is_needed[result.value - first] = true;
  for (size_t i = is_needed.size(); i-- > 0;) {
    if (!is_needed[i]) continue;
    needed.push_back(&program_.nodes[first + i]);
    for (const Value arg : needed.back()->operands()) {
      if (arg >= first) is_needed[arg - first] = true;
    }
  }
  for (float step = 0; Node * node : std::views::reverse(needed))
    node->time = start + length * step++ / static_cast<float>(needed.size());
}

Expr Builder::make(Op op, Type type, std::initializer_list<Expr> args, const Words& imm) {
  Node node{.op = op, .type = type, .imm = imm};
  std::ranges::transform(args, node.args.begin(), &Expr::value);
  return make(node);
}

Expr Builder::make(Node node) {
  if (const Value same = simplify(node); same != no_value) return {this, same};
  std::vector<Node>& nodes = program_.nodes;
  if (2 * nodes.size() >= known_.size()) {
    known_.assign(4 * known_.size(), no_value);
    for (Value value = 0; value < nodes.size(); ++value) slot_of(nodes[value]) = value;
  }
  Value& slot = slot_of(node);
  if (slot == no_value) {
    slot = static_cast<Value>(nodes.size());
    node.phase = phase_of(node);
    node.time = time_;
    nodes.push_back(node);
  }
  return {this, slot};
}

Expr Builder::constant(Type type, Words words) {
  for (size_t i = 0; i < words.size(); ++i) {
    words[i] &= i < (type == Type::word ? 1 : packed_words()) ? program_.word_mask() : 0;
  }
  return make(Op::constant, type, {}, words);
}

Expr Builder::load(Field field, size_t offset, size_t size) {
  return make(Op::load, size == packed_size ? Type::packed : Type::word, {},
              {static_cast<uint64_t>(field), offset, size});
}

void Builder::store(Expr value, size_t offset, size_t size) {
  make(Op::store, value.type(), {value}, {static_cast<uint64_t>(Field::output), offset, size});
}

Expr Builder::carry(Expr initial) {
  return make(Op::carried, initial.type(), {initial}, {program_.nodes.size()});
}

void Builder::set_next(Expr carried, Expr next) { program_.carries.push_back({carried.value, next.value}); }

Program Builder::finish() {
  Program program = prune(std::move(program_));
  std::vector<Node>& nodes = program.nodes;
  float end = 0;
  for (const Node& node : nodes) {
    if (node.time != when_needed) end = std::max(end, node.time);
  }
  std::vector<float> needed(nodes.size(), end);
  for (size_t value = nodes.size(); value-- > 0;) {
    Node& node = nodes[value];
    if (node.time == when_needed) node.time = needed[value];
    for (size_t i = 0; i < node.arity(); ++i)
      needed[node.args[i]] = std::min(needed[node.args[i]], node.time);
  }
  return program;
}

Phase Builder::phase_of(const Node& node) const {
  if (node.op == Op::carried || node.op == Op::fresh) return Phase::body;
  if (node.op == Op::last) return Phase::epilogue;
  if (node.op == Op::load || node.op == Op::store) {
    if (program_.region(node.field()).step != Region::Step::none) return Phase::body;
    return node.op == Op::load ? Phase::prologue : Phase::epilogue;
  }
  Phase phase = Phase::prologue;
  for (size_t i = 0; i < node.arity(); ++i) phase = std::max(phase, program_.nodes[node.args[i]].phase);
  return phase;
}

bool Builder::is_splat(Value value, uint64_t word) const {
  const Node& node = program_.nodes[value];
  return node.op == Op::constant &&
         std::ranges::all_of(std::span(node.imm).first(node.type == Type::word ? 1 : packed_words()),
                             [&](uint64_t other) { return other == word; });
}

Value Builder::simplify(Node& node) const {
  const auto is_constant = [&](Value value) { return program_.nodes[value].op == Op::constant; };
  Value same = no_value;
  switch (node.op) {
    case Op::constant:
    case Op::load:
    case Op::store:
    case Op::carried:
    case Op::fresh:
    case Op::last: return no_value;
    case Op::add:
      if (is_constant(node.args[0])) std::swap(node.args[0], node.args[1]);
      [[fallthrough]];
    case Op::sub: same = is_splat(node.args[1], 0) ? node.args[0] : no_value; break;
    case Op::shl:
    case Op::shr: same = node.imm[0] == 0 ? node.args[0] : no_value; break;
    case Op::rotr: {
      const Node& inner = program_.nodes[node.args[0]];
      const bool undoes = inner.op == Op::rotr && inner.imm[0] + node.imm[0] == program_.word_bits;
      same = node.imm[0] == 0 ? node.args[0] : undoes ? inner.args[0] : no_value;
      break;
    }
    case Op::logic: same = simplify_logic(node); break;
    case Op::shuffle: same = simplify_shuffle(node); break;
    default: break;
  }
  if (same == no_value && std::ranges::all_of(node.operands(), is_constant)) {
    Arguments args = {};
    for (size_t i = 0; i < node.arity(); ++i) args[i] = program_.nodes[node.args[i]].imm;
    node = {.op = Op::constant, .type = node.type, .imm = eval(node, args, program_.word_bits)};
  }
  return same;
}

// Keeps only the distinct arguments that matter, so the arity says how many inputs the function has.
Value Builder::simplify_logic(Node& node) const {
  // Most logic is an xor or an and of two different variables, which is as simple as it gets.
  const auto is_variable = [&](size_t i) { return program_.nodes[node.args[i]].op != Op::constant; };
  if ((node.imm[0] == (input_x ^ input_y) || node.imm[0] == (input_x & input_y)) && node.arity() == 2 &&
      node.args[0] != node.args[1] && is_variable(0) && is_variable(1))
    return no_value;

  std::array<uint8_t, 3> inputs = {};
  for (size_t i = 0; i < node.arity(); ++i) {
    inputs[i] = logic_inputs[std::ranges::find(node.args, node.args[i]) - node.args.begin()];
    if (is_splat(node.args[i], 0)) inputs[i] = 0;
    if (is_splat(node.args[i], program_.word_mask())) inputs[i] = 0xFF;
  }
  const uint8_t table = substitute(node.imm[0], inputs);

  const std::array<Value, 3> args = std::exchange(node.args, {no_value, no_value, no_value});
  size_t kept = 0;
  for (size_t i = 0; i < args.size(); ++i) {
    std::array<uint8_t, 3> without = logic_inputs;
    without[i] = 0;
    inputs[i] = 0;
    if (substitute(table, without) == table) continue;
    inputs[i] = logic_inputs[kept];
    node.args[kept++] = args[i];
  }
  node.imm[0] = substitute(table, inputs);
  return node.imm[0] == input_x ? node.args[0] : no_value;
}

Value Builder::simplify_shuffle(Node& node) const {
  ByteSources direct;
  ByteSources composed;
  for (size_t i = 0; i < packed_size; ++i) {
    direct[i] = composed[i] = source_of(node, i);
    if (direct[i].value != no_value && program_.nodes[direct[i].value].op == Op::shuffle) {
      composed[i] = source_of(program_.nodes[direct[i].value], direct[i].index);
    }
  }
  // A shuffle of one register is always one instruction, but one of two registers can be three.
  const std::optional<Node> merged = shuffle_from(composed);
  node = merged && merged->arity() <= 1 ? *merged : shuffle_from(direct).value_or(node);

  for (uint8_t index = 0; const uint8_t from : node.choices()) {
    if (from != index++) return no_value;
  }
  return node.args[0];
}

Program rebuild(const Program& program, const Replace& replace) {
  Builder builder(program.word_bits, program.regions, 2 * program.nodes.size());
  std::vector<Expr> rebuilt;
  rebuilt.reserve(program.nodes.size());
  for (Node node : program.nodes) {
    builder.at(node.time);
    const Expr replacement = replace(builder, static_cast<Value>(rebuilt.size()), rebuilt);
    for (size_t i = 0; i < node.arity(); ++i) node.args[i] = rebuilt[node.args[i]].value;
    rebuilt.push_back(replacement ? replacement : builder.make(node));
  }
  for (const Carry& carry : program.carries) builder.set_next(rebuilt[carry.value], rebuilt[carry.next]);
  return builder.finish();
}

Expr operator+(Expr x, Expr y) { return x.builder->make(Op::add, x.type(), {x, y}); }
Expr operator-(Expr x, Expr y) { return x.builder->make(Op::sub, x.type(), {x, y}); }
Expr operator+(Expr x, uint64_t constant) { return x + x.builder->splat(x.type(), constant); }
Expr operator^(Expr x, Expr y) { return logic(input_x ^ input_y, x, y); }
Expr operator&(Expr x, Expr y) { return logic(input_x & input_y, x, y); }
Expr operator<<(Expr x, size_t amount) { return x.builder->make(Op::shl, x.type(), {x}, {amount}); }
Expr operator>>(Expr x, size_t amount) { return x.builder->make(Op::shr, x.type(), {x}, {amount}); }
Expr rotl(Expr x, size_t amount) { return rotr(x, x.builder->program().word_bits - amount); }

Expr rotr(Expr x, size_t amount) {
  return x.builder->make(Op::rotr, x.type(), {x}, {amount % x.builder->program().word_bits});
}

Expr logic(unsigned table, Expr x, Expr y, Expr z) {
  return x.builder->make(Op::logic, x.type(), {x, y, z}, {table & 0xFF});
}

Expr extract(Expr packed, size_t word) {
  return packed.builder->make(Op::extract, Type::word, {packed}, {word});
}

Expr shuffle_bytes(Expr first, Expr second, const ByteChoices& choices) {
  return first.builder->make(Op::shuffle, Type::packed, {first, second}, to_imm(choices));
}

Expr shuffle_words(Expr first, Expr second, const std::array<int, 4>& words) {
  const size_t word_size = first.builder->word_size();
  ByteChoices choices;
  for (size_t i = 0; i < packed_size; ++i) {
    const int word = words[i / word_size];
    choices[i] = word == zero_word ? zero_byte : word * word_size + i % word_size;
  }
  return shuffle_bytes(first, second, choices);
}

Expr words_from(Expr first, Expr second, int skip) {
  return shuffle_words(first, second, {skip, skip + 1, skip + 2, skip + 3});
}

}  // namespace hashjit::codegen
