// Merges the plan's copies of the program into one loop, so that a core has independent work at hand.
//
// Each copy is selected apart, for lanes of its own. Its instructions keep the time of the node that they
// came from, shifted by the plan's lag, and the merge is a stable sort by that time. A staggered copy is
// first rotated by half an iteration, so that its first half runs beside the other copies' second.
#include "codegen/machine/steps.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <set>

namespace hashjit::codegen {
namespace {

void append(Instructions& to, const Instructions& more) { to.insert(to.end(), more.begin(), more.end()); }

// Marks the values that lie on the body's longest path, or within a trip through the stack of it.
void mark_urgent(MachineCode& kernel, const Loop& loop) {
  std::vector<int> before(kernel.values.size());
  std::vector<int> after(kernel.values.size());
  int longest = 0;
  for (const Instruction& in : loop.body) {
    if (in.result == no_reg) continue;
    for (const Use& use : in.operands()) before[in.result] = std::max(before[in.result], before[use.value]);
    longest = std::max(longest, before[in.result] += kernel.latency(in));
  }
  for (const Instruction& in : std::views::reverse(loop.body)) {
    if (in.result == no_reg) continue;
    kernel.values[in.result].is_urgent = before[in.result] + after[in.result] + stack_trip > longest;
    for (const Use& use : in.operands())
      after[use.value] = std::max(after[use.value], after[in.result] + kernel.latency(in));
  }
}

// A clone of some instructions, with fresh results.
class Clone {
 public:
  explicit Clone(MachineCode& kernel) : kernel_(kernel), names_(kernel.values.size(), no_reg) {}

  void rename(Reg from, Reg to) { names_[from] = to; }
  Reg operator[](Reg value) const {
    return value >= names_.size() || names_[value] == no_reg ? value : names_[value];
  }
  void append(Instructions& to, std::span<const Instruction> from, float delay) {
    for (Instruction in : from) {
      for (Use& use : in.uses) use.value = (*this)[use.value];
      if (in.result != no_reg) in.result = names_[in.result] = kernel_.add_like(in.result);
      in.time += delay;
      to.push_back(in);
    }
  }

 private:
  MachineCode& kernel_;
  std::vector<Reg> names_;  // by value
};

// Cuts the body into a head and a tail, and gives a loop of one iteration less that runs the tail and then
// the next head. The first head joins the prologue, and the last tail the epilogue.
Loop rotate(MachineCode& kernel, const Loop& loop, bool at_middle) {
  const float length = loop.body.empty() ? 0 : loop.body.back().time;
  const float cut = at_middle ? length / 2 : 0;
  const auto split =
      at_middle ? std::ranges::lower_bound(loop.body, cut, {}, &Instruction::time) : loop.body.begin();
  const std::span<const Instruction> head(loop.body.begin(), split);
  const std::span<const Instruction> tail(split, loop.body.end());

  std::vector<bool> from_head(kernel.values.size());
  for (const Instruction& in : head) {
    if (in.result != no_reg) from_head[in.result] = true;
  }
  for (const LoopValue& carried : loop.carried) from_head[carried.value] = true;
  std::set<Reg> crossing;
  for (const LoopValue& carried : loop.carried) crossing.insert(carried.next);
  for (const Instruction& in : tail) {
    for (const Use& use : in.operands()) crossing.insert(use.value);
  }
  std::erase_if(crossing, [&](Reg value) { return !from_head[value]; });

  Loop rotated{.prologue = loop.prologue};
  Clone first_head(kernel), next_head(kernel), loop_tail(kernel), last_tail(kernel);
  for (const LoopValue& carried : loop.carried) first_head.rename(carried.value, carried.initial);
  first_head.append(rotated.prologue, head, 0);

  for (const Reg value : crossing) {
    const Reg carried = kernel.add_like(value);
    loop_tail.rename(value, carried);
    last_tail.rename(value, carried);
  }
  loop_tail.append(rotated.body, tail, -cut);
  for (const LoopValue& carried : loop.carried) next_head.rename(carried.value, loop_tail[carried.next]);
  next_head.append(rotated.body, head, length - cut);
  for (const Reg value : crossing)
    rotated.carried.push_back({loop_tail[value], first_head[value], next_head[value]});

  last_tail.append(rotated.epilogue, tail, -cut);
  Clone ending(kernel);
  for (const LoopValue& carried : loop.carried) ending.rename(carried.value, last_tail[carried.next]);
  ending.append(rotated.epilogue, loop.epilogue, -cut);
  return rotated;
}

}  // namespace

void remove_unused(Loop& loop, size_t values) {
  std::vector<bool> used(values);
  for (const LoopValue& carried : loop.carried) used[carried.initial] = used[carried.next] = true;
  for (Instructions* section : {&loop.epilogue, &loop.body, &loop.prologue}) {
    const auto is_unused = [&](const Instruction& in) { return in.result != no_reg && !used[in.result]; };
    for (const Instruction& in : std::views::reverse(*section)) {
      if (is_unused(in)) continue;
      for (const Use& use : in.operands()) used[use.value] = true;
    }
    std::erase_if(*section, is_unused);
  }
}

void sort_by_time(Instructions& instructions, size_t values) {
  std::vector<float> ready(values, std::numeric_limits<float>::lowest());
  for (Instruction& in : instructions) {
    for (const Use& use : in.operands()) in.time = std::max(in.time, ready[use.value]);
    if (in.result != no_reg) ready[in.result] = in.time;
  }
  if (!std::ranges::is_sorted(instructions, {}, &Instruction::time))
    std::ranges::stable_sort(instructions, {}, &Instruction::time);
}

void interleave(MachineCode& kernel, InstructionSelector& selector, const Plan& plan) {
  Loop& merged = kernel.loop;
  for (unsigned copy = 0; copy < plan.copies; ++copy) {
    Loop loop = selector.select_copy(copy);
    remove_unused(loop, kernel.values.size());
    mark_urgent(kernel, loop);
    if (plan.stagger) {
      // Nothing in the prologue waits for a round, and the first head has to follow all of it.
      for (Instruction& in : loop.prologue) in.time = 0;
      sort_by_time(loop.body, kernel.values.size());
      loop = rotate(kernel, loop, copy % 2 == 1);
    }
    for (const auto section : {&Loop::prologue, &Loop::body, &Loop::epilogue}) {
      for (Instruction& in : loop.*section) in.time += static_cast<float>(copy * plan.lag);
      append(merged.*section, loop.*section);
    }
    merged.carried.insert(merged.carried.end(), loop.carried.begin(), loop.carried.end());
  }
  kernel.may_skip_body = plan.stagger;
  for (Instructions* section : {&merged.prologue, &merged.body, &merged.epilogue}) {
    sort_by_time(*section, kernel.values.size());
  }
}

void add_count_down(MachineCode& kernel, const InstructionSelector& selector) {
  LoopValue count = {kernel.add_value(pointer_form), MachineCode::count, kernel.add_value(pointer_form)};
  if (kernel.may_skip_body) {
    count.initial = kernel.add_value(pointer_form);
    kernel.loop.prologue.push_back(selector.count_down(count.initial, MachineCode::count));
  }
  kernel.loop.body.push_back(selector.count_down(count.next, count.value));
  kernel.loop.carried.push_back(count);
}

}  // namespace hashjit::codegen
