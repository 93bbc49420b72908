// Wipes the dead part of the stack, and the scratch registers.
#include "runtime/traces.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/process.hpp"

#if __has_attribute(zero_call_used_regs) && (defined(__x86_64__) || defined(__aarch64__))
#define HASHJIT_ZERO_REGISTERS __attribute__((zero_call_used_regs("all")))
#else
#define HASHJIT_ZERO_REGISTERS
#endif

namespace hashjit::runtime {

HASHJIT_ZERO_REGISTERS __attribute__((noinline, no_sanitize("address"))) void wipe_traces(
    size_t stack_bytes) {
  // Beyond this size the C library turns to `rep stosb`, which is slow to start.
  constexpr size_t piece = 2048;
  auto* const dead = static_cast<char*>(__builtin_alloca(stack_bytes));
  for (size_t at = 0; at < stack_bytes; at += piece) {
    size_t size = std::min(piece, stack_bytes - at);
    asm("" : "+r"(size));  // The compiler would use that instruction itself, if it knew the bound.
    std::memset(dead + at, 0, size);
  }
  asm volatile("" : : "r"(dead) : "memory");
#if defined(__x86_64__)
  // The C library copies through registers that this file is compiled without.
  if (__builtin_cpu_supports("avx512vl")) {
    asm volatile(
        ".irp n,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n vpxord %xmm\\n,%xmm\\n,%xmm\\n\n.endr");
  }
#endif
}

[[gnu::noinline]] size_t stack_end() {
  asm volatile("");  // The compiler may not take two calls for one.
  return reinterpret_cast<size_t>(__builtin_frame_address(0));
}

void wipe_signal_frames(size_t stack_bytes) {
  constexpr size_t handler = 2048;  // A handler may save the registers that it finds below the frame.
  const size_t room = signal_frame_size() + handler;
  const std::span<char> other = signal_stack();
  std::ranges::fill(other.last(std::min(room, other.size())), 0);
  wipe_traces(stack_bytes + room);
}

}  // namespace hashjit::runtime
