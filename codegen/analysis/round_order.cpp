// A program lists a round's independent chains one after another, as BLAKE does its four columns. That needs
// the fewest registers, but a core can't look far enough ahead to overlap them. Taking the nodes level by
// level puts the chains side by side. That order is used where it keeps hardly more values alive.
#include "codegen/analysis/steps.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace hashjit::codegen {
namespace {

// A core overlaps a round of fewer operations than this by itself.
constexpr size_t large_round = 48;
constexpr int spare_values = 1;

// The most values that are alive at once when the nodes run in the order of these times. The old state
// isn't among them, since it can wait on the stack for the feed-forward.
int most_alive(const Graph& graph, const std::vector<bool>& on_state, const std::vector<float>& times) {
  std::vector<Value> order(graph.nodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Value value) { return times[value]; });
  std::vector<unsigned> uses(graph.nodes.size());
  for (const Node& node : graph.nodes) {
    for (const Value arg : node.operands()) ++uses[arg];
  }
  const auto counts = [&](Value value) { return on_state[value] && graph.nodes[value].arity() != 0; };
  int alive = 0, most = 0;
  for (const Value value : order) {
    if (!counts(value)) continue;
    for (const Value arg : graph.nodes[value].operands()) alive -= --uses[arg] == 0 && counts(arg) ? 1 : 0;
    most = std::max(most, ++alive);
  }
  return most;
}

}  // namespace

OrderByDepth order_by_depth(const Graph& graph, const std::vector<bool>& on_state) {
  const std::vector<Node>& nodes = graph.nodes;
  const float rounds = std::ranges::max(nodes, {}, &Node::time).time + 1;
  if (static_cast<float>(std::ranges::count(on_state, true)) < large_round * rounds) return {};

  std::vector<float> depths(nodes.size()), own_times, times;
  for (Value value = 0; value < nodes.size(); ++value) {
    for (const Value arg : nodes[value].operands()) {
      if (on_state[arg] && nodes[arg].time == nodes[value].time)
        depths[value] = std::max(depths[value], depths[arg] + 1);
    }
  }
  const float levels = std::ranges::max(depths) + 1;
  for (Value value = 0; value < nodes.size(); ++value) {
    own_times.push_back(nodes[value].time);
    times.push_back(nodes[value].time + (depths[value] /= levels));
  }
  const int alive = most_alive(graph, on_state, times);
  if (alive > most_alive(graph, on_state, own_times) + spare_values) return {};
  return {std::move(depths), alive};
}

}  // namespace hashjit::codegen
