// Shares one call's numbered jobs between threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>

#include "engine/kernels/ladder.hpp"
#include "engine/kernels/settings.hpp"
#include "runtime/threads.hpp"

namespace hashjit::engine {

struct JobRange {
  size_t begin = 0, end = 0;

  [[nodiscard]] size_t size() const { return end - begin; }
};

class JobQueue {
 public:
  // Starts the threads. `compressions` estimates all the work, since a thread must repay its start. `ladder`
  // is given where each job takes one lane of its kernels.
  JobQueue(ThreadBudget budget, size_t count, double compressions, const Ladder* ladder = nullptr)
      : count_(count), grain_(count) {
    if (ladder != nullptr) ladder->expect(compressions);
    if (budget.asked != 1 && count >= 2 && compressions >= 2 * least_for_a_thread)
      start_threads(budget, compressions, ladder);
  }

  [[nodiscard]] unsigned threads() const { return threads_; }
  // The most jobs that a thread should hold at once, to leave some for the others.
  [[nodiscard]] size_t share() const { return threads_ == 1 ? count_ : (count_ - 1) / threads_ + 1; }
  [[nodiscard]] size_t grain() const { return grain_; }
  void set_grain(size_t jobs) { grain_ = jobs; }

  [[nodiscard]] size_t untaken() const {
    return count_ - std::min(count_, next_.load(std::memory_order_relaxed));
  }

  // Ranges come in order, and then are empty.
  JobRange take() {
    size_t begin = next_.load(std::memory_order_relaxed);
    if (begin >= count_) return {};
    if (threads_ == 1) {
      next_.store(begin + grain_, std::memory_order_relaxed);
    } else {
      begin = std::min(next_.fetch_add(grain_, std::memory_order_relaxed), count_);
    }
    return {begin, std::min(begin + grain_, count_)};
  }

  // Runs `work` on every thread, once. With one thread this neither locks nor allocates.
  template <class Work>
  void run(const Work& work, const std::function<void()>& while_waiting = {}) {
    if (!crew_) return work();
    crew_->run(std::cref(work), while_waiting);
    crew_.reset();
  }

  // Runs the user's code on the calling thread, during `run`.
  void call_back(const std::function<void()>& callback) const {
    crew_ ? crew_->call_back(callback) : callback();
  }

 private:
  static constexpr double least_for_a_thread = 8192;  // compressions
  void start_threads(ThreadBudget budget, double compressions, const Ladder* ladder);

  std::unique_ptr<runtime::Crew> crew_;
  size_t count_, grain_;
  unsigned threads_ = 1;
  std::atomic<size_t> next_ = 0;
};

// One thread's way through a queue, a job at a time.
class JobCursor {
 public:
  explicit JobCursor(JobQueue& queue) : queue_(&queue), share_(queue.share()), unclaimed_(share_) {}
  explicit JobCursor(JobRange range) : range_(range), share_(range.size()) {}

  // The most jobs that this thread should hold at once.
  [[nodiscard]] size_t share() const { return share_; }
  // The jobs still to come to this thread, if all threads take equally many.
  [[nodiscard]] size_t expected() const {
    return range_.size() + (unclaimed_ != 0 ? std::min(unclaimed_, queue_->untaken()) : 0);
  }

  bool take(size_t& job) {
    if (range_.size() == 0 && !refill()) return false;
    job = range_.begin++;
    return true;
  }

  // Undoes the last `take`.
  void put_back() { --range_.begin; }

  // At most so many neighbours, and none only at the end.
  JobRange take_range(size_t most) {
    if (range_.size() == 0) refill();
    const size_t first = range_.begin;
    range_.begin += std::min(most, range_.size());
    return {first, range_.begin};
  }

 private:
  bool refill() {
    if (queue_ == nullptr) return false;
    range_ = queue_->take();
    unclaimed_ -= std::min(unclaimed_, range_.size());
    return range_.size() != 0;
  }

  JobQueue* queue_ = nullptr;
  JobRange range_;
  size_t share_;
  size_t unclaimed_ = 0;  // of the share, still in the queue
};

}  // namespace hashjit::engine
