// Compiled C++ leaves copies of a key where no variable names them: in spill slots and in registers.
#pragma once

#include <cstddef>

namespace hashjit::runtime {

// Zeroes so many bytes of the stack below the caller's frame, and the registers that a call may change.
void wipe_traces(size_t stack_bytes);

// Runs `work` in frames of its own, which must fit `stack_bytes`, and then wipes them, whatever it throws.
template <class Work>
void without_traces(size_t stack_bytes, const Work& work) {
  const auto below = [&]() __attribute__((noinline)) { work(); };
  try {
    below();
  } catch (...) {
    wipe_traces(stack_bytes);
    throw;
  }
  wipe_traces(stack_bytes);
}

}  // namespace hashjit::runtime
