#include "tests/targets/watch.hpp"

#include <algorithm>

namespace hashjit::test {
namespace {

static_assert(offsetof(Watch, kernel) == 256 && offsetof(Watch, caller_stack) == 264 &&
              offsetof(Watch, vectors) == 320);

#ifdef __x86_64__

asm(R"(
  .text
  .globl call_watched, call_watched_end
  .macro each_register action
    .set at, 0
    .irp name, rdi, rsi, rax, rcx, rdx, r8, r9, r10, r11, rbx, rbp, r12, r13, r14, r15
      \action \name
      .set at, at + 8
    .endr
  .endm
  .macro load_register name
    mov at(%rsp), %\name
  .endm
  .macro store_register name
    mov %\name, at(%rsp)
  .endm
  .macro vector_state action
    mov $0xE7, %eax
    xor %edx, %edx
    \action 320(%rsp)
  .endm
call_watched:
  .irp name, rbx, rbp, r12, r13, r14, r15
    push %\name
  .endr
  mov %rsp, 264(%rdi)
  mov %rdi, %rsp
  vector_state xrstor
  each_register load_register
  call *256(%rsp)
  each_register store_register
  vector_state xsave
  mov 264(%rsp), %rsp
  .irp name, r15, r14, r13, r12, rbp, rbx
    pop %\name
  .endr
  ret
call_watched_end:
)");

constexpr size_t return_address_words = 1;
bool keeps_general(size_t index) { return index >= 9; }
bool keeps_vector_word(size_t /*index*/) { return false; }
// The rest of an XSAVE area is x87 state and a header.
bool is_vector_word(size_t index) { return (index >= 160 / 8 && index < 416 / 8) || index >= 576 / 8; }

// An empty header asks for zeros in every register. MXCSR is read regardless.
void prepare_vectors(Watch& watch) { watch.vectors[3] = 0x1F80; }

#elif defined(__aarch64__)

asm(R"(
  .text
  .globl call_watched, call_watched_end
  .macro each_register action, base, skip
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
      .if \n < 30
        \action x\n, [sp, \base + 8 * \n]
      .endif
      \action q\n, [sp, \base + \skip + 16 * \n]
    .endr
  .endm
  .balign 4
call_watched:
  sub sp, sp, 768
  each_register str, 0, 256
  str x30, [sp, 240]
  mov x1, sp
  str x1, [x0, 264]
  mov sp, x0
  each_register ldr, 0, 320
  ldr x30, [sp, 256]
  blr x30
  each_register str, 0, 320
  ldr x1, [sp, 264]
  mov sp, x1
  each_register ldr, 0, 256
  ldr x30, [sp, 240]
  add sp, sp, 768
  ret
call_watched_end:
)");

constexpr size_t return_address_words = 0;
// x18 belongs to the platform.
bool keeps_general(size_t index) { return index >= 18; }
bool keeps_vector_word(size_t index) { return index >= 2 * 8 && index < 2 * 16 && index % 2 == 0; }
bool is_vector_word(size_t index) { return index < 2 * 32; }

void prepare_vectors(Watch& watch) {
  for (size_t i = 0; is_vector_word(i); ++i) watch.vectors[i] = 0xCA11'AB1E'7EC7'0000 + i;
}

#endif

}  // namespace

Watch::Watch(uint64_t kernel_address, uint64_t lanes, uint64_t count)
    : general{lanes, count}, kernel(kernel_address) {
  for (size_t i = 2; i < general.size(); ++i) general[i] = 0xCA11'AB1E'6E4E'0000 + i;
  prepare_vectors(*this);
}

std::string lost_register(const Watch& before, const Watch& after) {
  for (size_t i = 0; i < before.general.size(); ++i) {
    if (keeps_general(i) && after.general[i] != before.general[i])
      return "general register " + std::to_string(i);
  }
  for (size_t i = 0; i < before.vectors.size(); ++i) {
    if (keeps_vector_word(i) && after.vectors[i] != before.vectors[i])
      return "vector word " + std::to_string(i);
  }
  return "";
}

std::string written_beyond(size_t frame_size, std::span<const uint64_t> stack) {
  const auto lowest = std::ranges::find_if(stack, [](uint64_t word) { return word != stack_canary; });
  const size_t used = 8 * (stack.end() - lowest);
  return used <= frame_size + 8 * return_address_words ? "" : std::to_string(used) + " bytes of stack";
}

std::string data_left(const Watch& before, const Watch& after, std::span<const uint64_t> stack) {
  const auto is_new = [&](uint64_t word) {
    return word != 0 && word != stack_canary && std::ranges::count(before.general, word) == 0 &&
           std::ranges::count(before.vectors, word) == 0;
  };
  for (size_t i = 0; i < after.general.size(); ++i) {
    if (is_new(after.general[i])) return "general register " + std::to_string(i);
  }
  for (size_t i = 0; i < after.vectors.size(); ++i) {
    if (is_vector_word(i) && is_new(after.vectors[i])) return "vector word " + std::to_string(i);
  }
  for (size_t i = 0; i + return_address_words < stack.size(); ++i) {
    if (is_new(stack[i])) return "the stack, " + std::to_string(8 * (stack.size() - i)) + " bytes down";
  }
  return "";
}

}  // namespace hashjit::test
