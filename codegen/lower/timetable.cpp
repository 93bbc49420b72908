// Nodes normally run round by round, with the work on the message a few rounds ahead. Where a round has
// thousands of message words, or one is needed long after it was made, they would all wait on the stack. Such
// a function runs in the order of its program instead, cut into even steps that stand in for rounds.
#include "codegen/lower/timetable.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "codegen/abilities.hpp"

namespace hashjit::codegen {
namespace {

// An order may hold so many more words than the program's own. The catalogue's longest leads need fewer.
constexpr int spare_words = 96;

// The largest program then has as many steps as it may have rounds.
constexpr Value nodes_in_a_step = 64;

float step_of(Value value) {
  const Value step = value / nodes_in_a_step;
  return static_cast<float>(step);
}

// The most words that pass from one moment to a later one, where each node runs at its `moments` entry.
int most_held(const Graph& graph, const std::vector<int>& moments) {
  std::vector<int> last_use = moments;
  for (Value value = 0; value < moments.size(); ++value) {
    for (const Value arg : graph.nodes[value].operands())
      last_use[arg] = std::max(last_use[arg], moments[value]);
  }
  const auto [first, last] = std::ranges::minmax(moments);
  std::vector<int> held(last - first + 1);
  for (Value value = 0; value < moments.size(); ++value) {
    if (graph.nodes[value].arity() == 0) continue;
    ++held[moments[value] - first];
    --held[last_use[value] - first];
  }
  std::partial_sum(held.begin(), held.end(), held.begin());
  return std::ranges::max(held);
}

}  // namespace

Timetable::Timetable(const Compression& compression, unsigned rounds, const Plan& plan, const Target& target)
    : compression_(compression),
      rounds_(static_cast<float>(rounds)),
      lead_(static_cast<float>(plan.lead)),
      // General registers are too few for chains side by side.
      by_depth_(plan.width > 1 && compression.by_depth.suits(vector_registers(target))) {
  keeps_program_order_ = plan.rounds_unit() != Unit::hardware && holds_too_many_words();
}

float Timetable::time_of(Value value) const {
  if (keeps_program_order_) return step_of(value);
  return compression_.graph.nodes[value].time + (by_depth_ ? compression_.by_depth.places[value] : 0) -
         (compression_.runs_ahead[value] ? lead_ : 0);
}

float Timetable::length() const {
  return keeps_program_order_ ? step_of(compression_.graph.nodes.size()) + 1 : rounds_;
}

bool Timetable::holds_too_many_words() const {
  const Graph& graph = compression_.graph;
  std::vector<int> moments(graph.nodes.size());
  // In the order by depth, work on the message starts its round, and rounding up sets it apart from the rest.
  for (Value value = 0; value < moments.size(); ++value)
    moments[value] = static_cast<int>(std::ceil(time_of(value)));
  const int added = most_held(graph, moments) - spare_words;
  if (added <= 0) return false;
  std::iota(moments.begin(), moments.end(), 0);
  return added > most_held(graph, moments);
}

}  // namespace hashjit::codegen
