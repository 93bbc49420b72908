// Tells, with no system call, whether this thread may have handled a signal.
#pragma once

#include <atomic>

namespace hashjit::runtime {

// A watch sets a mark of the thread's, which the system clears when it interrupts the thread. Watches may
// nest: one that finds another at work leaves the mark to it.
class SignalWatch {
 public:
  SignalWatch();
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch() {
    if (is_outermost_) *mark_ = nullptr;
  }

  // A thread that has no mark can't know.
  [[nodiscard]] bool may_have_seen_one() const {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return mark_ == nullptr || *mark_ != value_;
  }

 private:
  const void* volatile* mark_ = nullptr;
  const void* value_ = nullptr;
  bool is_outermost_ = false;
};

}  // namespace hashjit::runtime
