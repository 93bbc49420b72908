// x86-64 through Zydis, which says what each instruction reads and writes. The allowed ones are listed here.
#include <Zydis/Zydis.h>

#include <array>
#include <bitset>

#include "codegen/audit/instruction.hpp"

namespace hashjit::audit {
namespace {

constexpr Place rsp = 4, rsi = 6, rdi = 7, first_mask = 16;

// The instructions whose time doesn't depend on their operands' values, and which touch no other memory. Each
// name also stands for its VEX and EVEX forms with a `v` before it. Divides, floating-point arithmetic, bit
// scans, string instructions and gathers are absent on purpose.
constexpr std::string_view fixed_time =
    " nop endbr64 push pop ret jmp jb jbe jl jle jnb jnbe jnl jnle jns jnz js jz"
    " mov movbe movsx movsxd movzx lea bswap add adc sub sbb inc dec neg cmp imul"
    " and andn or xor not test rol ror rorx sar shl shld shr shrd shrx bextr prefetcht0"
    " cmovb cmovbe cmovnb cmovnbe cmovnle cmovnz cmovz setb setbe setnb setnbe setnz setz"
    " kmovb kmovw kmovd kmovq zeroupper zeroall"
    " movd movq movss movsd movaps movapd movups movupd movlps movhps movlhps movhlps movddup movshdup "
    "movsldup"
    " movdqa movdqa32 movdqa64 movdqu movdqu8 movdqu16 movdqu32 movdqu64"
    " paddb paddw paddd paddq psubb psubw psubd psubq pcmpeqb pcmpeqd pcmpeqq pcmpgtd pcmpgtq"
    " pand pandd pandq pandn pandnd pandnq por pord porq pxor pxord pxorq pternlogd pternlogq"
    " andps andpd andnps andnpd orps orpd xorps xorpd"
    " psllw pslld psllq pslldq psrlw psrld psrlq psrldq psrad psraq psllvd psllvq psrlvd psrlvq"
    " prold prolq prord prorq prolvd prolvq prorvd prorvq pshldd pshldq pshrdd pshrdq"
    " pshufb pshufd pshufhw pshuflw shufps shufpd palignr alignd alignq shufi32x4 shufi64x2 shuff32x4 "
    "shuff64x2"
    " punpcklbw punpcklwd punpckldq punpcklqdq punpckhbw punpckhwd punpckhdq punpckhqdq"
    " unpcklps unpcklpd unpckhps unpckhpd packuswb packusdw"
    " pblendvb pblendw pblendd blendps blendpd pblendmd pblendmq"
    " permb permw permd permq permps permpd permilps permilpd perm2i128 perm2f128"
    " permi2b permi2w permi2d permi2q permi2ps permi2pd permt2b permt2w permt2d permt2q permt2ps permt2pd"
    " pinsrb pinsrw pinsrd pinsrq insertps inserti128 inserti32x4 inserti64x2 inserti32x8 inserti64x4"
    " insertf128 insertf32x4 insertf64x2 insertf32x8 insertf64x4"
    " pextrb pextrw pextrd pextrq extractps extracti128 extracti32x4 extracti64x2 extracti32x8 extracti64x4"
    " extractf128 extractf32x4 extractf64x2 extractf32x8 extractf64x4"
    " pbroadcastb pbroadcastw pbroadcastd pbroadcastq broadcastss broadcastsd broadcasti128 broadcastf128"
    " broadcasti32x4 broadcasti64x2 broadcasti32x8 broadcasti64x4 broadcastf32x4 broadcastf64x4"
    " pmovzxbw pmovzxbd pmovzxbq pmovzxwd pmovzxwq pmovzxdq pmovsxbw pmovsxbd pmovsxbq pmovsxwd pmovsxwq "
    "pmovsxdq"
    " pmovdb pmovdw pmovqb pmovqw pmovqd"
    " sha1rnds4 sha1nexte sha1msg1 sha1msg2 sha256rnds2 sha256msg1 sha256msg2 ";

// The `fixed_time` instructions that are not known to be in Intel's list of data operand independent timing
// in every encoding.
constexpr std::string_view unpromised =
    " movbe bextr movss movaps movapd movups movupd movlps movhps movlhps movhlps"
    " andps andpd andnps andnpd orps orpd xorps xorpd shufps shufpd unpcklps unpcklpd unpckhps unpckhpd"
    " pblendvb blendps blendpd insertps extractps permb permi2b permt2b ";

template <const std::string_view& list>
bool is_in(ZydisMnemonic mnemonic) {
  static const auto listed = [] {
    std::bitset<ZYDIS_MNEMONIC_MAX_VALUE + 1> set;
    for (size_t i = 0; i < set.size(); ++i) {
      const std::string_view name = ZydisMnemonicGetString(static_cast<ZydisMnemonic>(i));
      const std::string word = std::string(" ").append(name.substr(name.starts_with('v') ? 1 : 0)) + " ";
      set[i] = list.find(word) != std::string_view::npos;
    }
    return set;
  }();
  return listed[mnemonic];
}

Places flag_places(ZydisAccessedFlagsMask flags) {
  Places places = 0;
  Place place = first_flag;
  for (const ZydisAccessedFlagsMask flag : {ZYDIS_CPUFLAG_CF, ZYDIS_CPUFLAG_PF, ZYDIS_CPUFLAG_AF,
                                            ZYDIS_CPUFLAG_ZF, ZYDIS_CPUFLAG_SF, ZYDIS_CPUFLAG_OF}) {
    if ((flags & flag) != 0) places |= only(place);
    ++place;
  }
  return places;
}

bool is_register(const ZydisDecodedOperand& operand) { return operand.type == ZYDIS_OPERAND_TYPE_REGISTER; }
bool is_immediate(const ZydisDecodedOperand& operand) { return operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE; }

class Translator {
 public:
  explicit Translator(std::span<const uint8_t> code) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    valid_ = ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code.data(), code.size(), &in_, operands_.data()));
  }

  [[nodiscard]] std::string text(size_t offset) const {
    if (!valid_) return "(bad)";
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED);
    std::array<char, 256> buffer{};
    ZydisFormatterFormatInstruction(&formatter, &in_, operands_.data(), in_.operand_count_visible,
                                    buffer.data(), buffer.size(), offset, nullptr);
    return buffer.data();
  }

  Instruction translate() {
    out_.size = in_.length;
    out_.is_unpromised = valid_ && is_in<unpromised>(in_.mnemonic);
    if (!valid_) {
      out_.refusal = "these bytes are no instruction";
    } else if (!is_allowed()) {
      out_.refusal = not_listed;
    } else if (in_.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE || is(ZYDIS_MNEMONIC_RET)) {
      control();
    } else if (is(ZYDIS_MNEMONIC_PUSH) || is(ZYDIS_MNEMONIC_POP)) {
      push_or_pop();
    } else if (!is(ZYDIS_MNEMONIC_NOP)) {
      data();
    }
    return std::move(out_);
  }

 private:
  [[nodiscard]] bool is(ZydisMnemonic mnemonic) const { return in_.mnemonic == mnemonic; }

  [[nodiscard]] bool is_allowed() const {
    constexpr ZydisInstructionAttributes odd_prefixes =
        ZYDIS_ATTRIB_HAS_LOCK | ZYDIS_ATTRIB_HAS_SEGMENT_FS | ZYDIS_ATTRIB_HAS_SEGMENT_GS;
    // The other no-ops are where new prefetches are put.
    if (is(ZYDIS_MNEMONIC_NOP)) return in_.opcode == 0x90 || in_.opcode == 0x1f;
    return is_in<fixed_time>(in_.mnemonic) && in_.meta.category != ZYDIS_CATEGORY_STRINGOP &&
           (in_.attributes & odd_prefixes) == 0 && in_.address_width == 64;
  }

  Place place_of(ZydisRegister reg) {
    if (reg == ZYDIS_REGISTER_NONE) return zero;
    switch (ZydisRegisterGetClass(reg)) {
      case ZYDIS_REGCLASS_GPR8:
      case ZYDIS_REGCLASS_GPR16:
      case ZYDIS_REGCLASS_GPR32:
      case ZYDIS_REGCLASS_GPR64:
        return ZydisRegisterGetId(ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg));
      case ZYDIS_REGCLASS_MASK: return first_mask + ZydisRegisterGetId(reg);
      case ZYDIS_REGCLASS_IP: return program_counter;
      case ZYDIS_REGCLASS_FLAGS: return zero;  // they are followed one by one
      case ZYDIS_REGCLASS_XMM:
      case ZYDIS_REGCLASS_YMM:
      case ZYDIS_REGCLASS_ZMM: return vectors;
      default: out_.refusal = not_listed; return vectors;
    }
  }

  // A memory operand's value passes through `scratch`.
  Place place_of(const ZydisDecodedOperand& operand) {
    if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) return scratch;
    const bool is_no_mask =
        operand.encoding == ZYDIS_OPERAND_ENCODING_MASK && operand.reg.value == ZYDIS_REGISTER_K0;
    return is_register(operand) && !is_no_mask ? place_of(operand.reg.value) : zero;
  }

  Sum address_of(const ZydisDecodedOperand& operand) {
    return {place_of(operand.mem.base), operand.mem.disp.value, place_of(operand.mem.index),
            operand.mem.scale == 0 ? 1 : operand.mem.scale};
  }

  void control() {
    // Intel and AMD disagree about the length of a branch with an operand-size prefix.
    const bool is_plain =
        in_.meta.branch_type != ZYDIS_BRANCH_TYPE_FAR && (in_.attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE) == 0;
    if (is_plain && is(ZYDIS_MNEMONIC_RET) && in_.operand_count_visible == 0) {
      out_.load(scratch, {rsp}, 8);
      out_.flow = Instruction::Flow::leave;
      out_.destination = scratch;
    } else if (is_plain && is_immediate(operands_[0]) && operands_[0].imm.is_relative != 0) {
      out_.flow = is(ZYDIS_MNEMONIC_JMP) ? Instruction::Flow::jump : Instruction::Flow::branch;
      out_.target = in_.length + operands_[0].imm.value.s;
      out_.condition = flag_places(in_.cpu_flags->tested);
    } else {
      out_.refusal = "its destination can't be followed";
    }
  }

  void push_or_pop() {
    const Place place = place_of(operands_[0]);
    if (!is_register(operands_[0]) || in_.operand_width != 64 || place == rsp) {
      out_.refusal = not_listed;
    } else if (is(ZYDIS_MNEMONIC_PUSH)) {
      out_.store(place, {rsp, -8}, 8);
      out_.set(rsp, {rsp, -8});
    } else {
      out_.load(place, {rsp}, 8);
      out_.set(rsp, {rsp, 8});
    }
  }

  void data() {
    Places from = flag_places(in_.cpu_flags->tested), to = 0;
    const ZydisDecodedOperand* stored = nullptr;
    for (const ZydisDecodedOperand& operand : std::span(operands_).first(in_.operand_count)) {
      const bool writes = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
      // A write that is conditional, or to 8 or 16 bits of a register, keeps some of the old value.
      const bool reads =
          operand.actions != ZYDIS_OPERAND_ACTION_WRITE || (is_register(operand) && operand.size < 32);
      if (reads) from |= only(place_of(operand));
      if (writes) to |= only(place_of(operand));
      if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY) continue;
      if (is(ZYDIS_MNEMONIC_LEA)) {
        out_.set(scratch, address_of(operand));
        continue;
      }
      if (in_.avx.mask.reg > ZYDIS_REGISTER_K0) out_.guard(only(place_of(in_.avx.mask.reg)));
      if (reads) out_.load(scratch, address_of(operand), operand.size / 8);
      if (writes) stored = &operand;
    }
    if (clears_register()) from = 0;
    if (is(ZYDIS_MNEMONIC_SHRX)) out_.guard(from);  // Kernels use it only to make masks from sizes.

    const ZydisAccessedFlags& flags = *in_.cpu_flags;
    const Places results = flag_places(flags.modified | flags.set_0 | flags.set_1);
    out_.mix(only(scratch + 1), from);
    if (!pointer_arithmetic()) out_.mix(to, only(scratch + 1));
    if (results != 0) out_.mix(results, may_keep_flags() ? only(vectors) : only(scratch + 1));
    if (flags.undefined != 0) out_.mix(flag_places(flags.undefined), only(vectors));
    if (stored != nullptr) out_.store(scratch, address_of(*stored), stored->size / 8);
  }

  [[nodiscard]] bool clears_register() const {
    return is(ZYDIS_MNEMONIC_XOR) && in_.operand_width >= 32 && is_register(operands_[0]) &&
           is_register(operands_[1]) && operands_[0].reg.value == operands_[1].reg.value;
  }

  // A shift by nothing leaves the flags as they were.
  [[nodiscard]] bool may_keep_flags() const {
    if (in_.meta.category != ZYDIS_CATEGORY_SHIFT && in_.meta.category != ZYDIS_CATEGORY_ROTATE) return false;
    const ZydisDecodedOperand& count = operands_[in_.operand_count_visible - 1];
    return !is_immediate(count) || count.imm.value.u % in_.operand_width == 0;
  }

  // The forms that keep a pointer one. Gives whether this is such a form.
  bool pointer_arithmetic() {
    if (in_.operand_count_visible == 0 || operands_[0].size != 64) return false;
    const Place to = place_of(operands_[0]), from = place_of(operands_[1]);
    const int64_t number = is_immediate(operands_[1]) ? operands_[1].imm.value.s : 0;
    switch (in_.mnemonic) {
      case ZYDIS_MNEMONIC_MOV:
      case ZYDIS_MNEMONIC_LEA: out_.set(to, {from, number}); return true;
      case ZYDIS_MNEMONIC_ADD: out_.set(to, {to, number, from}); return true;
      case ZYDIS_MNEMONIC_SUB: out_.set(to, {to, -number, from, -1}); return true;
      case ZYDIS_MNEMONIC_INC: out_.set(to, {to, 1}); return true;
      case ZYDIS_MNEMONIC_DEC: out_.set(to, {to, -1}); return true;
      case ZYDIS_MNEMONIC_AND:
        if (is_immediate(operands_[1])) out_.mask(to, to, number);
        return is_immediate(operands_[1]);
      default: return false;
    }
  }

  ZydisDecodedInstruction in_{};
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands_{};
  bool valid_ = false;
  Instruction out_;
};

}  // namespace

constexpr Decoder x86_decoder = {
    [](std::span<const uint8_t> code) { return Translator(code).translate(); },
    [](std::span<const uint8_t> code, size_t offset) { return Translator(code).text(offset); },
    rdi,
    rsi,
    rsp,
    zero};

}  // namespace hashjit::audit
