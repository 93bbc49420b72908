// Starts helpers, and joins all that began to work, whatever is thrown.
#include "runtime/threads.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>

#include "runtime/memory.hpp"

namespace hashjit::runtime {
namespace {

// Helpers that their calls left behind, and that haven't ended yet. Beyond a few, a call waits for its own.
constinit std::atomic<int> late_helpers = 0;
constexpr int most_late_helpers = 8;

}  // namespace

struct Crew::Meeting {
  explicit Meeting(unsigned threads) : has_begun(threads) {}
  ~Meeting() { late_helpers -= left_behind; }

  std::mutex mutex;
  std::condition_variable changed;
  const std::function<void()>* work = nullptr;
  bool is_closed = false;       // No more helpers may begin.
  std::vector<bool> has_begun;  // for each helper
  int working = 0, left_behind = 0;
  std::exception_ptr thrown;
};

Crew::Crew(unsigned wanted, unsigned needed) : meeting_(std::make_shared<Meeting>(wanted)) {
  try {
    while (size() < wanted)
      helpers_.emplace_back([meeting = meeting_, number = size() - 1] { help(*meeting, number); });
  } catch (const std::system_error& error) {
    if (size() >= needed) return;
    dismiss();
    throw std::system_error(error.code(), "can't start a thread");
  } catch (...) {
    dismiss();
    throw;
  }
}

void Crew::run(const std::function<void()>& work, const std::function<void()>& while_waiting) {
  constexpr std::chrono::milliseconds pause(50);
  Meeting& meeting = *meeting_;
  try {
    std::unique_lock lock(meeting.mutex);
    meeting.work = &work;
    lock.unlock();
    meeting.changed.notify_all();
    work();
    lock.lock();
    meeting.is_closed = true;
    while (!meeting.changed.wait_for(lock, pause, [&] { return meeting.working == 0; })) {
      lock.unlock();
      if (while_waiting) while_waiting();
      lock.lock();
    }
  } catch (...) {
    dismiss();
    throw;
  }
  if (meeting.thrown) std::rethrow_exception(meeting.thrown);
}

// A helper that couldn't report a failure leaves the work to the others.
void Crew::help(Meeting& meeting, unsigned number) {
  if (!prepare_to_throw()) return;
  std::unique_lock lock(meeting.mutex);
  meeting.changed.wait(lock, [&] { return meeting.work != nullptr || meeting.is_closed; });
  if (meeting.is_closed) return;
  meeting.has_begun[number] = true;
  ++meeting.working;
  lock.unlock();
  std::exception_ptr thrown;
  try {
    (*meeting.work)();
  } catch (...) {
    thrown = std::current_exception();
  }
  lock.lock();
  if (!meeting.thrown) meeting.thrown = thrown;
  --meeting.working;
  meeting.changed.notify_all();
}

// On a busy machine a late helper may wait milliseconds for a core, only to end. It does that by itself.
void Crew::dismiss() {
  std::unique_lock lock(meeting_->mutex);
  meeting_->is_closed = true;
  lock.unlock();
  meeting_->changed.notify_all();
  const bool may_leave = late_helpers < most_late_helpers;
  for (size_t i = 0; i < helpers_.size(); ++i) {
    if (meeting_->has_begun[i] || !may_leave) {
      helpers_[i].join();
    } else {
      ++late_helpers, ++meeting_->left_behind;
      helpers_[i].detach();
    }
  }
  helpers_.clear();
}

}  // namespace hashjit::runtime
