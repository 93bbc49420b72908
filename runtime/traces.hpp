// Compiled code leaves copies of a key where no variable names them: in spill slots and in registers. A
// signal then copies those registers to the stack.
#pragma once

#include <cstddef>

#include "runtime/signal_watch.hpp"

namespace hashjit::runtime {

// Zeroes so many bytes of the stack below the caller's frame, and the registers that a call may change.
void wipe_traces(size_t stack_bytes);

// Zeroes wherever a signal's frame may lie, after work that took so many bytes of the stack.
void wipe_signal_frames(size_t stack_bytes);

// Runs `work`, which takes at most `stack_bytes` and wipes its own traces, and then wipes a signal's.
template <class Work>
void without_signal_traces(const size_t& stack_bytes, const Work& work) {
  const struct Wiper {
    const size_t& stack_bytes;
    SignalWatch watch{};
    ~Wiper() {
      if (watch.may_have_seen_one()) [[unlikely]]
        wipe_signal_frames(stack_bytes);
    }
  } wiper{stack_bytes};
  work();
}

// Runs `work` in frames of its own, which must fit `stack_bytes`, and then wipes them, whatever it throws.
template <class Work>
void without_traces(const size_t& stack_bytes, const Work& work) {
  without_signal_traces(stack_bytes, [&] {
    const struct Wiper {
      const size_t& stack_bytes;
      ~Wiper() { wipe_traces(stack_bytes); }
    } wiper{stack_bytes};
    [&]() __attribute__((noinline)) { work(); }();
  });
}

// An address just below the caller's frame.
size_t stack_end();

// Wipes after short work, whose frame is measured. Each function with a secret in a variable must be inline.
template <class Work>
void without_traces(const Work& work) {
#if defined(__NO_INLINE__) || defined(__SANITIZE_ADDRESS__)
  constexpr size_t for_callees = 8192;
#else
  constexpr size_t for_callees = 256;
#endif
  size_t stack_bytes = stack_end() + for_callees;
  without_traces(stack_bytes, [&]() __attribute__((flatten)) { stack_bytes -= stack_end(), work(); });
}

}  // namespace hashjit::runtime
