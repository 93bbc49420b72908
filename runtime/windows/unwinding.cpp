// Calls System V code from Windows' convention.
#include "runtime/unwinding.hpp"

namespace hashjit::runtime {

asm(R"(
.text
.balign 16
.seh_proc call_with_frame_pointer
call_with_frame_pointer:
  push %rbp
  .seh_pushreg %rbp
  mov %rsp, %rbp
  .seh_setframe %rbp, 0
  .seh_endprologue
  call *%rdx
  pop %rbp
  ret
.seh_endproc
)");

extern "C" [[gnu::sysv_abi]] void call_with_frame_pointer(const void* first, uint64_t second, void (*code)());

// A kernel's unwind data restores only rbp. With every other register saved here, a program that catches a
// fault in its own buffer, as in a mapped file, finds them all as they were.
void hashjit_call_generated(const void* first, uint64_t second, void (*code)()) {
  call_with_frame_pointer(first, second, code);
  asm volatile("" : : : "rbx", "r12", "r13", "r14", "r15");
}

}  // namespace hashjit::runtime
