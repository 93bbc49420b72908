// Small kernels with one fault each, beside twins that have none.
#include <doctest/doctest.h>

#include <span>

#include "tests/audit/binutils.hpp"

namespace {

using namespace hashjit;
using audit::Arch;

// `|` stands before the instruction at fault, and `cause` is part of the finding. A return is added.
struct Planted {
  std::string_view code;
  std::string_view cause = {};
};

constexpr std::string_view branch = "branch depends on a secret", address = "address depends on a secret",
                           unlisted = "list of fixed-time", wild = "could hit the stack or the lane table",
                           frame = "outside its own frame", table = "writes to the lane table",
                           lost = "may not return", moved = "may not restore the stack",
                           escapes = "leaves the code";

// rdx is the input, r8 the output and rax a word of the input.
constexpr std::string_view x86_opening = "mov rdx,[rdi+8]; mov r8,[rdi+24]; mov rax,[rdx];";
constexpr auto x86_kernels = std::to_array<Planted>({
    // Branches, look-ups and divides.
    {"test eax,eax; |jz 1f; nop; 1:", branch},
    {"test esi,esi; jz 1f; nop; 1:"},
    {"cmp byte ptr [rdx],0; |jz 1f; 1:", branch},
    {"cmp rbx,0; |jz 1f; 1:", branch},
    {"|jz 1f; 1:", branch},
    {"movzx eax,al; lea rcx,[rip]; |mov eax,[rcx+4*rax]", address},
    {"movzx eax,sil; lea rcx,[rip]; mov eax,[rcx+4*rax]"},
    {"lea ecx,[rsi+2*rax]; |mov eax,[rdx+rcx]", address},
    {"|mov [r8+rax],esi", address},
    {"|vpaddd ymm0,ymm0,[rax]", address},
    {"|div ecx", unlisted},
    {"|vdivps ymm0,ymm0,ymm1", unlisted},
    // A size in the lane table may make a mask or an address, and one in a buffer may not.
    {"movzx ecx,word ptr [rdi+16]; shrx rcx,rsi,rcx; kmovq k1,rcx; vmovdqu8 zmm0{k1},[rdx]"},
    {"|shrx rcx,rsi,rax", "secret mask"},
    {"cmp word ptr [rdi+16],8; cmovg rdx,r8; mov eax,[rdx]"},
    {"cmp ax,8; cmovg rdx,r8; |mov eax,[rdx]", address},
    {"prefetcht0 [rdx+128]"},
    {"|prefetcht0 [rdx+rax]", address},
    // By way of a spill.
    {"sub rsp,24; mov [rsp+8],rax; mov rcx,[rsp+8]; |mov eax,[rdx+rcx]; add rsp,24", address},
    {"sub rsp,24; mov [rsp+8],rsi; mov rcx,[rsp+8]; mov eax,[rdx+rcx]; add rsp,24"},
    {"push rax; pop rcx; dec rcx; |jnz 1f; 1:", branch},
    {"push r8; add qword ptr [rsp],64; pop rcx; mov [rcx],eax"},
    {"push r8; add [rsp],rax; pop rcx; |mov [rcx],eax", address},
    {"push rdx; mov [rsp+7],al; pop rcx; |mov eax,[rcx]", address},
    {"push rdx; mov [rsp-1],ax; pop rcx; |mov eax,[rcx]", address},
    {"push rdx; mov [rsp-2],ax; pop rcx; mov eax,[rcx]"},
    {"push rax; mov [rsp],esi; pop rcx; |mov eax,[rdx+rcx]", address},
    {"push rdx; vmovdqu64 [rsp-63],zmm0; pop rcx; |mov eax,[rcx]", address},
    {"push rdx; vmovdqu64 [rsp-64],zmm0; pop rcx; mov eax,[rcx]"},
    {"mov [rsp-72],rdx; lea rcx,[rsp-8]; vmovdqu64 [rcx-64],zmm0; mov rcx,[rsp-72]; |mov eax,[rcx]", address},
    {"mov rcx,[rsp-8]; |mov eax,[rcx]", address},
    {"mov [r8],rdx; mov rcx,[r8]; |mov eax,[rcx]", address},
    // A realigned frame, which meets what was pushed in only some alignments of the caller's stack.
    {"push rbp; mov rbp,rsp; and rsp,-64; mov [rsp-8],r8; mov rcx,[rsp-8]; mov [rcx],eax; mov rsp,rbp; pop "
     "rbp"},
    {"mov rcx,rsp; and rcx,-64; mov [rcx-8],rdx; mov [rsp-48],rax; mov rcx,[rcx-8]; |mov eax,[rcx]", address},
    // Two pointers that trade places, into the frame and into the lane table.
    {"push rdx; lea rcx,[rsp-16]; lea r9,[rsp-8]; 1: mov [rcx],rax; mov r10,rcx; mov rcx,r9; mov r9,r10; dec "
     "rsi; "
     "jnz 1b; pop rcx; mov eax,[rcx]"},
    {"push rdx; lea rcx,[rsp-8]; mov r9,rsp; 1: mov [rcx],rax; mov r10,rcx; mov rcx,r9; mov r9,r10; dec rsi; "
     "jnz 1b; pop rcx; |mov eax,[rcx]",
     address},
    {"lea r9,[rdi+8]; 1: mov rcx,[rdi+16]; mov eax,[rcx]; mov r10,rdi; mov rdi,r9; mov r9,r10; dec rsi; jnz "
     "1b"},
    {"lea r9,[rdi+4096]; 1: mov rcx,[rdi]; |mov eax,[rcx]; mov r10,rdi; mov rdi,r9; mov r9,r10; dec rsi; jnz "
     "1b",
     address},
    // Only on a later iteration, or on one path.
    {"xor ecx,ecx; xor r9d,r9d; 1: |mov r10,[rdx+r9]; mov r9,rcx; mov rcx,rax; dec rsi; jnz 1b", address},
    {"push rsi; 1: mov rcx,[rsp]; |mov r9,[rdx+rcx]; mov [rsp],rax; dec rsi; jnz 1b; pop rcx", address},
    {"dec rsi; jz 1f; mov rax,rsi; 1: |mov eax,[rdx+rax]", address},
    {"dec rsi; jz 2f; 1: mov [r8],eax; add r8,32; sub rsi,1; jnz 1b; 2: mov [r8],eax"},
    // Writes that keep part of the old value.
    {"mov al,0; |mov eax,[rdx+rax]", address},
    {"mov ax,si; |mov eax,[rdx+rax]", address},
    {"xor ax,ax; |mov eax,[rdx+rax]", address},
    {"xor al,ah; |jz 1f; 1:", branch},
    {"xor eax,eax; mov eax,[rdx+rax]"},
    {"mov eax,esi; mov eax,[rdx+rax]"},
    {"test esi,esi; setz al; |mov eax,[rdx+rax]", address},
    {"test esi,esi; cmovz rax,rsi; |mov eax,[rdx+rax]", address},
    {"test eax,eax; cmovz rdx,r8; |mov eax,[rdx]", address},
    {"vmovdqu ymm0,[rdx]; pxor xmm0,xmm0; vextracti128 xmm0,ymm0,1; vmovq rcx,xmm0; |mov eax,[rcx]", address},
    {"add eax,eax; dec rsi; |jb 1f; 1:", branch},
    {"add eax,eax; dec rsi; jnz 1f; 1:"},
    {"add eax,eax; ror rsi,1; |jnz 1f; 1:", branch},
    {"add eax,eax; shl rsi,0; |jnz 1f; 1:", branch},
    {"mov ecx,esi; add eax,eax; shl rsi,cl; |jnz 1f; 1:", branch},
    {"add eax,eax; imul rsi,rsi; |jnz 1f; 1:", branch},
    {"add eax,eax; adc rdx,0; |mov eax,[rdx]", address},
    // Stores that could change what is public.
    {"|mov [rdi+8],rax", table},
    {"|mov [rsp+8],rax", frame},
    {"|mov [rsp-4],rax", frame},
    {"|mov [rsp+rsi-64],rax", wild},
    {"|mov [rsi],rax", wild},
    {"|mov [rip],rax", wild},
    {"mov rcx,rsp; sub rcx,r8; |mov [r8+rcx],rax", wild},
    {"mov rcx,rsp; xor rcx,64; |mov [rcx],rax", wild},
    {"mov ecx,r8d; |mov [rcx],rax", wild},
    {"dec rsi; jz 1f; lea r8,[rsp-8]; 1: |mov [r8],rax", wild},
    {"mov rcx,[rdi+32]; |mov eax,[rcx]", address},
    // Masks, and accesses that no operand shows.
    {"kmovw k1,eax; |vmovdqu32 zmm0{k1},[rdx]", "secret mask"},
    {"kmovw k1,esi; vmovdqu32 zmm0{k1},[rdx]"},
    {"|vpgatherdd ymm0,[rdx+ymm1],ymm2", unlisted},
    {"|movsd", unlisted},
    {"|.byte 0x0f,0x18,0x20", unlisted},
    {"nop dword ptr [rax]"},
    {"|xlatb", unlisted},
    {"|mov fs:[r8],eax", unlisted},
    {"|mov [r8d],eax", unlisted},
    {"|mov ds,eax", unlisted},
    // Control flow.
    {"|jmp rdx", "can't be followed"},
    {"|jmp [rdx]", "can't be followed"},
    {"|ret 8", "can't be followed"},
    {"|retfq", "can't be followed"},
    {"|call 1f; 1:", unlisted},
    {"|jrcxz 1f; 1:", unlisted},
    {"push rax; |", lost},
    {"mov rcx,[rsp]; push rcx; |", moved},
    {"|jmp .+100", escapes},
    {"|jmp .-100", escapes},
    {"|.byte 6", "no instruction"},
    {"jmp .+3; .byte 0xb8; |div ecx; nop; nop", unlisted},
});

// x2 is the input, x3 the output and x4 a word of the input.
constexpr std::string_view a64_opening = "ldr x2,[x0,8]; ldr x3,[x0,24]; ldr x4,[x2];";
constexpr auto a64_kernels = std::to_array<Planted>({
    // Branches, look-ups and divides.
    {"|cbz w4,1f; 1:", branch},
    {"|tbnz x4,40,1f; 1:", branch},
    {"cmp x1,x4; |b.ne 1f; 1:", branch},
    {"tst w4,1; |b.ne 1f; 1:", branch},
    {"cmp x4,0; subs x1,x1,1; b.ne 1f; 1: cbz x1,2f; 2:"},
    {"cmp x4,0; sub x1,x1,1; |b.ne 1f; 1:", branch},
    {"|cbz x19,1f; 1:", branch},
    {"adr x5,.; and w4,w4,255; |ldr w4,[x5,w4,uxtw 2]", address},
    {"adr x5,.; and w4,w1,255; ldr w4,[x5,w4,uxtw 2]"},
    {"add x3,x3,x4,lsr 60; |str q0,[x3]", address},
    {"ld1 {v0.4s},[x2],x4; |ld1 {v0.4s},[x2]", address},
    {"|udiv w4,w4,w1", unlisted},
    {"|fdiv d0,d0,d1", unlisted},
    // By way of a spill.
    {"str x4,[sp,-16]!; ldr x5,[sp],16; |ldrb w4,[x2,x5]", address},
    {"str x1,[sp,-16]!; ldr x5,[sp],16; ldrb w4,[x2,x5]"},
    {"stp x3,x4,[sp,-16]!; ldp x5,x6,[sp],16; str x6,[x5]; |cbz x6,1f; 1:", branch},
    {"stp x29,x30,[sp,-16]!; mov x30,x4; ldp x29,x30,[sp],16"},
    {"stur x2,[sp,-8]; sturb w4,[sp,-1]; ldur x2,[sp,-8]; |ldr x4,[x2]", address},
    {"stur x2,[sp,-8]; stp q0,q1,[sp,-32]; ldur x2,[sp,-8]; |ldr x4,[x2]", address},
    {"stur x2,[sp,-8]; sub x5,sp,71; st1 {v0.4s-v3.4s},[x5]; ldur x2,[sp,-8]; |ldr x4,[x2]", address},
    {"stur x2,[sp,-8]; sub x5,sp,72; st1 {v0.4s-v3.4s},[x5]; ldur x2,[sp,-8]; ldr x4,[x2]"},
    {"sub sp,sp,17,lsl 12; mov x5,8; movk x5,1,lsl 16; str x3,[sp,x5]; add x6,sp,16,lsl 12; ldr x7,[x6,8];"
     "str x4,[x7]; add sp,sp,17,lsl 12"},
    {"mov x29,sp; sub x9,sp,64; and sp,x9,-32; str x3,[sp]; ldr x5,[sp]; str x4,[x5]; mov sp,x29"},
    // Only on a later iteration, or on one path.
    {"mov x5,0; mov x6,0; 1: |ldr x7,[x2,x6]; mov x6,x5; mov x5,x4; subs x1,x1,1; b.ne 1b", address},
    {"cbz x1,1f; mov x4,0; 1: |ldr x4,[x2,x4]", address},
    {"1: ldp x4,x5,[x2],16; stp x4,x5,[x3],16; subs x1,x1,1; b.ne 1b"},
    // Writes that keep part of the old value.
    {"movk x4,0; |ldr x4,[x2,x4]", address},
    {"bfi x4,x1,0,32; |ldr x4,[x2,x4]", address},
    {"mov w4,w1; ldr x4,[x2,x4]"},
    {"ldr q0,[x2]; mov v0.d[0],x1; mov x5,v0.d[1]; |ldr x4,[x2,x5]", address},
    {"cmp x4,0; csel x2,x2,x3,eq; |ldr x4,[x2]", address},
    {"cmp x4,0; adc x2,x2,xzr; |ldr x4,[x2]", address},
    // Stores that could change what is public.
    {"|str x4,[x0,8]", table},
    {"|str x4,[sp]", frame},
    {"sub x5,sp,x1; |str x4,[x5]", wild},
    {"mov x5,sp; sub x5,x5,x3; |str x4,[x3,x5]", wild},
    {"mov w5,w3; |str x4,[x5]", wild},
    {"ldp x5,x6,[x0,24]; ldr x4,[x5]; |ldr x4,[x6]", address},
    {"|stlr x4,[x3]", unlisted},
    // Control flow.
    {"|br x2", unlisted},
    {"|bl 1f; 1:", unlisted},
    {"|svc 0", unlisted},
    {"mov x30,x2; |", lost},
    {"add x30,x30,4; |", lost},
    {"add sp,sp,x4; |", moved},
    {"sub sp,sp,16; |", moved},
    {"|b .+400", escapes},
});

void check_planted(Arch arch, std::string_view opening, std::span<const Planted> kernels) {
  const std::string what = "planted leaks for " + std::string(to_string(arch));
  const test::Binutils binutils(arch);
  if (!binutils.present_or_skip(what)) return;
  for (const Planted& kernel : kernels) {
    std::string text = std::string(opening).append(kernel.code);
    INFO(text);
    const size_t mark = text.find('|');
    mark == std::string::npos ? text.append("; fault:") : text.replace(mark, 1, "fault: ");
    // Two bytes after the code say where the fault is.
    const test::Bytes bytes = binutils.assemble("start:" + text + "; ret; .short fault - start");
    const size_t size = bytes.size() - 2;
    const audit::Report report = audit::check(arch, bytes, size, 1);
    const std::string first = report.findings.empty() ? "none" : to_string(report.findings[0]);
    INFO(first);
    CHECK(report.findings.size() == (kernel.cause.empty() ? 0 : 1));
    if (report.findings.empty()) continue;
    CHECK(report.findings[0].offset == bytes[size]);
    CHECK(report.findings[0].cause.find(kernel.cause) != std::string::npos);
  }
}

}  // namespace

