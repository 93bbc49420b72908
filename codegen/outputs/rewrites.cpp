// Each rewrite changes nodes in place, points their users elsewhere, and prunes what is left over.
#include "codegen/outputs/common.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace hashjit::codegen {
namespace {

// `simplify` may change a node, and gives the earlier value that stands for it, or no_value.
template <class Simplify>
void redirect_users(Program& program, const Simplify& simplify) {
  std::vector<Value> stand_ins(program.nodes.size());
  std::iota(stand_ins.begin(), stand_ins.end(), 0);
  for (Value value = 0; value < program.nodes.size(); ++value) {
    Node& node = program.nodes[value];
    const Value same = simplify(node, stand_ins);
    if (same != no_value) stand_ins[value] = stand_ins[same];
    for (size_t i = 0; i < node.arity(); ++i) node.args[i] = stand_ins[node.args[i]];
  }
  for (Carry& carry : program.carries) carry.next = stand_ins[carry.next];
}

}  // namespace

Program fold_swaps(Program program) {
  redirect_users(program, [&](Node& node, const std::vector<Value>& stand_ins) {
    if (node.op != Op::bswap && node.op != Op::store) return no_value;
    const Node source = program.nodes[stand_ins[node.args[0]]];
    if (node.op == Op::bswap && source.op == Op::bswap) return source.args[0];
    if (node.op == Op::bswap && source.op == Op::load && source.size() != 1) {
      node.op = Op::load;
      node.args = source.args;
      node.imm = source.imm;
      node.imm[3] ^= 1;
    } else if (node.op == Op::store && source.op == Op::bswap && node.size() != 1) {
      node.args = source.args;
      node.imm[3] = 1;
    }
    return no_value;
  });
  return prune(std::move(program));
}

Program without_loop(Program program) {
  const std::vector<Carry> carries = program.carries;
  redirect_users(program, [&](Node& node, const std::vector<Value>& /*stand_ins*/) {
    node.phase = Phase::body;
    if (node.op == Op::last) return std::ranges::find(carries, node.args[0], &Carry::value)->next;
    return node.op == Op::carried ? node.args[0] : no_value;
  });
  program.carries.clear();
  return prune(std::move(program));
}

}  // namespace hashjit::codegen
