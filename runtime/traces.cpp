// Wipes the dead part of the stack, and the scratch registers.
#include "runtime/traces.hpp"

#include <alloca.h>

#include <cstring>

#if __has_attribute(zero_call_used_regs) && (defined(__x86_64__) || defined(__aarch64__))
#define HASHJIT_ZERO_REGISTERS __attribute__((zero_call_used_regs("all")))
#else
#define HASHJIT_ZERO_REGISTERS
#endif

namespace hashjit::runtime {

HASHJIT_ZERO_REGISTERS __attribute__((noinline, no_sanitize("address"))) void wipe_traces(
    size_t stack_bytes) {
  void* const dead = alloca(stack_bytes);
  std::memset(dead, 0, stack_bytes);
  asm volatile("" : : "r"(dead) : "memory");
#if defined(__x86_64__)
  // The C library copies through registers that this file is compiled without.
  if (__builtin_cpu_supports("avx512vl")) {
    asm volatile(
        ".irp n,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n vpxord %xmm\\n,%xmm\\n,%xmm\\n\n.endr");
  }
#endif
}

}  // namespace hashjit::runtime
