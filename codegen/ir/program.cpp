#include "codegen/ir/program.hpp"

#include <cstring>
#include <utility>

namespace hashjit::codegen {

std::string_view to_string(Op op) {
#define HASHJIT_OP(name, signature) #name,
  static constexpr std::array names = {HASHJIT_OPS(HASHJIT_OP)};
#undef HASHJIT_OP
  return names[static_cast<size_t>(op)];
}

std::string_view to_string(Field field) {
  constexpr std::array names = {"state", "input", "counter", "output", "lane"};
  return names[static_cast<size_t>(field)];
}

ByteChoices Node::choices() const {
  ByteChoices choices;
  std::memcpy(choices.data(), imm.data(), choices.size());
  return choices;
}

namespace {

std::vector<uint8_t> find_live(const Program& program) {
  std::vector<Value> next(program.nodes.size(), no_value);
  for (const Carry& carry : program.carries) next[carry.value] = carry.next;

  std::vector<uint8_t> live(program.nodes.size());
  std::vector<Value> pending;
  for (Value value = 0; value < program.nodes.size(); ++value) {
    if (program.nodes[value].op == Op::store) pending.push_back(value);
  }
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    live[value] = 1;
    const std::array<Value, 3>& args = program.nodes[value].args;
    for (const Value needed : {args[0], args[1], args[2], next[value]}) {
      if (needed != no_value && std::exchange(live[needed], 1) == 0) pending.push_back(needed);
    }
  }
  return live;
}

}  // namespace

Program prune(Program program) {
  const std::vector<uint8_t> live = find_live(program);
  std::vector<Value> renamed(program.nodes.size(), no_value);
  Value kept = 0;
  for (Value value = 0; value < program.nodes.size(); ++value) {
    if (live[value] == 0) continue;
    Node& node = program.nodes[kept] = program.nodes[value];
    for (Value& arg : node.args) arg = arg != no_value ? renamed[arg] : arg;
    renamed[value] = kept++;
  }
  program.nodes.resize(kept);
  std::erase_if(program.carries, [&](const Carry& carry) { return live[carry.value] == 0; });
  for (Carry& carry : program.carries) carry = {renamed[carry.value], renamed[carry.next]};
  return program;
}

std::vector<unsigned> count_uses(const Program& program) {
  std::vector<unsigned> uses(program.nodes.size());
  for (const Node& node : program.nodes) {
    for (size_t i = 0; i < node.arity(); ++i) ++uses[node.args[i]];
  }
  for (const Carry& carry : program.carries) ++uses[carry.next];
  return uses;
}

size_t bytes_kept_for_loop(const Program& program, const Plan& plan) {
  std::vector<bool> counted(program.nodes.size());
  size_t bytes = 0;
  for (const Node& user : program.nodes) {
    if (user.phase != Phase::body) continue;
    for (const Value arg : user.operands()) {
      const Node& node = program.nodes[arg];
      if (node.phase != Phase::prologue || node.op == Op::constant || counted[arg]) continue;
      counted[arg] = true;
      bytes +=
          node.type == Type::word && plan.rounds_unit() != Unit::vector ? program.word_size() : packed_size;
    }
  }
  return bytes * plan.lanes();
}

}  // namespace hashjit::codegen
