// Encodes placed instructions for the AArch64 procedure call standard.
#if __has_include(<asmjit/a64.h>)
#include <asmjit/a64.h>
#else
#include <asmjit/arm/a64assembler.h>
#endif

#include <algorithm>
#include <cstring>
#include <optional>
#include <ranges>
#include <span>

#include "codegen/a64/opcodes.hpp"
#include "codegen/machine/architecture.hpp"
#include "codegen/machine/assembler.hpp"

namespace hashjit::codegen {
namespace a64 {
namespace {

namespace aa = asmjit::a64;
using asmjit::Imm;
using asmjit::Operand;
using Kind = Location::Kind;

// The allocator never gets these two, nor x18, which is the platform's, nor the frame and link registers.
constexpr auto far_address = aa::x16, pool_address = aa::x17;
// By Bank: x19 to x28, and the low halves of v8 to v15.
constexpr std::array<uint32_t, 2> callee_saved = {0x1FF80000, 0xFF00};
constexpr int32_t probe_distance = 2048;
constexpr int32_t imm12_limit = 4096;
constexpr size_t short_reach = size_t{1} << 20;  // of adr and of conditional branches

uint32_t mnemonic(Opcode opcode) {
#define HASHJIT_OP(name, mnemonic, ...) uint32_t{aa::Inst::kId##mnemonic},
  static constexpr std::array table = {HASHJIT_A64_OPCODES(HASHJIT_OP)};
#undef HASHJIT_OP
  return table[static_cast<size_t>(opcode)];
}

Operand low_bytes(Bank bank, uint32_t reg, size_t size) {
  if (bank == Bank::general) return size == 8 ? Operand(aa::x(reg)) : aa::w(reg);
  if (size == 1) return aa::v(reg).b();
  if (size == 4) return aa::s(reg);
  return size == 8 ? Operand(aa::d(reg)) : aa::v(reg).q();
}

Operand low_bytes(const Location& place, size_t size) {
  return low_bytes(place.form.bank, place.index, size);
}

Operand elements(uint32_t reg, size_t size) {
  const auto vector = aa::v(reg);
  if (size <= 2) return size == 1 ? vector.b16() : vector.h8();
  return size == 4 ? vector.s4() : vector.d2();
}

Operand register_operand(char letter, const Location& place, const Instruction& in) {
  const auto element = static_cast<uint32_t>(in.imm);
  switch (letter) {
    case 'e': return elements(place.index, in.size);
    case 'b': return elements(place.index, 1);
    case 'l': return in.size == 4 ? aa::v(place.index).s(element) : aa::v(place.index).d(element);
    case 's': return low_bytes(place, 4);
    default: return low_bytes(place, place.form.size);
  }
}

Imm shift_operand(const Shift& shift) {
  const auto amount = static_cast<uint32_t>(shift.amount);
  if (shift.kind == Opcode::ror) return aa::ror(amount);
  return shift.kind == Opcode::lsl ? aa::lsl(amount) : aa::lsr(amount);
}

class Encoder final : public Assembly<aa::Assembler> {
 public:
  // `far_pool` is the pool's offset, in a kernel too long for `short_reach`.
  Encoder(const MachineCode& kernel, const Allocation& allocation, Extras extras,
          std::optional<size_t> far_pool)
      : Assembly(asmjit::Arch::kAArch64, kernel, allocation, extras),
        far_pool_(far_pool),
        frame_(static_cast<int32_t>((allocation.frame_size + 15) / 16 * 16)) {
    for (const Bank bank : {Bank::general, Bank::vector}) {
      const auto index = static_cast<size_t>(bank);
      for (uint32_t reg = 0; reg < 32; ++reg) {
        if (((allocation.written[index] & callee_saved[index]) >> reg & 1) == 0) continue;
        if (saved_.empty() || saved_.back().bank != bank || saved_.back().registers.size() == 2)
          saved_.push_back({bank, {}});
        saved_.back().registers.push_back(low_bytes(bank, reg, 8));
      }
    }
  }

 private:
  // One or two registers that share sixteen bytes of the stack.
  struct Saved {
    Bank bank;
    std::vector<Operand> registers;
  };

  void enter() override {
    constexpr uint32_t bti_c = 34;
    a_.hint(bti_c);
    if (far_pool_) {
      const asmjit::Label here = label();
      const size_t distance = *far_pool_ - a_.offset();
      a_.bind(here);
      a_.adr(pool_address, here);
      a_.movz(far_address, distance & 0xFFFF);
      a_.movk(far_address, distance >> 16 & 0xFFFF, 16);
      a_.add(pool_address, pool_address, far_address);
    } else {
      a_.adr(pool_address, pool());
    }
    for (const Saved& saved : saved_) transfer(Opcode::store, saved, aa::ptr_pre(aa::sp, -16));
    // A large frame touches each page on its way, so that it can't jump the stack's guard.
    for (int32_t left = frame_; left > 0; left -= probe_distance) {
      a_.sub(aa::sp, aa::sp, std::min(left, probe_distance));
      if (left > probe_distance) a_.str(aa::xzr, aa::ptr(aa::sp));
    }
  }

