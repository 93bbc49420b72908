// Decides how many threads a call gets.
#include "engine/run/jobs.hpp"

namespace hashjit::engine {

namespace {

// Lanes fill before threads start, since a job costs more in a kernel with few. Idle cores take thinner
// shares only while that wastes little.
size_t efficient_threads(const Ladder& ladder, size_t jobs, size_t cores) {
  constexpr double most_waste = 1.5;
  size_t threads = std::min(cores, jobs);
  while (ladder.cost_of_each((jobs - 1) / threads + 1) > most_waste * ladder.cost_of_each(jobs)) --threads;
  return threads;
}

}  // namespace

// A caller who names a count gets threads with empty lanes only while each has a core to itself.
void JobQueue::start_threads(ThreadBudget budget, double compressions, const Ladder* ladder) {
  constexpr double least_for_a_range = 1024;
  const size_t cores = runtime::core_count(budget.quota);
  const size_t with_full_lanes = (count_ - 1) / (ladder != nullptr ? ladder->lanes_for(count_) : 1) + 1;
  const size_t allowed = budget.asked == 0
                             ? (ladder != nullptr ? efficient_threads(*ladder, count_, cores) : cores)
                             : std::min<size_t>(budget.asked, std::max(cores, with_full_lanes));
  const auto wanted = static_cast<unsigned>(
      std::min(static_cast<double>(std::min(allowed, count_)), compressions / least_for_a_thread));
  if (wanted == 1) return;
  crew_ = std::make_unique<runtime::Crew>(wanted, budget.asked == 0 ? 1 : wanted);
  threads_ = crew_->size();
  if (threads_ > 1)
    grain_ = 1 + static_cast<size_t>(static_cast<double>(count_) * least_for_a_range / compressions);
}

}  // namespace hashjit::engine
