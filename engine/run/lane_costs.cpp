// The estimates take jobs to be equally long. That is where a wrong choice costs most, since all end at once.
#include "engine/run/lane_costs.hpp"

#include <algorithm>
#include <exception>
#include <numeric>

namespace hashjit::engine {
namespace {

// A call loads and stores every lane's state, and may have a pipeline to fill.
constexpr double iterations_for_a_call = 0.5;

// Keeps sums of iterations from overflowing. No job this long ever ends.
uint64_t capped(uint64_t iterations) { return std::min(iterations, uint64_t{1} << 48); }

struct Sets {
  double cost = 0;   // of one iteration of each
  size_t lanes = 0;  // in all, spare ones included
};

// The kernels that run so many jobs, where each rung takes what the wider ones leave.
Sets sets_for(const Ladder& ladder, size_t jobs) {
  Sets sets;
  for (size_t rung = 0; jobs != 0 && rung < ladder.rung_count(); ++rung) {
    const Choice& choice = ladder.choice(rung);
    const size_t lanes = choice.plan.lanes();
    for (; jobs >= choice.min_jobs; jobs -= std::min(jobs, lanes))
      sets.cost += choice.cost, sets.lanes += lanes;
  }
  return sets;
}

}  // namespace

float BreakEven::work_out(const Ladder& ladder, size_t messages) const {
  constexpr double cycles_to_set_up = 350, cycles_for_a_lane = 8;
  // The CPU starts on a single digest before the last has ended. A wide kernel is too long for that.
  constexpr double cycles_of_overlap = 35;
  // Nothing is kept for a ladder with no rungs, since a lazy one gets them later.
  if (ladder.rung_count() == 0) return never;
  const auto count = static_cast<double>(messages);
  const double alone = ladder.choice(ladder.rung_count() - 1).cost;
  const Sets sets = sets_for(ladder, messages);
  const double lost = cycles_to_set_up + cycles_for_a_lane * static_cast<double>(sets.lanes) +
                      sets.cost * iterations_for_a_call + count * cycles_of_overlap;
  const double won_a_block = alone - sets.cost / count;
  const float blocks = won_a_block > 0 ? static_cast<float>(lost / won_a_block) : never;
  least_blocks_[messages].store(blocks, std::memory_order_relaxed);
  return blocks;
}

size_t lanes_for_turns(const Ladder& ladder, size_t most_lanes, std::span<const uint64_t> left) try {
  constexpr uint64_t least_to_divide = 4;  // iterations a job
  const size_t jobs = left.size();
  uint64_t total = 0;
  for (const uint64_t iterations : left) total += capped(iterations);
  if (jobs < 3 || total < least_to_divide * jobs) return 0;

  const auto work = static_cast<double>(total);
  // Turns get a small head start, since they gain more where lengths differ.
  double least =
      1.01 * sets_for(ladder, jobs).cost * (work / static_cast<double>(jobs) + iterations_for_a_call);
  size_t best = 0;
  for (size_t rung = 0; rung < ladder.rung_count(); ++rung) {
    const Choice& choice = ladder.choice(rung);
    const size_t lanes = choice.plan.lanes();
    if (lanes == 1 || lanes >= jobs || lanes > most_lanes) continue;
    const size_t calls = jobs / std::gcd(jobs, lanes);
    const double cost = choice.cost * (work / static_cast<double>(lanes) +
                                       static_cast<double>(calls) * iterations_for_a_call);
    if (cost < least) least = cost, best = lanes;
  }
  return best;
} catch (const std::exception&) {
  return 0;  // A rung couldn't be planned, and the call has begun to write.
}

// A job that outlasts the time has a lane to itself, so the others share fewer lanes. That shortens the time,
// which more jobs may then outlast.
uint64_t time_for_turns(size_t lanes, std::span<const uint64_t> left) {
  for (uint64_t time = UINT64_MAX;;) {
    uint64_t shared_work = 0;
    size_t shared_lanes = lanes;
    for (const uint64_t iterations : left) {
      if (capped(iterations) > time) {
        --shared_lanes;
      } else {
        shared_work += capped(iterations);
      }
    }
    const uint64_t shorter = (shared_work + shared_lanes - 1) / shared_lanes;
    if (shorter >= time) return time;
    time = shorter;
  }
}

}  // namespace hashjit::engine
