// Locks for a library that lives in someone else's process, which may fork or cancel a thread at any time.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

namespace hashjit::runtime {

// Puts off a `pthread_cancel` of this thread. Cancelling unwinds the stack from inside a system call, which
// neither a destructor nor another library's code survives.
class NoCancellation {
 public:
  NoCancellation();
  NoCancellation(const NoCancellation&) = delete;
  NoCancellation& operator=(const NoCancellation&) = delete;
  ~NoCancellation();

  // Runs a caller's callback. Where cancelling runs destructors, the thread may be cancelled in it as before.
  void lifted_for(const std::function<void()>& callback) const;

 private:
  int before_ = 0;
};

// The one lock for the process's short lists. `fork` waits for it, so a child finds none of them half
// changed. The lock isn't recursive, and nothing slow may run under it.
class ProcessLock {
 public:
  ProcessLock();
  ProcessLock(const ProcessLock&) = delete;
  ProcessLock& operator=(const ProcessLock&) = delete;
  ~ProcessLock();

 private:
  NoCancellation no_cancellation_;
};

// Makes `fork` wait, and nothing else, around calls into a library whose own locks a child would inherit.
// A thread holds at most one.
class ForkDelay {
 public:
  ForkDelay();
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;
  ~ForkDelay();

 private:
  NoCancellation no_cancellation_;
};

// A lock for slow work. `fork` doesn't wait for it, and a child finds it free, since its holder is gone.
class SlowLock {
 public:
  void lock();
  void unlock();

 private:
  std::atomic<uint32_t> held_in_ = 0;  // the generation of the process whose thread holds it, or 0
};

// A value that is slow to make, and that the first thread to ask for it makes. Only threads that ask for the
// same value wait. The value appears in one step, so a child of `fork` has all of it, or makes it again.
template <class Value>
class Once {
 public:
  // The value, or null if it isn't made yet.
  [[nodiscard]] const Value* find() const { return value_.load(std::memory_order_acquire); }

  // `make` gives a std::shared_ptr or a std::unique_ptr. If it throws, the next call tries again.
  template <class Make>
  const Value& get(const Make& make) const {
    const Value* value = find();
    return value != nullptr ? *value : first_get(make);
  }

 private:
  template <class Make>
  [[gnu::noinline]] const Value& first_get(const Make& make) const {
    const NoCancellation no_cancellation;
    const std::lock_guard lock(lock_);
    if (find() == nullptr) {
      owner_ = make();
      value_.store(owner_.get());
    }
    return *owner_;
  }

  mutable std::atomic<const Value*> value_ = nullptr;  // publishes `owner_`
  mutable std::shared_ptr<const Value> owner_;
  mutable SlowLock lock_;
};

// Has every later `fork` call those handlers that aren't null. Returns whether that could be arranged.
bool call_around_fork(void (*before)(), void (*in_parent)(), void (*in_child)());

}  // namespace hashjit::runtime
