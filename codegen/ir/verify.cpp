// The verifier is one table of rules, each of which judges one node. A rule is applied to the whole program
// before the next one is, so it may rely on all rules above it. A new op needs only its signature in
// program.hpp, and a case in `has_valid_immediates` if it has any. A new promise is one more row.
#include "codegen/ir/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <stdexcept>

namespace hashjit::codegen {
namespace {

// The node that a rule judges, and what surrounds it.
struct Subject {
  const Program& program;
  const PassContext& context;
  bool keeps_too_much;
  Value value;
  const Node& node;

  [[nodiscard]] const Node& arg(size_t index) const { return program.nodes[node.args[index]]; }
  [[nodiscard]] bool touches_memory() const { return node.op == Op::load || node.op == Op::store; }
  [[nodiscard]] bool steps() const { return program.region(node.field()).step != Region::Step::none; }
  [[nodiscard]] Phase latest_argument() const {
    Phase phase = Phase::prologue;
    for (const Value other : node.operands()) phase = std::max(phase, program.nodes[other].phase);
    return phase;
  }
};

// Gives the argument types of the op's signature, and the result's type.
std::pair<std::string_view, char> signature_of(Op op) {
#define HASHJIT_OP(name, signature) std::string_view(signature),
  static constexpr std::array signatures = {HASHJIT_OPS(HASHJIT_OP)};
#undef HASHJIT_OP
  const std::string_view signature = signatures[static_cast<size_t>(op)];
  return {signature.substr(0, signature.find(':')), signature.back()};
}

bool follows_arguments(const Subject& s) {
  return std::ranges::all_of(s.node.operands(), [&](Value arg) { return arg < s.value; });
}

bool has_its_arity(const Subject& s) {
  const std::string_view types = signature_of(s.node.op).first;
  const size_t arity = s.node.arity(), required = std::min(types.find_first_of("WPT"), types.size());
  const size_t absent = std::ranges::count(s.node.args, no_value);
  return required <= arity && arity <= types.size() && arity + absent == s.node.args.size();
}

bool has_its_types(const Subject& s) {
  const auto type_of = [&](char letter) {
    if (letter == 't' || letter == 'T') return s.node.type;
    return letter == 'w' || letter == 'W' ? Type::word : Type::packed;
  };
  const auto [types, result] = signature_of(s.node.op);
  for (size_t i = 0; i < s.node.arity(); ++i) {
    if (s.arg(i).op == Op::store || s.arg(i).type != type_of(types[i])) return false;
  }
  return s.node.type == type_of(result);
}

bool has_valid_immediates(const Subject& s) {
  const Words& imm = s.node.imm;
  const size_t bits = s.program.word_bits, packed_words = packed_size / s.program.word_size();
  switch (s.node.op) {
    case Op::constant: return std::ranges::max(imm) <= s.program.word_mask();
    case Op::load:
    case Op::store:
      if (imm[0] > static_cast<uint64_t>(Field::lane)) return false;
      if (s.node.type == Type::packed) return s.node.size() == packed_size;
      return s.node.size() == 1 || s.node.size() == s.program.word_size();
    case Op::shl:
    case Op::shr:
    case Op::rotr:
    case Op::shr_pairs: return imm[0] > 0 && imm[0] < bits;
    case Op::sigma: return std::max({imm[0], imm[1], imm[2]}) < bits && imm[3] <= 1;
    case Op::logic: return imm[0] <= 0xFF;
    case Op::extract: return imm[0] < packed_words;
    case Op::shuffle:
      return std::ranges::all_of(s.node.choices(), [&](uint8_t from) {
        return from == zero_byte || from < packed_size * s.node.arity();
      });
    case Op::x86_sha1_rounds:
    case Op::arm_sha1_rounds: return imm[0] < 4;
    default: return true;
  }
}

bool stays_in_region(const Subject& s) {
  if (!s.touches_memory()) return true;
  const size_t size = s.program.region(s.node.field()).size;
  return (s.node.op == Op::load || s.node.field() == Field::output) && s.node.offset() <= size &&
         s.node.size() <= size - s.node.offset();
}

bool has_valid_phase(const Subject& s) {
  const Phase phase = s.node.phase;
  if (phase < s.latest_argument()) return false;
  if (s.node.op == Op::last) return phase == Phase::epilogue && s.arg(0).op == Op::carried;
  if (s.node.op == Op::carried) return phase == Phase::body && s.arg(0).phase == Phase::prologue;
  if (s.node.op == Op::fresh || (s.touches_memory() && s.steps())) return phase == Phase::body;
  if (s.node.op == Op::load) return phase != Phase::epilogue;
  if (phase != Phase::epilogue) return s.node.op != Op::store;
  return std::ranges::none_of(s.node.operands(),
                              [&](Value arg) { return s.program.nodes[arg].phase == Phase::body; });
}

bool has_its_carry(const Subject& s) {
  const std::vector<Carry>& carries = s.program.carries;
  if (s.node.op != Op::carried) return std::ranges::count(carries, s.value, &Carry::value) == 0;
  if (std::ranges::count(carries, s.value, &Carry::value) != 1) return false;
  const Node& next = s.program.nodes[std::ranges::find(carries, s.value, &Carry::value)->next];
  return next.type == s.node.type && next.op != Op::store && next.phase != Phase::epilogue;
}

bool has_a_time(const Subject& s) { return std::isfinite(s.node.time); }

bool is_hoisted(const Subject& s) {
  const Op op = s.node.op;
  // `has_valid_phase` leaves these no choice.
  if (op == Op::carried || op == Op::last || op == Op::fresh || op == Op::store) return true;
  return (op == Op::load && s.steps()) || s.node.phase == s.latest_argument();
}

bool is_target_op(const Subject& s) {
  if (s.node.op != Op::logic) return s.node.op != Op::sigma;
  const Abilities& can = s.context.abilities(s.node.type);
  constexpr uint8_t x = input_x, y = input_y, z = input_z, not_x = x ^ 0xFF;
  const uint64_t table = s.node.imm[0];
  return can.any_logic || table == (x & y) || table == (x | y) || table == (x ^ y) || table == not_x ||
         (can.and_not && table == (not_x & y)) || (can.or_not && table == (not_x | y)) ||
         (can.choose && table == ((x & y) | (not_x & z)));
}

bool spares_the_stack(const Subject& s) {
  return !s.keeps_too_much || s.node.op != Op::load || s.node.field() != Field::input ||
         s.node.phase != Phase::prologue;
}

struct NodeRule {
  bool (*holds)(const Subject&);
  std::string_view fault;
  Promises promise = 0;  // A rule that belongs to no promise holds for every program.
};

constexpr auto node_rules = std::to_array<NodeRule>({
    {follows_arguments, "comes before one of its arguments"},
    {has_its_arity, "has the wrong number of arguments"},
    {has_its_types, "has the wrong types"},
    {has_valid_immediates, "has an amount out of range"},
    {stays_in_region, "reaches outside its region"},
    {has_valid_phase, "is in a phase where it can't run"},
    {has_its_carry, "doesn't match the program's carries"},
    {has_a_time, "has no time"},
    {is_hoisted, "could run in an earlier phase", promise::hoisted},
    {is_target_op, "is not an op that the target has", promise::target_ops},
    {spares_the_stack, "feeds a prologue that keeps too much", promise::small_prologue},
});

}  // namespace

void verify(const Program& program, std::string_view pass, Promises promises, const PassContext& context) {
  for (const Carry& carry : program.carries) {
    if (std::max(carry.value, carry.next) >= program.nodes.size())
      throw std::logic_error(fmt::format("after {}, a carry names a value that doesn't exist", pass));
  }
  for (const NodeRule& rule : node_rules) {
    if ((rule.promise & ~promises) != 0) continue;
    const bool keeps_too_much = rule.promise == promise::small_prologue &&
                                bytes_kept_for_loop(program, context.plan) > max_kept_bytes;
    for (Value value = 0; value < program.nodes.size(); ++value) {
      const Node& node = program.nodes[value];
      if (!rule.holds({program, context, keeps_too_much, value, node}))
        throw std::logic_error(
            fmt::format("after {}, v{} ({}) {}", pass, value, to_string(node.op), rule.fault));
    }
  }
}

bool verifies_passes() {
#ifdef HASHJIT_VERIFY_PASSES
  static const bool strict = [] {
    const char* setting = std::getenv("HASHJIT_STRICT");
    return setting != nullptr && std::string_view(setting) == "1";
  }();
  return strict;
#else
  return false;
#endif
}

}  // namespace hashjit::codegen
