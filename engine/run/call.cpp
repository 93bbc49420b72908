// The parts of a call that only long work reaches: its threads and its progress.
#include "engine/run/call.hpp"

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

// Threads save nothing where they only leave each other's lanes empty, and each takes about 50 microseconds.
bool threads_pay(const Ladder& ladder, size_t jobs, double blocks, size_t threads) {
  constexpr double cycles_for_a_thread = 200'000, least_gain = 0.04;
  if (ladder.rung_count() == 0) return true;  // Portable code has no estimate.
  const double alone = blocks * ladder.cost_of_each(jobs), helpers = static_cast<double>(threads - 1);
  const double shared = blocks * ladder.cost_of_each((jobs - 1) / threads + 1) / (helpers + 1);
  return shared + helpers * cycles_for_a_thread < (1 - least_gain) * alone;
}

}  // namespace

void Call::watch(Progress* given) {
  constexpr double most_blocks = 0x1p63;
  const Progress::Report& report = hasher_.settings().progress;
  if (given == nullptr && report) {
    own_progress_ = std::make_unique<Progress>(report, static_cast<uint64_t>(std::min(blocks_, most_blocks)));
    given = own_progress_.get();
  }
  if (given != nullptr && given->is_watched()) progress_ = given;
}

// A caller who names a count gets threads with empty lanes only while each has a core to itself.
void Call::start_threads() {
  constexpr double least_for_a_range = 1024;
  const ThreadBudget budget = hasher_.settings().threads;
  if (budget.asked == 1) return;
  const size_t cores = runtime::core_count(budget.quota);
  const size_t with_full_lanes = (jobs_ - 1) / (ladder_ != nullptr ? ladder_->lanes_for(jobs_) : 1) + 1;
  const size_t allowed = budget.asked == 0
                             ? (ladder_ != nullptr ? efficient_threads(*ladder_, jobs_, cores) : cores)
                             : std::min<size_t>(budget.asked, std::max(cores, with_full_lanes));
  auto wanted = static_cast<unsigned>(
      std::min(static_cast<double>(std::min(allowed, jobs_)), blocks_ / least_for_a_thread));
  while (wanted > 1 && ladder_ != nullptr && !threads_pay(*ladder_, jobs_, blocks_, wanted)) --wanted;
  if (wanted == 1) return;
  crew_ = std::make_unique<runtime::Crew>(wanted, budget.asked == 0 ? 1 : wanted);
  threads_ = crew_->size();
  is_beside_threads_ = true;
  if (threads_ > 1)
    grain_ = 1 + static_cast<size_t>(static_cast<double>(jobs_) * least_for_a_range / blocks_);
}

void Call::take_in_sets(size_t lanes, size_t most) {
  if (may_be_cancelled())
    most = std::min(most, static_cast<size_t>(static_cast<double>(jobs_) * Progress::slice / blocks_));
  if (threads_ == 1 && most >= jobs_) return;
  const size_t sets = std::min((grain_ + lanes - 1) / lanes, most / lanes);
  grain_ = std::min(std::max<size_t>(sets, 1) * lanes, share());
}

void Call::run_on_crew(const std::function<void()>& work) {
  const std::unique_ptr<runtime::Crew> crew = std::move(crew_);
  if (!may_be_cancelled()) return crew->run(work, {});
  progress_->set_crew(crew.get());
  const std::unique_ptr<Progress, void (*)(Progress*)> afterwards(
      progress_, [](Progress* it) { it->set_crew(nullptr); });
  crew->run(work, [&] { count(0); });
  count(0);  // Helpers may have done the work since the last report, and only this thread reports.
}

}  // namespace hashjit::engine
