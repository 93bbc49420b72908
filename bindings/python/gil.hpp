// Long calls run without the GIL. They take it back now and then to hear signals, and they survive the
// interpreter's exit.
#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <chrono>
#include <ctime>
#include <hashjit/hashjit.hpp>

namespace hashjit::python {

// Makes a call to Python's C API that may take the GIL. Once the interpreter is exiting, Python before 3.14
// ends any other thread that asks for the GIL by unwinding its stack, which C++ frames answer with an abort.
// So the thread sleeps here until the process is gone, as it does from 3.14 on.
template <class Call>
auto parking_at_exit(Call call) {
  try {
    return call();
  } catch (...) {
    for (;;) pause();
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
    if (!now && coarse_time() < self->due_) return false;
    self->acquire();
    const std::unique_ptr<Released, void (*)(Released*)> afterwards(self,
                                                                    [](Released* it) { it->release(); });
    return PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0 || !also();
  }

 private:
  // The precise clock would add 2% to a call of a few KiB.
  static std::chrono::nanoseconds coarse_time() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

  void release() {
    due_ = coarse_time() + std::chrono::milliseconds(100);
    state_ = PyEval_SaveThread();
    current = this;
  }
  void acquire() {
    current = nullptr;
    parking_at_exit([this] { PyEval_RestoreThread(state_); });
  }

  static inline thread_local Released* current = nullptr;
  PyThreadState* state_ = nullptr;
  std::chrono::nanoseconds due_{};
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
