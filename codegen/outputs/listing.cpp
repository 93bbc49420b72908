#include "codegen/outputs/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "codegen/outputs/common.hpp"

namespace hashjit::codegen {
namespace {

// A word is numbered within its field. A byte, or a word that straddles two, is named by its offset.
std::string name_of_load(const Program& program, const Node& load) {
  constexpr std::array stems = {"h", "m", "counter", "d"};
  const char* const stem = stems[static_cast<size_t>(load.field())];
  if (load.size() == program.word_size() && load.offset() % load.size() == 0)
    return fmt::format("{}{}", stem, load.offset() / load.size());
  return fmt::format("{}_at{}", stem, load.offset());
}

std::string enclosed(const Phrase& phrase, bool is_needed) {
  return is_needed ? "(" + phrase.text + ")" : phrase.text;
}

}  // namespace

Listing::Listing(const spec::Spec& spec, const Shape& shape, const Program& program,
                 std::span<const unsigned> stages)
    : rounds_(spec.rounds), blocks_(block_count(spec, shape)), names_(program.nodes.size()) {
  const std::vector<Node>& nodes = program.nodes;
  const size_t end = rounds_ * blocks_;
  for (const float time : due_times(program)) {
    const bool follows_loop = nodes[steps_.size()].phase == Phase::epilogue;
    steps_.push_back(follows_loop ? end : std::min(static_cast<size_t>(std::max(time, 0.0F)), end));
  }
  for (size_t i = 0; i < program.carries.size(); ++i) {
    const Value carried = program.carries[i].value;
    const Node& first = nodes[nodes[carried].args[0]];
    give_name(carried, first.op == Op::load ? name_of_load(program, first) : fmt::format("carry{}", i));
  }

  const std::vector<bool> nested = find_nested(program, stages);
  const std::vector<std::string> traced =
      shape == Shape::blocks() ? trace_names(spec, program) : std::vector<std::string>(nodes.size());
  for (const Phase phase : {Phase::prologue, Phase::body, Phase::epilogue}) {
    for (const Value value : in_time_order(program, phase)) {
      const Node& node = nodes[value];
      if (node.op == Op::constant || node.op == Op::store || node.op == Op::carried) continue;
      if (node.op == Op::last) {
        names_[value] = names_[node.args[0]];
      } else if (node.op == Op::load) {
        if (!nested[value]) give_name(value, name_of_load(program, node));
      } else if (!traced[value].empty()) {
        give_name(value, traced[value]);
      } else if (!nested[value]) {
        give_name(value, temporary(value));
      }
    }
  }
}

std::string Listing::heading(Value value) const {
  const size_t block = steps_[value] / rounds_, round = steps_[value] % rounds_;
  if (block == blocks_) return "After the rounds";
  return blocks_ == 1 ? fmt::format("Round {}", round) : fmt::format("Block {}, round {}", block, round);
}

// A value joins its only user's formula if both are in the same round, and the formula stays short.
std::vector<bool> Listing::find_nested(const Program& program, std::span<const unsigned> stages) const {
  constexpr unsigned most_nested_ops = 12;
  const std::vector<Node>& nodes = program.nodes;
  const std::vector<unsigned> uses = count_uses(program);
  std::vector<bool> nested(nodes.size());
  std::vector<unsigned> ops(nodes.size(), 1);
  for (Value user = 0; user < nodes.size(); ++user) {
    for (const Value arg : nodes[user].operands()) {
      if (uses[arg] != 1 || nodes[arg].op == Op::constant) continue;
      const bool is_near = nodes[arg].phase == nodes[user].phase && steps_[arg] == steps_[user] &&
                           (stages.empty() || stages[arg] == stages[user]);
      nested[arg] =
          nodes[arg].op == Op::load ? nodes[user].op == Op::carried : is_near && ops[arg] <= most_nested_ops;
      if (nested[arg]) ops[user] += ops[arg];
    }
  }
  for (const Carry& carry : program.carries) {
    const Node& next = nodes[carry.next];
    if (uses[carry.next] == 1 && next.op != Op::load && next.phase == Phase::body)
      nested[carry.next] = steps_[carry.next] == rounds_ * blocks_;
  }
  return nested;
}

std::string Listing::temporary(Value value) {
  const size_t block = steps_[value] / rounds_, round = steps_[value] % rounds_;
  const unsigned number = temporaries_[steps_[value]]++;
  if (block == blocks_) return fmt::format("result{}", number);
  return fmt::format("{}r{}_t{}", blocks_ == 1 ? "" : fmt::format("b{}_", block), round, number);
}

void Listing::give_name(Value value, const std::string& wanted) {
  const unsigned claims = ++claims_[wanted];
  names_[value] = claims == 1 ? wanted : fmt::format("{}_{}", wanted, claims);
}

Phrase infix(const Phrase& left, std::string_view symbol, const Phrase& right) {
  const auto is_binary = [](const Phrase& side) { return !side.outermost.empty() && side.outermost != "~"; };
  const std::string_view family = symbol == "-" ? "+" : symbol;
  return {fmt::format("{} {} {}", enclosed(left, is_binary(left) && left.outermost != family), symbol,
                      enclosed(right, is_binary(right))),
          family};
}

Phrase complement(const Phrase& operand) {
  return {"~" + enclosed(operand, !operand.outermost.empty()), "~"};
}

}  // namespace hashjit::codegen
