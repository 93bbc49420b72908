// Reads a primitive in three steps. The recurrence is found first, while every step of it still looks the
// same. Then plain formulas are fused into the IR's larger ops. Last, the result is compared with SHA's
// rounds.
#include <algorithm>
#include <utility>

#include "codegen/analysis/steps.hpp"
#include "runtime/lasting.hpp"
#include "runtime/recent_list.hpp"

namespace hashjit::codegen {
namespace {

std::vector<Value> find_addends(const Graph& graph, const std::vector<bool>& on_state,
                                const std::vector<Value>& words) {
  std::vector<Value> addend_of(graph.nodes.size(), no_value);
  for (Value user = 0; user < graph.nodes.size(); ++user) {
    if (!on_state[user]) continue;
    for (const Value arg : graph.nodes[user].operands()) {
      const Node& node = graph.nodes[arg];
      if (node.op == Op::add && graph.nodes[node.args[1]].op == Op::constant) addend_of[node.args[0]] = arg;
    }
  }
  std::vector<Value> addends;
  for (const Value word : words) addends.push_back(addend_of[word]);
  return addends;
}

// Work on the message alone belongs to the round that first needs it, wherever the program wrote it.
void time_message_work(Compression& found, const std::vector<bool>& on_state, float end) {
  std::vector<Node>& nodes = found.graph.nodes;
  found.runs_ahead.resize(nodes.size());
  for (const Value word : found.schedule.words) found.runs_ahead[word] = true;
  for (Value value = 0; value < nodes.size(); ++value) {
    if (!on_state[value]) nodes[value].time = end;
  }
  for (size_t value = nodes.size(); value-- > 0;) {
    for (const Value arg : nodes[value].operands()) {
      if (!on_state[arg]) nodes[arg].time = std::min(nodes[arg].time, nodes[value].time);
      if (found.runs_ahead[value]) found.runs_ahead[arg] = true;
    }
  }
}

Compression analyse(const spec::Primitive& primitive, bool big_endian) {
  Recurrence recurrence = find_recurrence(primitive);
  Fused fused = fuse(primitive, recurrence.words);
  Compression found = {.graph = std::move(fused.graph)};
  const std::vector<bool> on_state = depends_on_state(found.graph, primitive);

  Schedule& schedule = found.schedule;
  schedule.words = std::move(fused.words);
  schedule.addends = find_addends(found.graph, on_state, schedule.words);
  if (!recurrence.constants.empty()) schedule.rule = fuse(recurrence.rule, {}).graph;
  schedule.constants = std::move(recurrence.constants);
  // With too few rounds for a rule, vectors can still swap the bytes and add the constants.
  found.has_schedule =
      !schedule.rule.nodes.empty() ||
      (big_endian && primitive.rounds <= primitive.block_words &&
       std::ranges::any_of(schedule.addends, [](Value addend) { return addend != no_value; }));

  match_sha_rounds(found, primitive);
  if (!found.sha) found.by_depth = order_by_depth(found.graph, on_state);
  time_message_work(found, depends_on_state(found.graph, primitive), static_cast<float>(primitive.rounds));
  return found;
}

struct Analysed {
  spec::Spec spec;
  Compression compression;
};

constinit runtime::Lasting<runtime::RecentList<Analysed, 8>> analyses;

}  // namespace

std::shared_ptr<const Compression> compression_of(const spec::Spec& spec) {
  const std::shared_ptr<const Analysed> found = analyses.value.find_or_make(
      [&](const Analysed& entry) { return spec::same_primitive(entry.spec, spec); },
      [&] {
        return std::make_shared<const Analysed>(
            Analysed{spec, analyse(*spec::primitive_of(spec), spec.big_endian())});
      });
  return {found, &found->compression};
}

}  // namespace hashjit::codegen
