// The x86 instructions that kernels use.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "codegen/machine/code.hpp"

namespace hashjit::codegen::x86 {

// How an instruction takes its operands.
enum class Operands : uint8_t {
  binary,       // overwrites the first, unless it has a VEX or EVEX encoding
  commutative,  // and they may trade places
  unary,        // writes a register of its own
  in_place,     // overwrites the first, in every encoding
  load,
  store,
};

// Our name; the mnemonics without VEX, with VEX and with EVEX; operands; whether it has an immediate;
// its kind of work. An instruction on general registers has the first mnemonic only.
// clang-format off
#define HASHJIT_X86_OPCODES(OP)                                                                     \
  OP(load,         Mov,         None,         None,          load,        false, load)              \
  OP(load_narrow,  Movzx,       None,         None,          load,        false, load)              \
  OP(store,        Mov,         None,         None,          store,       false, store)             \
  OP(prefetch,     Prefetcht0,  None,         None,          unary,       false, load)              \
  OP(lea_frame,    Lea,         None,         None,          unary,       false, integer)           \
  OP(add,          Add,         None,         None,          commutative, false, integer)           \
  OP(add_imm,      Add,         None,         None,          binary,      true,  integer)           \
  OP(sub,          Sub,         None,         None,          binary,      false, integer)           \
  OP(sub_imm,      Sub,         None,         None,          binary,      true,  integer)           \
  OP(bit_and,      And,         None,         None,          commutative, false, integer)           \
  OP(bit_or,       Or,          None,         None,          commutative, false, integer)           \
  OP(bit_xor,      Xor,         None,         None,          commutative, false, integer)           \
  OP(bit_not,      Not,         None,         None,          in_place,    false, integer)           \
  OP(andn,         Andn,        None,         None,          unary,       false, integer)           \
  OP(shl,          Shl,         None,         None,          in_place,    true,  integer_shift)     \
  OP(shr,          Shr,         None,         None,          in_place,    true,  integer_shift)     \
  OP(sar,          Sar,         None,         None,          in_place,    true,  integer_shift)     \
  OP(shrx,         Shrx,        None,         None,          unary,       false, integer_shift)     \
  OP(cmp_cmovg,    Cmovg,       None,         None,          in_place,    true,  integer)           \
  OP(cmp_cmova,    Cmova,       None,         None,          in_place,    true,  integer)           \
  OP(ror,          Ror,         None,         None,          in_place,    true,  integer_shift)     \
  OP(rorx,         Rorx,        None,         None,          unary,       true,  integer_shift)     \
  OP(bswap,        Bswap,       None,         None,          in_place,    false, integer)           \
  OP(load_d,       Movd,        Vmovd,        Vmovd,         load,        false, vector_load)       \
  OP(load_q,       Movq,        Vmovq,        Vmovq,         load,        false, vector_load)       \
  OP(load_dq,      Movdqu,      Vmovdqu,      Vmovdqu32,     load,        false, vector_load)       \
  OP(load_masked,  None,        None,         Vmovdqu8,      in_place,    false, vector)            \
  OP(store_d,      Movd,        Vmovd,        Vmovd,         store,       false, store)             \
  OP(store_q,      Movq,        Vmovq,        Vmovq,         store,       false, store)             \
  OP(store_dq,     Movdqu,      Vmovdqu,      Vmovdqu32,     store,       false, store)             \
  OP(movd,         Movd,        Vmovd,        Vmovd,         load,        false, transfer)          \
  OP(movq,         Movq,        Vmovq,        Vmovq,         load,        false, transfer)          \
  OP(paddd,        Paddd,       Vpaddd,       Vpaddd,        commutative, false, vector)            \
  OP(paddq,        Paddq,       Vpaddq,       Vpaddq,        commutative, false, vector)            \
  OP(psubd,        Psubd,       Vpsubd,       Vpsubd,        binary,      false, vector)            \
  OP(psubq,        Psubq,       Vpsubq,       Vpsubq,        binary,      false, vector)            \
  OP(pand,         Pand,        Vpand,        Vpandd,        commutative, false, vector)            \
  OP(por,          Por,         Vpor,         Vpord,         commutative, false, vector)            \
  OP(pxor,         Pxor,        Vpxor,        Vpxord,        commutative, false, vector)            \
  OP(pandn,        Pandn,       Vpandn,       Vpandnd,       binary,      false, vector)            \
  OP(pternlog,     None,        None,         Vpternlogd,    in_place,    true,  vector_logic)      \
  OP(pslld,        Pslld,       Vpslld,       Vpslld,        binary,      true,  vector_shift)      \
  OP(psllq,        Psllq,       Vpsllq,       Vpsllq,        binary,      true,  vector_shift)      \
  OP(psrld,        Psrld,       Vpsrld,       Vpsrld,        binary,      true,  vector_shift)      \
  OP(psrlq,        Psrlq,       Vpsrlq,       Vpsrlq,        binary,      true,  vector_shift)      \
  OP(prord,        None,        None,         Vprord,        unary,       true,  vector_rotate)     \
  OP(prorq,        None,        None,         Vprorq,        unary,       true,  vector_rotate)     \
  OP(pshufb,       Pshufb,      Vpshufb,      Vpshufb,       binary,      false, shuffle)           \
  OP(pshufd,       Pshufd,      Vpshufd,      Vpshufd,       unary,       true,  shuffle)           \
  OP(shufps,       Shufps,      Vshufps,      Vshufps,       binary,      true,  shuffle)           \
  OP(palignr,      Palignr,     Vpalignr,     Vpalignr,      binary,      true,  shuffle)           \
  OP(punpckldq,    Punpckldq,   Vpunpckldq,   Vpunpckldq,    binary,      false, shuffle)           \
  OP(punpckhdq,    Punpckhdq,   Vpunpckhdq,   Vpunpckhdq,    binary,      false, shuffle)           \
  OP(punpcklqdq,   Punpcklqdq,  Vpunpcklqdq,  Vpunpcklqdq,   binary,      false, shuffle)           \
  OP(punpckhqdq,   Punpckhqdq,  Vpunpckhqdq,  Vpunpckhqdq,   binary,      false, shuffle)           \
  OP(insert_part,  None,        Vinserti128,  Vinserti32x4,  binary,      true,  vector)            \
  OP(shuffle_parts, None,       None,         Vshufi32x4,    binary,      true,  shuffle)           \
  OP(extract_part, None,        Vextracti128, Vextracti32x4, unary,       true,  transfer)          \
  OP(sha256rnds2,  Sha256rnds2, None,         None,          in_place,    false, sha256_rounds)     \
  OP(sha256msg1,   Sha256msg1,  None,         None,          in_place,    false, sha256_words_start)\
  OP(sha256msg2,   Sha256msg2,  None,         None,          in_place,    false, sha256_words_finish)\
  OP(sha1rnds4,    Sha1rnds4,   None,         None,          in_place,    true,  sha1_rounds)       \
  OP(sha1nexte,    Sha1nexte,   None,         None,          in_place,    false, sha1_words_start)  \
  OP(sha1msg1,     Sha1msg1,    None,         None,          in_place,    false, sha1_words_start)  \
  OP(sha1msg2,     Sha1msg2,    None,         None,          in_place,    false, sha1_words_finish)
// clang-format on

enum class Opcode : uint16_t {
#define HASHJIT_OP(name, ...) name,
  HASHJIT_X86_OPCODES(HASHJIT_OP)
#undef HASHJIT_OP
};

struct OpcodeInfo {
  Operands operands;
  bool has_imm;
  Work work;
};

inline const OpcodeInfo& info(Opcode opcode) {
#define HASHJIT_OP(name, plain, vex, evex, operands, has_imm, work) \
  OpcodeInfo{Operands::operands, has_imm, Work::work},
  static constexpr std::array table = {HASHJIT_X86_OPCODES(HASHJIT_OP)};
#undef HASHJIT_OP
  return table[static_cast<size_t>(opcode)];
}

// The bytes of an EVEX broadcast operand, or 0 where the instruction takes none.
inline size_t broadcast_size(Opcode opcode) {
  constexpr std::array dword = {Opcode::paddd, Opcode::psubd, Opcode::pand,    Opcode::por,
                                Opcode::pxor,  Opcode::pandn, Opcode::pternlog};
  if (opcode == Opcode::paddq || opcode == Opcode::psubq) return 8;
  return std::ranges::count(dword, opcode) > 0 ? 4 : 0;
}

inline Opcode opcode_of(const Instruction& instruction) { return static_cast<Opcode>(instruction.opcode); }

}  // namespace hashjit::codegen::x86
