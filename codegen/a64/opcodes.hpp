// The AArch64 instructions that kernels use.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "codegen/machine/code.hpp"

namespace hashjit::codegen::a64 {

// Our name; the mnemonic; its operands; whether the result overwrites the first use; its kind of work.
//
// Operands are the result and then the uses, a letter each; those with none spell their own. `size` and
// `imm` are those of the Instruction.
//   r  a general register
//   e  a vector of `size` elements    b  a vector of bytes                l  the element numbered `imm`
//   q  a whole vector register        s  its low 32 bits
//   i  the immediate                  h  the immediate, as a Shift of the operand before
//
// A core runs eor3, bcax and rax1 in the pipes that run xar, so all four count as rotations.
// clang-format off
#define HASHJIT_A64_OPCODES(OP)                                     \
  OP(load,       Ldr,         "",     false, load)                  \
  OP(store,      Str,         "",     false, store)                 \
  OP(prefetch,   None,        "",     false, load)                  \
  OP(add_to_sp,  None,        "",     false, integer)               \
  OP(cmp_csel,   None,        "",     false, integer)               \
  OP(add,        Add,         "rrrh", false, integer)               \
  OP(sub,        Sub,         "rrrh", false, integer)               \
  OP(add_imm,    Add,         "rri",  false, integer)               \
  OP(subs_imm,   Subs,        "rri",  false, integer)               \
  OP(bit_and,    And,         "rrrh", false, integer)               \
  OP(orr,        Orr,         "rrrh", false, integer)               \
  OP(eor,        Eor,         "rrrh", false, integer)               \
  OP(bic,        Bic,         "rrrh", false, integer)               \
  OP(orn,        Orn,         "rrrh", false, integer)               \
  OP(mvn,        Mvn,         "rr",   false, integer)               \
  OP(lsl,        Lsl,         "rri",  false, integer_shift)         \
  OP(lsr,        Lsr,         "rri",  false, integer_shift)         \
  OP(ror,        Ror,         "rri",  false, integer_shift)         \
  OP(rev,        Rev,         "rr",   false, integer)               \
  OP(ins,        Ins_v,       "lr",   true,  transfer)              \
  OP(umov,       Umov_v,      "rl",   false, transfer)              \
  OP(add_v,      Add_v,       "eee",  false, vector)                \
  OP(sub_v,      Sub_v,       "eee",  false, vector)                \
  OP(and_v,      And_v,       "bbb",  false, vector)                \
  OP(orr_v,      Orr_v,       "bbb",  false, vector)                \
  OP(eor_v,      Eor_v,       "bbb",  false, vector)                \
  OP(bic_v,      Bic_v,       "bbb",  false, vector)                \
  OP(orn_v,      Orn_v,       "bbb",  false, vector)                \
  OP(mvn_v,      Mvn_v,       "bb",   false, vector)                \
  OP(bsl,        Bsl_v,       "bbb",  true,  vector_logic)          \
  OP(bit,        Bit_v,       "bbb",  true,  vector_logic)          \
  OP(bif,        Bif_v,       "bbb",  true,  vector_logic)          \
  OP(shl,        Shl_v,       "eei",  false, vector_shift)          \
  OP(ushr,       Ushr_v,      "eei",  false, vector_shift)          \
  OP(sri,        Sri_v,       "eei",  true,  vector_shift)          \
  OP(eor3,       Eor3_v,      "bbbb", false, vector_rotate)         \
  OP(bcax,       Bcax_v,      "bbbb", false, vector_rotate)         \
  OP(rax1,       Rax1_v,      "eee",  false, vector_rotate)         \
  OP(xar,        Xar_v,       "eeei", false, vector_rotate)         \
  OP(rev32,      Rev32_v,     "ee",   false, shuffle)               \
  OP(rev64,      Rev64_v,     "ee",   false, shuffle)               \
  OP(ext,        Ext_v,       "bbbi", false, shuffle)               \
  OP(zip1,       Zip1_v,      "eee",  false, shuffle)               \
  OP(zip2,       Zip2_v,      "eee",  false, shuffle)               \
  OP(tbl,        Tbl_v,       "bbb",  false, shuffle)               \
  OP(tbx,        Tbx_v,       "bbb",  true,  shuffle)               \
  OP(sha1c,      Sha1c_v,     "qse",  true,  sha1_rounds)           \
  OP(sha1p,      Sha1p_v,     "qse",  true,  sha1_rounds)           \
  OP(sha1m,      Sha1m_v,     "qse",  true,  sha1_rounds)           \
  OP(sha1h,      Sha1h_v,     "ss",   false, sha1_words_start)      \
  OP(sha1su0,    Sha1su0_v,   "eee",  true,  sha1_words_start)      \
  OP(sha1su1,    Sha1su1_v,   "ee",   true,  sha1_words_finish)     \
  OP(sha256h,    Sha256h_v,   "qqe",  true,  sha256_rounds)         \
  OP(sha256h2,   Sha256h2_v,  "qqe",  true,  sha256_rounds)         \
  OP(sha256su0,  Sha256su0_v, "ee",   true,  sha256_words_start)    \
  OP(sha256su1,  Sha256su1_v, "eee",  true,  sha256_words_finish)   \
  OP(sha512h,    Sha512h_v,   "qqe",  true,  sha512_rounds)         \
  OP(sha512h2,   Sha512h2_v,  "qqe",  true,  sha512_rounds)         \
  OP(sha512su0,  Sha512su0_v, "ee",   true,  sha512_words)          \
  OP(sha512su1,  Sha512su1_v, "eee",  true,  sha512_words)
// clang-format on

enum class Opcode : uint16_t {
#define HASHJIT_OP(name, ...) name,
  HASHJIT_A64_OPCODES(HASHJIT_OP)
#undef HASHJIT_OP
};

struct OpcodeInfo {
  std::string_view operands;
  bool tied;
  Work work;
};

inline const OpcodeInfo& info(Opcode opcode) {
#define HASHJIT_OP(name, mnemonic, operands, tied, work) OpcodeInfo{operands, tied, Work::work},
  static constexpr std::array table = {HASHJIT_A64_OPCODES(HASHJIT_OP)};
#undef HASHJIT_OP
  return table[static_cast<size_t>(opcode)];
}

inline Opcode opcode_of(const Instruction& instruction) { return static_cast<Opcode>(instruction.opcode); }

// What an instruction does to its last register before it uses it.
struct Shift {
  Opcode kind = Opcode::lsl;  // or lsr or ror
  int64_t amount = 0;

  [[nodiscard]] int64_t to_imm() const { return static_cast<int64_t>(kind) << 8 | amount; }
  static Shift from_imm(int64_t imm) { return {static_cast<Opcode>(imm >> 8), imm & 0xFF}; }
};

}  // namespace hashjit::codegen::a64
