// Code lies in a reserved part of the library's own image, so no unwind data is registered at run time. That
// part and the calling function are in assembly, since C++ can't write unwind data.
#include "runtime/unwinding.hpp"

#include <sys/mman.h>

#include <memory>

#include "runtime/code_pages.hpp"

namespace hashjit::runtime {

#if defined(__x86_64__) || defined(__aarch64__)

// The 16 MiB are addresses only: they take no room in the file, and no memory until code is put there. Hint
// 34 is AArch64's landing pad, `bti c`.
asm(
#ifdef __x86_64__
    R"(
.macro follow_frame_pointer
  .cfi_def_cfa %rbp, 16
  .cfi_offset %rbp, -16
.endm
.macro call_with_frame_pointer
  endbr64
  push %rbp
  .cfi_def_cfa_offset 16
  mov %rsp, %rbp
  follow_frame_pointer
  call *%rdx
  pop %rbp
  .cfi_def_cfa %rsp, 8
  .cfi_restore %rbp
  ret
.endm
)"
#else
    R"(
.macro follow_frame_pointer
  .cfi_def_cfa x29, 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
.endm
.macro call_with_frame_pointer
  hint 34
  stp x29, x30, [sp, -16]!
  .cfi_def_cfa_offset 16
  mov x29, sp
  follow_frame_pointer
  blr x2
  ldp x29, x30, [sp], 16
  .cfi_def_cfa sp, 0
  .cfi_restore x29
  .cfi_restore x30
  ret
.endm
)"
#endif
    R"(
.macro hidden_function name, body:vararg
  .balign 16
  .globl \name, \name\()_end
  .hidden \name, \name\()_end
  .type \name, %function
\name:
  .cfi_startproc
  \body
  .cfi_endproc
  .size \name, . - \name
\name\()_end:
.endm
.macro reserve
  follow_frame_pointer
  .skip 16 << 20
.endm

.pushsection .text
hidden_function hashjit_call_generated, call_with_frame_pointer
.popsection
.pushsection .bss.hashjit_generated_code, "aw", %nobits
hidden_function hashjit_generated_code, reserve
.popsection
)");

extern "C" __attribute__((visibility("hidden"))) uint8_t hashjit_generated_code[],
    hashjit_generated_code_end[];

Pages built_in_pages() {
  void* start = hashjit_generated_code;
  size_t size = Pages(hashjit_generated_code, hashjit_generated_code_end).size();
  std::align(page_size(), 0, start, size);
  size -= size % page_size();
  madvise(start, size, MADV_NOHUGEPAGE);  // A huge page would take 2 MiB for the first small kernel.
  return {static_cast<uint8_t*>(start), size};
}

#else

Pages built_in_pages() { return {}; }

extern "C" void hashjit_call_generated(const void* first, uint64_t second, void (*code)()) {
  reinterpret_cast<void (*)(const void*, uint64_t)>(code)(first, second);
}

#endif

}  // namespace hashjit::runtime
