// Every entry point describes its work, and builds one Call. The Call chooses the kernel, the threads or the
// device, hands out the jobs, reports progress, and guards secrets. A feature supplies only its jobs.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

#include "engine/run/hasher.hpp"
#include "engine/run/progress.hpp"
#include "runtime/threads.hpp"
#include "runtime/traces.hpp"
#include "spec/tree.hpp"

namespace hashjit::engine {

struct JobRange {
  size_t begin = 0, end = 0;

  [[nodiscard]] size_t size() const { return end - begin; }
  explicit operator bool() const { return begin != end; }
};

class Call;

struct Work {
  const Ladder* ladder = nullptr;  // if each job takes one lane of its kernels
  size_t jobs = 1;
  double blocks = 0;             // an estimate for all the jobs together
  bool is_secret = false;        // Work on a keyed ladder, or of a bound hash, always is.
  bool suits_a_device = false;   // The feature can give its jobs to a device.
  Progress* progress = nullptr;  // in place of the hash's own
  const Call* outer = nullptr;   // if the work is part of one of that call's jobs
};

// An estimate for Work::blocks.
inline double blocks_in(const Hasher& hasher, double bytes) {
  return bytes / static_cast<double>(hasher.mode().block_size());
}

class Call {
 public:
  // Starts the threads that the work repays.
  [[gnu::always_inline]] Call(const Hasher& hasher, const Work& work)
      : hasher_(hasher),
        ladder_(work.ladder),
        jobs_(work.jobs),
        grain_(work.jobs),
        blocks_(work.blocks),
        is_secret_(work.is_secret || hasher.binding() || (ladder_ != nullptr && ladder_->key().wipe)),
        is_on_device_(work.suits_a_device && hasher.settings().device != nullptr),
        is_beside_threads_(work.outer != nullptr && work.outer->is_beside_threads_),
        progress_(work.outer != nullptr ? work.outer->progress_ : nullptr) {
    if (work.outer == nullptr && (work.progress != nullptr || blocks_ >= Progress::slice))
      watch(work.progress);
    if (is_on_device_) return;
    if (ladder_ != nullptr) ladder_->expect(blocks_);
    if (jobs_ > 1 && blocks_ >= 2 * least_for_a_thread && !is_beside_threads_) start_threads();
  }

  // What was chosen.

  [[nodiscard]] const Hasher& hasher() const { return hasher_; }
  [[nodiscard]] const Ladder& ladder() const { return *ladder_; }
  [[nodiscard]] double blocks() const { return blocks_; }
  [[nodiscard]] bool is_secret() const { return is_secret_; }
  [[nodiscard]] bool is_on_device() const { return is_on_device_; }
  [[nodiscard]] unsigned threads() const { return threads_; }
  // Whether messages are hashed sooner side by side than one after another.
  [[nodiscard]] bool lanes_pay() const {
    return threads_ > 1 || hasher_.break_even().lanes_pay(*ladder_, jobs_, blocks_);
  }
  // The ladder's kernel for one thread's jobs. Ask before `run`, since the first time may fail.
  const Kernel& widest() { return *(widest_ != nullptr ? widest_ : widest_ = &ladder_->for_jobs(share())); }
  // The `blocks` kernel for one message. A call keeps that kernel, so none is compiled once a key is in use.
  const Kernel& single() {
    const Kernel* kernel = single_.load(std::memory_order_acquire);
    if (kernel == nullptr) single_.store(kernel = &hasher_.single(is_secret_), std::memory_order_release);
    return *kernel;
  }

  // Progress.

  [[nodiscard]] bool may_be_cancelled() const { return progress_ != nullptr; }
  // The most blocks or iterations that a job may do between two calls of `count`.
  [[nodiscard]] uint64_t slice() const { return may_be_cancelled() ? Progress::slice : UINT64_MAX; }
  // Tells of work that is done, from any thread. Throws where the call is cancelled.
  void count(uint64_t blocks) const {
    if (may_be_cancelled()) [[unlikely]]
      progress_->add(blocks);
  }

  // The jobs.

