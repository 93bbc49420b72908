// Decides when each instruction of a relay runs. The unit of time is one pass of the final loop.
//
// There are two queues: the vector units' and the SHA instructions'. Each is spread evenly over a pass, so
// that the two merge instruction by instruction and neither waits for a burst of the other.
//
// A *leg* is a schedule and the rounds that it feeds. Where a digest goes into the next message, a new leg
// starts. Each leg has its share of the pass in both queues. Its rounds start almost a whole pass after its
// schedule, and the next leg's schedule starts a little after those rounds end. The vector work after the
// last rounds, which turns their result into words, opens the pass after that.
#include <algorithm>
#include <ranges>

#include "codegen/machine/steps.hpp"

namespace hashjit::codegen {
namespace {

// The SHA instructions between the end of a leg's rounds and the first use of their result, to cover the
// rounds' latency and the trip through memory.
constexpr float handover = 52;

struct Leg {
  std::vector<Instruction*> vector, sha;
  size_t steps = 0;  // the instructions that run rounds
};

// The queue of an instruction, or `general` for work on addresses. Single bytes pass through general
// registers on their way out of vectors, and count as vector work.
Bank bank_of(const Instruction& in, const MachineCode& kernel) {
  const auto bank = [&](Reg value) { return kernel.values[value].form.bank; };
  if (in.result != no_reg && bank(in.result) != Bank::general) return bank(in.result);
  const Bank last = bank(in.operands().back().value);
  return last == Bank::general && in.result == no_reg ? Bank::vector : last;
}

// The last leg has no rounds. Work on general registers is in none.
std::vector<Leg> find_legs(Instructions& body, const MachineCode& kernel) {
  std::vector<Leg> legs(1);
  std::vector<size_t> leg_of(kernel.values.size());
  for (Instruction& in : body) {
    const Bank bank = bank_of(in, kernel);
    size_t leg = 0;
    for (const Use& use : in.operands()) {
      const Virtual& operand = kernel.values[use.value];
      const bool hands_over = bank != Bank::sha && operand.form.bank == Bank::sha && !operand.is_constant;
      leg = std::max(leg, leg_of[use.value] + (hands_over ? 1 : 0));
    }
    if (in.result != no_reg) leg_of[in.result] = leg;
    legs.resize(std::max(legs.size(), leg + (bank == Bank::sha ? 2 : 1)));
    if (bank == Bank::vector) legs[leg].vector.push_back(&in);
    if (bank == Bank::sha) legs[leg].sha.push_back(&in);
    legs[leg].steps += in.work == Work::sha256_rounds ? 1 : 0;
  }
  if (legs.size() == 1) legs.emplace_back();
  return legs;
}

// The loads and moves that prepare a step stay with it.
void spread_rounds(const Leg& leg, float start, float length) {
  const auto steps = static_cast<float>(std::max<size_t>(leg.steps, 1));
  for (float done = 0; Instruction * in : leg.sha) {
    in->time = start + length * std::min(done, steps - 1) / steps;
    if (in->work == Work::sha256_rounds) ++done;
  }
}

// Says which values are read from the stack. Each of them will gain a store, which takes time too.
std::vector<bool> find_stored(const Instructions& body, size_t values) {
  std::vector<bool> stored(values);
  for (const Instruction& in : body) {
    for (const Use& use : in.operands()) stored[use.value] = stored[use.value] || use.access == Access::stack;
  }
  return stored;
}

void spread_evenly(const std::vector<Instruction*>& queue, const std::vector<bool>& stored, float start,
                   float length) {
  const auto slots = [&](const Instruction* in) {
    return in->result != no_reg && stored[in->result] ? 2.0F : 1;
  };
  float all = 0;
  for (const Instruction* in : queue) all += slots(in);
  for (float done = 0; Instruction * in : queue) {
    in->time = start + length * done / all;
    done += slots(in);
  }
}

// An address is computed just before its first use, and a pointer moves on just after its last.
void time_general_work(Instructions& body, const MachineCode& kernel) {
  constexpr float never = 1e9;
  std::vector<float> first_use(kernel.values.size(), never), last_use(kernel.values.size());
  std::vector<Instruction*> moving_on;
  for (Instruction& in : std::views::reverse(body)) {
    if (in.result != no_reg && bank_of(in, kernel) == Bank::general) in.time = first_use[in.result];
    if (in.time == never) {
      moving_on.push_back(&in);
      continue;
    }
    for (const Use& use : in.operands()) {
      first_use[use.value] = std::min(first_use[use.value], in.time);
      last_use[use.value] = std::max(last_use[use.value], in.time);
    }
  }
  for (Instruction* in : moving_on) in->time = last_use[in->uses[0].value];
}

}  // namespace

void time_relay(Loop& loop, const MachineCode& kernel) {
  sort_by_time(loop.body, kernel.values.size());
  std::vector<Leg> legs = find_legs(loop.body, kernel);
  const Leg ending = std::move(legs.back());
  legs.pop_back();

  const auto weight = [](const Leg& leg) { return static_cast<float>(leg.steps + 1); };
  float whole = 0;
  for (const Leg& leg : legs) whole += weight(leg);
  const float delay = 1 - std::min(handover / whole, 0.25F);

  const std::vector<bool> stored = find_stored(loop.body, kernel.values.size());
  float start = 0;
  for (const Leg& leg : legs) {
    const float length = weight(leg) / whole;
    const size_t shared = &leg == legs.data() ? ending.vector.size() : 0;
    const float opening =
        length * static_cast<float>(shared) / static_cast<float>(shared + leg.vector.size() + 1);
    if (shared != 0) spread_evenly(ending.vector, stored, static_cast<float>(legs.size() + 1), opening);
    // The nudge keeps rounding from putting the ending's last instruction behind the first that reads it.
    spread_evenly(leg.vector, stored, start + opening + 1e-5F, length - opening - 2e-5F);
    spread_rounds(leg, start + delay, length);
    start += length + 1;
  }
  time_general_work(loop.body, kernel);
  sort_by_time(loop.body, kernel.values.size());
}

}  // namespace hashjit::codegen