  size_t leave() override {
    if (extras_.wipe) {
      wipe_registers();
      for (int32_t done = 0; done < frame_; done += 16) a_.stp(aa::xzr, aa::xzr, aa::ptr_post(aa::sp, 16));
    } else {
      add(aa::sp, aa::sp, frame_);
    }
    // Loading the low half of a vector register clears the high half.
    for (const Saved& saved : std::views::reverse(saved_))
      transfer(Opcode::load, saved, aa::ptr_post(aa::sp, 16));
    a_.ret(aa::x30);
    return frame_ + 16 * saved_.size();
  }

  void wipe_registers() {
    for (const aa::Gp& reg : {far_address, pool_address}) a_.mov(reg, 0);
    for (uint32_t reg = 0; reg < 32; ++reg) {
      if (((allocation_.written[0] & ~callee_saved[0]) >> reg & 1) != 0) a_.mov(aa::x(reg), 0);
      if (((allocation_.written[1] & ~callee_saved[1]) >> reg & 1) != 0) a_.movi(aa::v(reg).b16(), 0);
    }
  }

  size_t branch_if(bool zero, const asmjit::Label& target) override {
    if (!far_pool_) {
      zero ? a_.b_eq(target) : a_.b_ne(target);
      return 1;
    }
    const asmjit::Label over = label();
    zero ? a_.b_ne(over) : a_.b_eq(over);
    a_.b(target);
    a_.bind(over);
    return 2;
  }

  // Emits nothing for zero.
  void add(const aa::Gp& sum, aa::Gp base, int32_t amount) {
    for (const int32_t part : {amount - amount % imm12_limit, amount % imm12_limit}) {
      if (part == 0) continue;
      a_.add(sum, base, part);
      base = sum;
    }
  }

  // An offset is below 256, or twelve bits that count in units of the operand's size.
  aa::Mem address(const aa::Gp& base, int32_t offset, int32_t size) {
    const bool aligned = offset % size == 0;
    if (offset < 256 || (aligned && offset / size < imm12_limit)) return aa::ptr(base, offset);
    const int32_t near = aligned ? offset % imm12_limit : 0;
    add(far_address, base, offset - near);
    return aa::ptr(far_address, near);
  }

  void transfer(Opcode direction, const Location& reg, size_t size, const aa::Mem& memory) {
    const bool loads = direction == Opcode::load;
    uint32_t id = mnemonic(direction);
    if (size == 1) id = loads ? aa::Inst::kIdLdrb : aa::Inst::kIdStrb;
    if (size == 2) id = loads ? aa::Inst::kIdLdrh : aa::Inst::kIdStrh;
    if (reg.form.bank == Bank::vector) id = loads ? aa::Inst::kIdLdr_v : aa::Inst::kIdStr_v;
    a_.emit(id, low_bytes(reg, size), memory);
  }

  void transfer(Opcode direction, const Saved& saved, const aa::Mem& memory) {
    const bool loads = direction == Opcode::load;
    const bool vector = saved.bank == Bank::vector;
    if (saved.registers.size() == 1) {
      a_.emit(vector ? (loads ? aa::Inst::kIdLdr_v : aa::Inst::kIdStr_v) : mnemonic(direction),
              saved.registers[0], memory);
    } else {
      a_.emit(vector ? (loads ? aa::Inst::kIdLdp_v : aa::Inst::kIdStp_v)
                     : (loads ? aa::Inst::kIdLdp : aa::Inst::kIdStp),
              saved.registers[0], saved.registers[1], memory);
    }
  }

  size_t emit_section(std::span<const Placed> section) override {
    const size_t start = a_.offset();
    for (const Placed& placed : section)
      placed.instruction != nullptr ? emit(placed) : move(placed.result, placed.uses[0]);
    return (a_.offset() - start) / 4;
  }

  void move(const Location& to, const Location& from) {
    const uint8_t size = to.form.size;
    const auto slot = [&](const Location& place) {
      return address(aa::sp, static_cast<int32_t>(place.index), size);
    };
    if (!to.is_reg()) {
      transfer(Opcode::store, from, size, slot(to));
    } else if (from.kind == Kind::stack) {
      transfer(Opcode::load, to, size, slot(from));
    } else if (from.kind == Kind::constant && kernel_.values[from.index].is_table) {
      a_.mov(aa::x(to.index), pool_address);
      add(aa::x(to.index), aa::x(to.index), constant(kernel_.tables.at(from.index)));
    } else if (from.kind == Kind::constant) {
      load_constant(to, kernel_.values[from.index].pattern);
    } else if (to.form.bank == Bank::general) {
      a_.emit(aa::Inst::kIdMov, low_bytes(to, size), low_bytes(from, size));
    } else {
      a_.mov(aa::v(to.index).b16(), aa::v(from.index).b16());
    }
  }

