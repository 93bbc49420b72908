// Lets Python's threads share an object that the library allows only one of them to change.
#pragma once

#include <mutex>

#include "gil.hpp"

namespace hashjit::python {

// The GIL alone guards short work, unless a thread is visiting the object without the GIL. No thread waits
// for the lock while it has the GIL, so they can't deadlock. The lock is recursive, since a signal's handler
// runs in the middle of a change and may read the object.
class Turnstile {
 public:
  Turnstile() = default;
  // An object moves only on its way to Python, before any other thread can see it.
  Turnstile(Turnstile&& /*unused*/) noexcept {}

  // A `Visit` begins and ends with the GIL. Between those, the thread may give that up and `wait`.
  class Visit {
   public:
    explicit Visit(Turnstile& turnstile) : turnstile_(turnstile) { ++turnstile_.visits_; }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() { --turnstile_.visits_; }

   private:
    Turnstile& turnstile_;
  };

  std::unique_lock<std::recursive_timed_mutex> wait() {
    std::unique_lock lock(mutex_, std::try_to_lock);
    while (!lock && !lock.try_lock_for(std::chrono::milliseconds(50))) hear_signals();
    return lock;
  }

  // Whether a thread that has the GIL may hash so many bytes into the object, with no more ado.
  [[nodiscard]] bool is_open_for(size_t size) const { return size <= short_size && visits_ == 0; }

  // Does `work` with the object to itself, and without the GIL if it hashes many bytes or has to wait.
  template <class Work>
  auto locked(Work work, size_t size = 0) {
    if (is_open_for(size)) return work();
    const Visit visit(*this);
    return without_gil([&] {
      const auto lock = wait();
      return work();
    });
  }

  // A `Change` lives, inside `locked` or under the lock, for as long as the object is being changed.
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
  std::recursive_timed_mutex mutex_;
  size_t visits_ = 0;
  bool changing_ = false;
};

}  // namespace hashjit::python
