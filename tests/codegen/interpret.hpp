// Runs a program with no machine code.
#pragma once

#include <array>
#include <vector>

#include "codegen/ir/eval.hpp"

namespace hashjit::codegen {

// Does what the program's kernel does for one lane, where that kernel has `lanes` of them.
inline void interpret(const Program& program, const Lane& lane, uint64_t count, size_t lanes = 1) {
  const std::array<const uint8_t*, 4> starts = {lane.state, lane.input,
                                                reinterpret_cast<const uint8_t*>(lane.counter), lane.output};
  std::vector<Words> values(program.nodes.size());

  const auto run = [&](Phase phase, uint64_t iteration) {
    for (Value value = 0; value < program.nodes.size(); ++value) {
      const Node& node = program.nodes[value];
      if (node.phase != phase) continue;
      Arguments args = {};
      for (size_t i = 0; i < node.arity(); ++i) args[i] = values[node.args[i]];

      if (node.op == Op::load || node.op == Op::store) {
        const size_t at = node.offset() + iteration * program.region(node.field()).stride(lanes);
        values[value] = {};
        for (size_t i = 0; i < node.size(); ++i) {
          if (node.op == Op::store) {
            lane.output[at + i] = byte_of(args[0], i, program.word_size());
          } else {
            add_byte(values[value], i, program.word_size(),
                     starts[static_cast<size_t>(node.field())][at + i]);
          }
        }
      } else if (node.op == Op::last || (node.op == Op::carried && iteration == 0)) {
        values[value] = args[0];
      } else if (node.op != Op::carried) {
        values[value] = eval(node, args, program.word_bits);
      }
    }
  };

  run(Phase::prologue, 0);
  std::vector<Words> next(program.carries.size());
  for (uint64_t iteration = 0; iteration < count; ++iteration) {
    run(Phase::body, iteration);
    for (size_t i = 0; i < next.size(); ++i) next[i] = values[program.carries[i].next];
    for (size_t i = 0; i < next.size(); ++i) values[program.carries[i].value] = next[i];
  }
  run(Phase::epilogue, 0);
}

}  // namespace hashjit::codegen
