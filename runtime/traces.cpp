// Wipes the dead part of the stack, and the scratch registers.
#include "runtime/traces.hpp"

#include <alloca.h>
#include <sys/auxv.h>

#include <algorithm>
#include <csignal>
#include <cstring>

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
  auto* const dead = static_cast<char*>(alloca(stack_bytes));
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
  // Linux has told the frame's size since the first CPUs that need more than `usual_frame`. A handler may
  // save the registers that it finds below that.
  constexpr size_t usual_frame = 5120, handler = 2048;
  const size_t room = std::max<size_t>(getauxval(AT_MINSIGSTKSZ), usual_frame) + handler;
  if (stack_t other; sigaltstack(nullptr, &other) == 0 && (other.ss_flags & (SS_DISABLE | SS_ONSTACK)) == 0) {
    const size_t size = std::min(room, other.ss_size);
    std::memset(static_cast<char*>(other.ss_sp) + other.ss_size - size, 0, size);
  }
  wipe_traces(stack_bytes + room);
}

}  // namespace hashjit::runtime
