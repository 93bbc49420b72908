// Lets Python's threads share an object that the library allows only one of them to change.
#pragma once

#include <mutex>

#include "gil.hpp"

namespace hashjit::python {

// No thread waits for the lock while it has the GIL, so they can't deadlock. The lock is recursive, since a
// signal's handler runs in the middle of a change and may read the object.
class Turnstile {
 public:
  // Call this without the GIL.
  std::unique_lock<std::recursive_timed_mutex> wait() {
    std::unique_lock lock(*mutex_, std::defer_lock);
    while (!lock.try_lock_for(std::chrono::milliseconds(50))) hear_signals();
    return lock;
  }

  // Does `work` under the lock, and without the GIL if it hashes many bytes or has to wait.
  template <class Work>
  auto locked(Work work, size_t size = 0) {
    if (size <= short_size) {
      if (const std::unique_lock lock(*mutex_, std::try_to_lock); lock) return work();
    }
    return without_gil([&] {
      const auto lock = wait();
      return work();
    });
  }

  // A `Change` lives, under the lock, for as long as the object is being changed.
  class Change {
   public:
    explicit Change(Turnstile& turnstile) : changing_(turnstile.changing_) {
      if (changing_)
        throw std::runtime_error("a signal's handler can't update the object that it interrupted");
      changing_ = true;
    }
    Change(const Change&) = delete;
    Change& operator=(const Change&) = delete;
    ~Change() { changing_ = false; }

   private:
    bool& changing_;
  };

  template <class Work>
  void change(Work work, size_t size = 0) {
    locked(
        [&] {
          const Change change(*this);
          work();
        },
        size);
  }

 private:
  std::unique_ptr<std::recursive_timed_mutex> mutex_ = std::make_unique<std::recursive_timed_mutex>();
  bool changing_ = false;
};

}  // namespace hashjit::python