TEST_CASE("planted x86-64 leaks are each found") { check_planted(Arch::x86_64, x86_opening, x86_kernels); }

TEST_CASE("planted AArch64 leaks are each found") { check_planted(Arch::aarch64, a64_opening, a64_kernels); }

TEST_CASE("a finding names the offset, the instruction and the cause") {
  const test::Bytes a64 = test::from_hex("1f2003d58408c11ac0035fd6");
  CHECK(to_string(audit::check(Arch::aarch64, a64, a64.size(), 1).findings.at(0)) ==
        "0x4: udiv [1ac10884]: it isn't on the list of fixed-time instructions");
  const test::Bytes x86 = test::from_hex("908b00c3");
  CHECK(to_string(audit::check(Arch::x86_64, x86, x86.size(), 1).findings.at(0)) ==
        "0x1: mov eax, [rax]: the address depends on a secret");
}

TEST_CASE("code that is cut short doesn't pass") {
  const test::Bytes nop_ret = test::from_hex("1f2003d5c0035fd6");
  CHECK(audit::check(Arch::aarch64, nop_ret, 8, 1).findings.empty());
  for (size_t size = 1; size < 8; ++size)
    CHECK(audit::check(Arch::aarch64, nop_ret, size, 1).findings.size() == 1);
  for (const size_t size : {0, 9})
    CHECK_THROWS_AS(audit::check(Arch::aarch64, nop_ret, size, 1), std::invalid_argument);
}
