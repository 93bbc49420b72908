// Long calls run without the GIL. They take it back now and then to hear signals, and they survive the
// interpreter's exit.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <hashjit/hashjit.hpp>
#include <optional>
#include <thread>

namespace hashjit::python {

// Makes a call to Python's C API that may take the GIL. Once the interpreter is exiting, Python before 3.14
// ends any other thread that asks for the GIL by unwinding its stack, which C++ frames answer with an abort.
// So the thread sleeps here until the process is gone, as it does from 3.14 on.
template <class Call>
auto parking_at_exit(Call call) {
  try {
    return call();
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

// A thread is without the GIL while its `Released` lives.
class Released {
 public:
  Released() { release(); }
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;
  ~Released() { acquire(); }

  // Runs the signals' handlers and then `also`, which returns false if it raised. Returns whether anything
  // raised, and leaves that exception set. Taking the GIL can mean a wait of milliseconds, so unless `now`
  // is set this does so only ten times a second. Where the thread holds the GIL, it does nothing.
  template <class Also>
  static bool interrupted(bool now, Also also) {
    Released* const self = current;
    if (self == nullptr) return false;
    if (!now && !self->is_due()) return false;
    self->acquire();
    const std::unique_ptr<Released, void (*)(Released*)> afterwards(self, [](Released* it) {
      it->last_heard_ = Clock::now();
      it->release();
    });
    return PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0 || !also();
  }

 private:
  using Clock = std::chrono::steady_clock;

  // The wait starts at the first question, since reading the clock would add 2% to a call of a few KiB.
  bool is_due() {
    const Clock::time_point now = Clock::now();
    if (!last_heard_) last_heard_ = now;
    return now - *last_heard_ >= std::chrono::milliseconds(100);
  }

  void release() {
    state_ = PyEval_SaveThread();
    current = this;
  }
  void acquire() {
    current = nullptr;
    parking_at_exit([this] { PyEval_RestoreThread(state_); });
  }

  static inline thread_local Released* current = nullptr;
  PyThreadState* state_ = nullptr;
  std::optional<Clock::time_point> last_heard_;
};

inline bool interrupted() {
  return Released::interrupted(false, [] { return true; });
}

// The module's translator lets the handler's own exception through in place of this one.
inline Error cancellation() { return {HASHJIT_CANCELLED, "the call was interrupted"}; }

inline void hear_signals() {
  if (interrupted()) throw cancellation();
}

// Up to this many bytes, handing the GIL over costs more than hashing them.
inline constexpr size_t short_size = 2048;

template <class Work>
auto without_gil(Work work) {
  const Released released;
  return work();
}

template <class Work>
auto without_gil_if_long(size_t size, Work work) {
  return size <= short_size ? work() : without_gil(work);
}

}  // namespace hashjit::python