  // One load is cheaper than the two to four instructions that build a word.
  void load_constant(const Location& to, const Pattern& pattern) {
    const uint8_t size = to.form.size;
    const std::vector<uint8_t> bytes(pattern.begin(), pattern.begin() + size);
    if (to.form.bank == Bank::general && std::count(bytes.begin() + 2, bytes.end(), 0) == size - 2) {
      a_.mov(aa::w(to.index), bytes[1] << 8 | bytes[0]);
    } else {
      transfer(Opcode::load, to, size, address(pool_address, constant(bytes), size));
    }
  }

  void emit(const Placed& placed) {
    const Instruction& in = *placed.instruction;
    const Opcode opcode = opcode_of(in);
    if (opcode == Opcode::load || opcode == Opcode::store) {
      const aa::Mem memory = address(aa::x(placed.uses[in.arity() - 1].index), in.displacement, in.size);
      transfer(opcode, opcode == Opcode::load ? placed.result : placed.uses[0], in.size, memory);
      return;
    }
    const std::string_view letters = info(opcode).operands;
    if (letters.empty()) return emit_for_addresses(placed);
    std::array<Operand, 4> operands = {register_operand(letters[0], placed.result, in)};
    size_t count = 1;
    for (size_t use = in.tied ? 1 : 0; use < in.arity(); ++use, ++count)
      operands[count] = register_operand(letters[count], placed.uses[use], in);
    if (letters.back() == 'i') operands[count++] = Imm(in.imm);
    if (const Shift shift = Shift::from_imm(in.imm); letters.back() == 'h' && shift.amount != 0)
      operands[count++] = shift_operand(shift);
    a_.HASHJIT_ASMJIT(emitOpArray, emit_op_array)(mnemonic(opcode), operands.data(), count);
    if (opcode == Opcode::xar) rewrite_xar(placed);
  }

  void emit_for_addresses(const Placed& placed) {
    const auto imm = static_cast<int32_t>(placed.instruction->imm);
    const auto use = [&](size_t i) { return aa::x(placed.uses[i].index); };
    const auto result = aa::x(placed.result.index);
    if (opcode_of(*placed.instruction) == Opcode::add_to_sp) {
      imm == 0 ? (void)a_.mov(result, aa::sp) : add(result, aa::sp, imm);
    } else if (opcode_of(*placed.instruction) == Opcode::cmp_csel) {
      imm < 0 ? a_.cmn(use(2), -imm) : a_.cmp(use(2), imm);
      a_.csel(result, use(1), use(0), Imm(asmjit::arm::CondCode::kGT));
    } else {
      constexpr uint32_t prfm = 0xF9800000;  // into the first cache; asmjit 1.9 lacks it
      const uint32_t word = prfm | imm / 8 << 10 | placed.uses[0].index << 5;
      a_.embed(&word, sizeof word);
    }
  }

  // asmjit 1.9 lists xar rightly, but encodes it wrongly, so the word that it has just written is replaced.
  void rewrite_xar(const Placed& placed) {
    constexpr uint32_t xar = 0xCE800000;
    const auto amount = static_cast<uint32_t>(placed.instruction->imm);
    const uint32_t word =
        xar | placed.uses[1].index << 16 | amount << 10 | placed.uses[0].index << 5 | placed.result.index;
    std::memcpy(a_.HASHJIT_ASMJIT(bufferPtr, buffer_ptr)() - sizeof word, &word, sizeof word);
  }

  std::optional<size_t> far_pool_;
  int32_t frame_;
  std::vector<Saved> saved_;
};

RegisterFile registers(const Plan& /*plan*/, const Target& /*target*/) {
  RegisterFile file{.lanes = 0, .count = 1};
  constexpr std::array<uint32_t, 2> scratch = {0xFFFF, ~callee_saved[1]};
  for (size_t bank = 0; bank < scratch.size(); ++bank) {
    for (const uint32_t set : {scratch[bank], callee_saved[bank]}) {
      for (uint8_t reg = 0; reg < 32; ++reg) {
        if ((set >> reg & 1) != 0) file.order[bank].push_back(reg);
      }
    }
  }
  return file;
}

Code encode(const MachineCode& kernel, const Allocation& allocation, const Target& /*target*/,
            Extras extras) {
  // At worst, an instruction comes after two that compute its address. Entry and exit take the rest.
  const size_t placed = allocation.prologue.size() + allocation.body.size() + allocation.epilogue.size();
  if (12 * placed + allocation.frame_size + 1024 < short_reach)
    return Encoder(kernel, allocation, extras, std::nullopt).run();
  // The first pass finds where the pool starts.
  const size_t code_size = Encoder(kernel, allocation, {.wipe = extras.wipe}, 0).run().code_size;
  return Encoder(kernel, allocation, extras, (code_size + 63) / 64 * 64).run();
}

}  // namespace
}  // namespace a64

constexpr Architecture a64_architecture = {a64_selector, a64::registers, a64::encode};

}  // namespace hashjit::codegen
