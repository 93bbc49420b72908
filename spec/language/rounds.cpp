// A pass is a round if it made a word that depends on the state, and held no round of an inner loop.
//
// A program doesn't say what its traces show, so that is inferred. Each variable that exists before a loop,
// and that the loop doesn't assign before reading, is recorded after each round. A trace shows it if the loop
// changed it, and if it held a word of the state that a later round or the result needs. That leaves out
// temporaries, scratch lists, tables and the saved input. Variables come in the order of their first
// assignment, and a list that grows shows its newest words.
#include "spec/language/rounds.hpp"

#include <algorithm>

#include "spec/spec.hpp"

namespace hashjit::spec::language {
namespace {

// A trace has room for twice the largest state, as BLAKE2 needs, in rows or even in planes.
constexpr size_t most_traced_words = 128, most_traced_depth = 3;
constexpr size_t most_watched_variables = 256;

}  // namespace

Rounds::Pass Rounds::new_pass() const { return {graph_.round, static_cast<WordId>(graph_.nodes.size()), 0}; }

// Adds the last `room` numbers in `value`, from the end.
void Rounds::add_numbers(Value value, size_t depth, size_t& room, std::vector<Value>& numbers) {
  heap_.spend(1);
  if (value.is_number()) {
    numbers.push_back(value);
    --room;
  } else if (value.is_sequence() && depth < most_traced_depth) {
    const std::span<Value> items = heap_.items(value);
    for (size_t i = items.size(); i-- > 0 && room > 0;) add_numbers(items[i], depth + 1, room, numbers);
  }
}

void Rounds::add_row(Watched& variable) {
  if (const Value value = slots_[variable.slot]; variable.width == 1 && value.is_number()) {
    return variable.rows.push_back(value);
  }
  const auto start = static_cast<ptrdiff_t>(variable.rows.size());
  size_t room = variable.width;
  add_numbers(slots_[variable.slot], 0, room, variable.rows);
  std::reverse(variable.rows.begin() + start, variable.rows.end());
  heap_.spend(room);
  variable.rows.resize(variable.rows.size() + room);
}

void Rounds::begin_loop(std::span<const Slot> candidates) {
  Loop loop = {.watched = {}, .counted = {}, .current = new_pass()};
  for (const Slot slot : candidates) {
    if (loop.watched.size() == most_watched_variables) break;
    if (!slots_[slot].is_number() && !slots_[slot].is_sequence()) continue;
    Watched variable = {slot, 0, {}};
    size_t room = most_traced_words;
    add_numbers(slots_[slot], 0, room, variable.rows);
    std::ranges::reverse(variable.rows);
    variable.width = std::max<size_t>(variable.rows.size(), 1);
    variable.rows.resize(variable.width);
    loop.watched.push_back(std::move(variable));
  }
  open_.push_back(std::move(loop));
}

void Rounds::end_pass() {
  Loop& loop = open_.back();
  Pass pass = loop.current;
  pass.end_node = static_cast<WordId>(graph_.nodes.size());
  const auto made = std::span(graph_.sources).subspan(pass.first_node);
  const auto is_of_state = [](uint8_t source) { return (source & from_state) != 0; };
  if (pass.round == graph_.round && std::ranges::any_of(made, is_of_state)) {
    if (graph_.round == max_rounds) refuse("a hash has at most {} rounds", max_rounds);
    ++graph_.round;
    loop.counted.push_back(pass);
    for (Watched& variable : loop.watched) add_row(variable);
    // A list that the state hasn't reached by now is a table or the message, and is too long to keep copying.
    if (loop.counted.size() == 1) {
      std::erase_if(loop.watched, [&](const Watched& variable) {
        return variable.width > 1 &&
               std::ranges::none_of(variable.rows, [&](Value x) { return graph_.depends_on_state(x); });
      });
    }
  }
  loop.current = new_pass();
}

void Rounds::end_loop() {
  if (!open_.back().counted.empty()) ended_.push_back(std::move(open_.back()));
  open_.pop_back();
}

bool Rounds::is_carried(const Watched& variable, const Loop& loop,
                        const std::vector<uint32_t>& last_use) const {
  bool changed = false, needed = false;
  for (size_t i = 0; i < loop.counted.size() && !(changed && needed); ++i) {
    changed = changed || !std::ranges::equal(variable.row(i), variable.row(i + 1));
    needed = needed || std::ranges::any_of(variable.row(i + 1), [&](Value x) {
               return graph_.depends_on_state(x) && last_use[x.index()] > loop.counted[i].round + 1;
             });
  }
  return changed && needed;
}

void Rounds::trace_loop(Loop& loop, Primitive& primitive, std::vector<uint32_t>& last_use) {
  std::vector<const Watched*> shown;
  size_t width = 0;
  for (const Watched& variable : loop.watched) {
    if (width + variable.width > most_traced_words || !is_carried(variable, loop, last_use)) continue;
    // Two names for one list are one variable.
    if (std::ranges::any_of(shown, [&](const Watched* other) { return other->rows == variable.rows; }))
      continue;
    shown.push_back(&variable);
    width += variable.width;
  }
  for (size_t i = 0; i < loop.counted.size(); ++i) {
    TracedRound& traced = primitive.traced[loop.counted[i].round];
    traced.schedule = message_words(loop.counted[i], primitive, last_use);
    traced.variables.reserve(width);
    for (const Watched* variable : shown) {
      for (const Value x : variable->row(i + 1)) {
        if (x.is(Value::Kind::data_word)) {
          const auto id = static_cast<WordId>(x.index());
          if (last_use[id] != 0 || primitive.nodes[id].op == WordOp::input) traced.variables.push_back(id);
        } else if (x.is_number() && primitive.nodes.size() < max_primitive_nodes) {
          traced.variables.push_back(static_cast<WordId>(primitive.nodes.size()));
          primitive.nodes.push_back({WordOp::constant, graph_.round, 0, 0, graph_.constant_of(x)});
          last_use.push_back(1);
        }
      }
    }
  }
}

// The words made from the block alone that the pass mixes with the state, without any constant added to them.
std::vector<WordId> Rounds::message_words(const Pass& pass, const Primitive& primitive,
                                          const std::vector<uint32_t>& last_use) const {
  const std::vector<WordNode>& nodes = primitive.nodes;
  std::vector<WordId> words;
  for (WordId id = pass.first_node; id < pass.end_node && words.size() < most_traced_words; ++id) {
    const WordNode& node = nodes[id];
    if (graph_.sources[id] != (from_state | from_block) || operand_count(node.op) != 2 || last_use[id] == 0)
      continue;
    WordId word = graph_.sources[node.x] == from_block ? node.x : node.y;
    if (graph_.sources[word] != from_block) continue;
    if (const WordNode& sum = nodes[word]; sum.op == WordOp::add) {
      if (nodes[sum.x].op == WordOp::constant) word = sum.y;
      if (nodes[sum.y].op == WordOp::constant) word = sum.x;
    }
    if (std::ranges::find(words, word) == words.end()) words.push_back(word);
  }
  return words;
}

void Rounds::finish(Primitive& primitive) {
  const Pass whole = {0, 0, static_cast<WordId>(graph_.nodes.size())};
  primitive.nodes = std::move(graph_.nodes);
  primitive.rounds = std::max(graph_.round, 1U);
  primitive.traced.resize(primitive.rounds);
  std::vector<uint32_t> last_use = last_uses(primitive);
  if (ended_.empty()) primitive.traced[0] = {message_words(whole, primitive, last_use), primitive.outputs};
  for (Loop& loop : ended_) trace_loop(loop, primitive, last_use);
  drop_dead_nodes(primitive, last_use);
  ended_.clear();
  graph_.clear();
}

}  // namespace hashjit::spec::language
