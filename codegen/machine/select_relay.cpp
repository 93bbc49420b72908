// Selection for a relay, where words lie side by side in vectors and each lane has packed values of its own.
// Values pass between the two forms through the stack, since loads and stores leave the vector pipes free.
#include <stdexcept>

#include "codegen/machine/select.hpp"

namespace hashjit::codegen {

// Zipping two vectors of words puts each lane's two words next to each other.
void InstructionSelector::select_pair(Value value) {
  const Node& node = program_.nodes[value];
  const Form form = form_of(Type::word);
  const Reg addends = constant(form, Words{node.imm[0], node.imm[1], node.imm[0], node.imm[1]});
  for (const bool high : {false, true}) {
    const Reg pairs = zip(selected_[node.args[0]], selected_[node.args[1]], word_size(), high);
    parts_[value].push_back(compute({.op = Op::add}, form, {pairs, addends, no_reg}));
  }
}

// The registers hold only some lanes' variables at once, so the lanes run in turns, one after the other.
void InstructionSelector::select_for_each_lane(Value value, float turn_length) {
  const Node& node = program_.nodes[value];
  const Form form = form_of(Type::packed);
  for (unsigned lane = 0; lane < plan_.width; ++lane) {
    const unsigned turn = lane / plan_.lanes_in_a_turn();
    time_ = node.time + static_cast<float>(turn) * turn_length;
    Args args = {no_reg, no_reg, no_reg};
    for (size_t i = 0; i < node.arity() && node.op != Op::carried; ++i) args[i] = of_lane(node.args[i], lane);
    Reg& result = parts_[value].emplace_back(args[0]);
    switch (node.op) {
      case Op::load: result = load(form, pointer(node.field(), lane), node.offset(), node.size()); break;
      case Op::store: store(args[0], pointer(node.field(), lane), node.offset(), node.size()); break;
      case Op::carried: result = kernel_.add_value(form); break;
      case Op::last: break;
      default: result = compute(node, form, args);
    }
  }
}

Reg InstructionSelector::of_lane(Value packed, unsigned lane) {
  const Node& node = program_.nodes[packed];
  if (node.op == Op::constant) return selected_[packed];
  if (node.type != Type::packed) throw std::logic_error("a relay packs words only in pairs");
  if (node.op != Op::pair) return parts_.at(packed)[lane];
  // A zip works within each 16 bytes, which hold four lanes: two in the low zip and two in the high one.
  const size_t pair_size = 2 * word_size();
  return load_from(form_of(Type::packed), parts_.at(packed)[lane / 2 % 2],
                   lane / 4 * packed_size + lane % 2 * pair_size, pair_size);
}

Reg InstructionSelector::extract_lanes(const Node& node) {
  std::vector<Reg>& columns = columns_[{node.args[0], phase_}];
  if (columns.empty()) {
    columns = transpose_lanes([&](Form form, unsigned lane) {
      return load_from(form, of_lane(node.args[0], lane), 0, packed_size);
    });
  }
  return columns[node.imm[0]];
}

}  // namespace hashjit::codegen
