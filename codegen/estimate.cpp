// An iteration can't be faster than any of four bounds:
//
//   - its longest path of dependent instructions, which copies share;
//   - the work that only some set of ports can do, over the size of that set;
//   - its instructions, over the core's issue width;
//   - its bytes, over what the core decodes in a cycle, if the loop outgrows the cache of decoded
//   instructions. A loop of rounds makes it shorter, at the price of a few more instructions to run.
//
// The instructions are those that selection gives for one copy, and the moves and spills that allocation
// would add. Near the point where the path and the others meet, instructions on the path wait for ports, so
// the estimate is a smooth maximum. A switch to SSE's encoding stops the core, so its cycles come on top.
#include "codegen/estimate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "codegen/machine/steps.hpp"

namespace hashjit::codegen {
namespace {

// A core starts about this many instructions of the next iteration early, where they don't depend on this
// one.
constexpr double overlap = 70;
// A line of the decoded cache has room for an AVX-512 immediate in every third instruction. More cost
// entries.
constexpr double free_immediates = 1.0 / 3, immediate_entries = 0.8, most_entries = 1.28;
// A loop waits for its path where that takes this much of its time.
constexpr double waiting_share = 0.83;
// Rounds wait for all of a vector's lanes to load, so each access lengthens the path by so many cycles.
constexpr double lane_access_cycles = 0.25;
// A loop that is this much longer than the decoded cache finds nothing in it.
constexpr double thrashing_size = 1.15;
// A value that waits for no more instructions than this never leaves its register. Such values take about so
// many registers of each copy. One or two copies with few of them take fewer.
constexpr size_t shortest_spill = 3;
constexpr double spare_registers = 3;
// A loop of rounds counts, branches, reads its table, and moves some of the values that it carries.
constexpr double loop_control = 5, moves_of_a_carried_value = 0.5;

// A relay's even merge wastes less than other loops, so its maximum is sharper.
double smooth_maximum(double a, double b, bool is_relay) {
  const double power = is_relay ? 8 : 3;
  return std::pow(std::pow(a, power) + std::pow(b, power), 1 / power);
}

// Ports overlap in few ways, so it is enough to try the set of each kind of work, and each two of those.
double port_bound(const std::array<double, work_count>& counts, const Timings& timings) {
  std::vector<std::pair<Ports, double>> loads;
  for (const Timing& row : timings) {
    const double count = counts[static_cast<size_t>(row.work)];
    if (row.ports != 0 && count != 0) loads.emplace_back(row.ports, count * row.port_cycles);
  }
  double bound = 0;
  for (const auto& first : loads) {
    for (const auto& second : loads) {
      const Ports set = first.first | second.first;
      double total = 0;
      for (const auto& [ports, cycles] : loads) total += (ports & ~set) == 0 ? cycles : 0;
      bound = std::max(bound, total / std::popcount(set));
    }
  }
  return bound;
}

// Averages over our own kernels.
double instruction_bytes(const Target& target, Bank bank) {
  if (target.arch == Arch::aarch64) return 4;
  if (bank == Bank::general) return 4.5;
  return target.has(Feature::avx512) ? 7.7 : 5.5;
}

}  // namespace

Profile::Profile(const Loop& loop, const MachineCode& kernel, const RegisterFile& registers, const Plan& plan,
                 const Target& target)
    : target_(target),
      length_(static_cast<double>(std::max<size_t>(loop.body.size(), 1))),
      width_(plan.width) {
  std::ranges::transform(registers.order, registers_.begin(), std::ranges::size);
  count_work(loop, kernel);
  rolled_length_ = length_;
  for (const Repeat& repeat : find_repeats(loop, kernel, plan.loop)) {
    rolled_length_ -= static_cast<double>((repeat.count - 1) * repeat.length);
    loop_overhead_ += static_cast<double>(repeat.count) *
                      (loop_control + moves_of_a_carried_value * static_cast<double>(repeat.initials.size()));
  }
  if (plan.is_relay()) {
    // A relay's values wait in buffers for a whole pass, so only the rounds of each turn form a path.
    carried_path_ = counts_[static_cast<size_t>(Work::sha256_rounds)] / plan.lanes_in_a_turn() *
                    kernel.timings[Work::sha256_rounds].latency;
    lane_accesses_ = 0;
    return;
  }
  find_path(loop, kernel);
  find_waits(loop, kernel);
}

void Profile::count_work(const Loop& loop, const MachineCode& kernel) {
  // A value that the loop doesn't make, or hands on to the next iteration, is never used for the last time.
  std::vector<const Instruction*> last_user(kernel.values.size());
  std::vector<bool> dies(kernel.values.size());
  for (const LoopValue& carried : loop.carried) dies[carried.value] = true;
  for (const Instruction& in : loop.body) {
    if (in.result != no_reg) dies[in.result] = true;
    for (const Use& use : in.operands()) last_user[use.value] = &in;
  }
  for (const LoopValue& carried : loop.carried) dies[carried.next] = false;

  double sha_instructions = 0, wide_writes = 0;
  for (const Instruction& in : loop.body) {
    const auto is_spent = [&](size_t i) {
      return dies[in.uses[i].value] && last_user[in.uses[i].value] == &in;
    };
    ++counts_[static_cast<size_t>(in.work)];
    if (in.tied && !is_spent(0) && !(in.commutes && is_spent(1))) ++moves_;
    const Reg value = in.result != no_reg ? in.result : in.operands().back().value;
    const Bank bank = kernel.values[value].form.bank;
    code_bytes_ += instruction_bytes(target_, bank);
    if (bank != Bank::general && in.imm != 0 && target_.has(Feature::avx512)) ++immediates_;
    if (width_ > 1 && std::ranges::count(in.uses, Access::address, &Use::access) != 0) ++lane_accesses_;
    if (is_sha(in.work)) ++sha_instructions;
    if (in.result != no_reg && kernel.values[in.result].form.size > packed_form.size) ++wide_writes;
  }
  // The two kinds are merged evenly, so each of the rarer kind makes a switch.
  sse_switches_ = std::min(sha_instructions, wide_writes);
}

// Runs two iterations on a core whose only limits are latency, and the ports among the users of one value,
// such as a sigma's three rotations. The first gives the longest path, and the second how much of it the loop
// carries.
void Profile::find_path(const Loop& loop, const MachineCode& kernel) {
  std::vector<int> ready(kernel.values.size());
  std::array<int, 2> ends = {};
  for (int& end : ends) {
    std::vector<int> shifts(kernel.values.size());  // of each value so far
    for (const Instruction& in : loop.body) {
      if (in.result == no_reg) continue;
      const Timing& timing = kernel.timings[in.work];
      int start = 0;
      for (const Use& use : in.operands())
        start = std::max(start, ready[use.value] + (use.access == Access::stack ? stack_trip : 0));
      if (in.work == Work::integer_shift || in.work == Work::vector_shift || in.work == Work::vector_rotate)
        start += shifts[in.uses[0].value]++ / std::popcount(timing.ports) * timing.port_cycles;
      end = std::max(end, ready[in.result] = start + timing.latency);
    }
    for (const LoopValue& carried : loop.carried) ready[carried.value] = ready[carried.next];
  }
  whole_path_ = ends[0];
  carried_path_ = ends[1] - ends[0];
}

void Profile::find_waits(const Loop& loop, const MachineCode& kernel) {
  constexpr size_t outside = SIZE_MAX;
  std::vector<size_t> mentioned(kernel.values.size(), outside);
  std::vector<unsigned> uses(kernel.values.size());
  for (const Instruction& in : loop.body) {
    for (const Use& use : in.operands()) ++uses[use.value];
  }
  for (const LoopValue& carried : loop.carried) mentioned[carried.value] = 0;
  for (size_t now = 0; const Instruction& in : loop.body) {
    for (const Use& use : in.operands()) {
      const Virtual& value = kernel.values[use.value];
      const bool is_outside = mentioned[use.value] == outside;
      const float reload = use.access == Access::any || use.access == Access::stack ? 0 : 1;
      // A value is stored once, however often it is reloaded.
      const float store =
          is_outside || value.is_constant ? 0 : std::min(2 / static_cast<float>(uses[use.value]), 1.0F);
      const size_t length = is_outside ? loop.body.size() : now - mentioned[use.value];
      if (length <= shortest_spill) short_waits_ += static_cast<double>(length) / length_;
      if (length > shortest_spill)
        waits_[static_cast<size_t>(value.form.bank)].push_back({length, store, reload});
      mentioned[use.value] = now;
    }
    if (in.result != no_reg) mentioned[in.result] = now;
    ++now;
  }
  for (std::vector<Wait>& waits : waits_) std::ranges::sort(waits, {}, &Wait::length);
}

// The allocator keeps the shortest waits in registers, until those are full.
Profile::Wait Profile::spills_among(unsigned copies) const {
  Wait spills = {};
  const double spare = spare_registers * (copies > 2 ? 1 : std::min(short_waits_, 1.0));
  for (size_t bank = 0; bank < bank_count; ++bank) {
    double room = (static_cast<double>(registers_[bank]) / copies - spare) * length_;
    for (const Wait& wait : waits_[bank]) {
      room -= static_cast<double>(wait.length);
      if (room >= 0) continue;
      spills.stores += wait.stores;
      spills.loads += wait.loads;
    }
  }
  return spills;
}

bool Profile::is_limited_by(Work work) const {
  const Timings timings = timings_of(target_, 0);
  std::array<double, work_count> alone = {};
  alone[static_cast<size_t>(work)] = counts_[static_cast<size_t>(work)];
  return port_bound(alone, timings) >= port_bound(counts_, timings);
}

Estimate Profile::estimate(const Plan& plan, size_t word_size) const {
  // A relay's loop holds one copy, and runs once for each.
  const unsigned copies = plan.is_relay() ? 1 : plan.copies, passes = plan.copies / copies;
  const CoreModel& core = model_of(target_);
  const Wait spills = spills_among(copies);
  std::array<double, work_count> counts = counts_;
  counts[static_cast<size_t>(Work::store)] += spills.stores;
  counts[static_cast<size_t>(Work::load)] += spills.loads;

  const double instructions = copies * (length_ + moves_ + spills.stores + spills.loads);
  const double rolled_share = plan.loop != 0 ? rolled_length_ / length_ : 1;
  const double slowdown = plan.loop != 0 ? 1 + copies * loop_overhead_ / instructions : 1;
  const double running =
      slowdown * std::max(copies * port_bound(counts, timings_of(target_, plan.vector_bytes(word_size))),
                          instructions / core.issue_width);
  const double decoding = instructions * code_bytes_ / length_ / core.decode_bytes;
  // Many copies get no benefit of the doubt, since they are hard to fill and to feed from memory.
  const double share = copies > 2 ? std::min(immediates_, 1.0) : immediates_ / length_;
  const double extra_entries = immediate_entries * (share - free_immediates);
  const double entries = rolled_share * instructions * std::clamp(1 + extra_entries, 1.0, most_entries);
  const auto throughput = [&](double cache) {
    const double misses = std::clamp((entries / std::max(cache, 1.0) - 1) / (thrashing_size - 1), 0.0, 1.0);
    // A loop of rounds misses only in its first iteration.
    return running + misses * rolled_share * std::max(decoding - running, 0.0);
  };
  const double loading = lane_access_cycles * lane_accesses_ * plan.lanes() / width_;
  const double path =
      std::max(carried_path_, whole_path_ * (1 - std::min(overlap / instructions, 0.5))) + loading;
  const double stalls = copies * sse_switches_ * core.sse_switch_cycles;
  // Two threads take turns at the ports, and split the cache.
  const double cycles = stalls + smooth_maximum(path, throughput(core.decoded_cache), plan.is_relay());
  const double shared =
      stalls + smooth_maximum(path, 2 * throughput(core.decoded_cache / 2.0), plan.is_relay());
  return {passes * cycles, passes * shared, passes * path, path > waiting_share * cycles,
          entries > core.decoded_cache};
}

}  // namespace hashjit::codegen
