// Each value arrives as late as its users allow. The longest path has no slack, so its depth is shared out
// evenly; a message word is made just before its round, so registers hold only a few words of the schedule.
#include "codegen/outputs/pipeline.hpp"

#include <algorithm>

#include "codegen/outputs/common.hpp"

namespace hashjit::codegen {
namespace {

unsigned levels_of(const Node& node, const Pipeline& pipeline) {
  return (pipeline.counts_adders ? node.is_sum() : node.op == Op::logic || node.op == Op::sigma) ? 1 : 0;
}

// The most levels from each value's operands to an output.
std::vector<unsigned> find_heights(const Pipeline& pipeline) {
  const std::vector<Node>& nodes = pipeline.program.nodes;
  std::vector<unsigned> heights(nodes.size());
  for (size_t value = nodes.size(); value-- > 0;) {
    const Node& node = nodes[value];
    heights[value] += levels_of(node, pipeline);
    for (size_t i = 0; i < node.arity(); ++i)
      heights[node.args[i]] = std::max(heights[node.args[i]], heights[value]);
  }
  return heights;
}

}  // namespace

Pipeline cut_into_stages(const Program& program, unsigned stages) {
  Pipeline pipeline{fold_swaps(without_loop(program))};
  pipeline.counts_adders = std::ranges::any_of(pipeline.program.nodes, &Node::is_sum);
  const std::vector<unsigned> heights = find_heights(pipeline);
  pipeline.depth = std::max(1U, std::ranges::max(heights));

  std::vector<unsigned> arrivals;  // in levels, from the start of the value's stage
  for (const Node& node : pipeline.program.nodes) {
    const unsigned level = pipeline.depth - heights[arrivals.size()];
    const unsigned stage = node.op == Op::load ? 0 : std::min(level * stages / pipeline.depth, stages - 1);
    unsigned latest = 0;
    for (size_t i = 0; i < node.arity(); ++i) {
      const Value arg = node.args[i];
      pipeline.last_read[arg] = std::max(pipeline.last_read[arg], stage);
      if (pipeline.stage[arg] == stage) latest = std::max(latest, arrivals[arg]);
    }
    arrivals.push_back(latest + levels_of(node, pipeline));
    pipeline.stage.push_back(stage);
    pipeline.last_read.push_back(stage);
  }
  pipeline.stage_depth = std::ranges::max(arrivals);
  return pipeline;
}

}  // namespace hashjit::codegen