  // The most jobs that a thread should hold at once, to leave some for the others.
  [[nodiscard]] size_t share() const { return threads_ == 1 ? jobs_ : (jobs_ - 1) / threads_ + 1; }
  [[nodiscard]] size_t untaken() const {
    return jobs_ - std::min(jobs_, next_.load(std::memory_order_relaxed));
  }
  // The jobs in each range.
  [[nodiscard]] size_t grain() const { return grain_; }
  void set_grain(size_t jobs) { grain_ = jobs; }
  // For a feature that finishes each range before it takes the next: makes ranges whole sets of `lanes`, of
  // about `most` jobs at most, and short enough to cancel between.
  void take_in_sets(size_t lanes, size_t most = SIZE_MAX);

  // Ranges come in order, and then are empty.
  JobRange take() {
    size_t begin = next_.load(std::memory_order_relaxed);
    if (begin >= jobs_) return {};
    if (threads_ == 1) {
      next_.store(begin + grain_, std::memory_order_relaxed);
    } else {
      begin = std::min(next_.fetch_add(grain_, std::memory_order_relaxed), jobs_);
    }
    return {begin, std::min(begin + grain_, jobs_)};
  }

  // Runs `work` on every thread, once. With one thread this neither locks nor allocates. Secret work then
  // has its traces wiped: the stack that one message takes, and `frames` bytes for its own large variables.
  template <class ThreadWork>
  [[gnu::always_inline]] void run(const ThreadWork& work, size_t frames = 0) {
    const auto guarded = [&] {
      is_secret_ ? runtime::without_traces(message_stack() + frames, work) : work();
    };
    crew_ ? run_on_crew(std::cref(guarded)) : guarded();
  }

  // Wiping is a part of every keyed call's time, so the bound is tight. The empty message of a mode that
  // closes takes more, unless that is a tree.
  [[nodiscard]] size_t message_stack() const {
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
    constexpr size_t usual = 4096;
#else
    constexpr size_t usual = 8192;
#endif
    return hasher_.mode().closes() && !hasher_.is_tree() ? 2 * usual : usual;
  }

 private:
  static constexpr double least_for_a_thread = 8192;  // blocks

  void watch(Progress* given);
  void start_threads();
  void run_on_crew(const std::function<void()>& work);

  const Hasher& hasher_;
  const Ladder* ladder_;
  size_t jobs_, grain_;
  double blocks_;
  bool is_secret_, is_on_device_;
  bool is_beside_threads_;  // This call or an outer one has threads, so no inner one starts more.
  unsigned threads_ = 1;
  Progress* progress_;  // null unless somebody watches
  std::unique_ptr<Progress> own_progress_;
  std::unique_ptr<runtime::Crew> crew_;
  const Kernel* widest_ = nullptr;
  std::atomic<const Kernel*> single_ = nullptr;
  std::atomic<size_t> next_ = 0;
};

// One thread's small amounts of work. They are counted together, since all threads share the call's count.
class Tally {
 public:
  explicit Tally(const Call& call) : call_(call) {}

  void add(uint64_t blocks) {
    if ((uncounted_ += blocks) >= Progress::slice / 8) flush();
  }
  void flush() { call_.count(std::exchange(uncounted_, 0)); }

 private:
  const Call& call_;
  uint64_t uncounted_ = 0;
};

// One thread's way through a call's jobs, a job at a time.
class JobCursor {
 public:
  explicit JobCursor(Call& call) : call_(&call), share_(call.share()), unclaimed_(share_) {}
  explicit JobCursor(JobRange range) : range_(range), share_(range.size()) {}

  // The most jobs that this thread should hold at once.
  [[nodiscard]] size_t share() const { return share_; }
  // The jobs still to come to this thread, if all threads take equally many.
  [[nodiscard]] size_t expected() const {
    return range_.size() + (unclaimed_ != 0 ? std::min(unclaimed_, call_->untaken()) : 0);
  }

  bool take(size_t& job) {
    if (range_.size() == 0 && !refill()) return false;
    job = range_.begin++;
    return true;
  }

  // Takes at most `most` neighbouring jobs. The range is empty only once none are left.
  JobRange take_range(size_t most) {
    if (range_.size() == 0) refill();
    const size_t first = range_.begin;
    range_.begin += std::min(most, range_.size());
    return {first, range_.begin};
  }

 private:
  bool refill() {
    if (call_ == nullptr) return false;
    range_ = call_->take();
    unclaimed_ -= std::min(unclaimed_, range_.size());
    return range_.size() != 0;
  }

  Call* call_ = nullptr;
  JobRange range_;
  size_t share_;
  size_t unclaimed_ = 0;  // of the share, not yet taken from the call
};

}  // namespace hashjit::engine
