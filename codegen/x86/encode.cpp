// Encodes allocated instructions, and adds the function's entry and exit.
#include <asmjit/x86.h>

#include <algorithm>
#include <bit>
#include <ranges>
#include <span>

#include "codegen/abilities.hpp"
#include "codegen/cores/model.hpp"
#include "codegen/machine/architecture.hpp"
#include "codegen/machine/assembler.hpp"
#include "codegen/x86/opcodes.hpp"

namespace hashjit::codegen {
namespace x86 {
namespace {

namespace ax = asmjit::x86;
using asmjit::Imm;
using asmjit::Operand;
using Kind = Location::Kind;

enum : uint8_t { rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15 };

// The System V convention. rbp is in neither list: it stays the frame pointer, for backtraces.
constexpr std::array<uint8_t, 9> scratch = {rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11};
constexpr std::array<uint8_t, 5> callee_saved = {rbx, r12, r13, r14, r15};

constexpr int32_t page_size = 4096;

// On some cores, one miss in the cache of decoded instructions slows all the straight code after it by a
// third. A jump after so many instructions ends that, and costs less than 1%.
constexpr size_t longest_run = 160;

uint32_t mnemonic(Opcode opcode, const Target& target) {
#define HASHJIT_OP(name, plain, vex, evex, ...) \
  std::array<uint32_t, 3>{ax::Inst::kId##plain, ax::Inst::kId##vex, ax::Inst::kId##evex},
  static constexpr std::array table = {HASHJIT_X86_OPCODES(HASHJIT_OP)};
#undef HASHJIT_OP
  const auto& [plain, vex, evex] = table[static_cast<size_t>(opcode)];
  if (target.has(Feature::avx512) && evex != ax::Inst::kIdNone) return evex;
  return target.has(Feature::avx) && vex != ax::Inst::kIdNone ? vex : plain;
}

ax::Mem broadcast(const ax::Mem& element, size_t elements) {
  return elements == 2   ? element._1to2()
         : elements == 4 ? element._1to4()
         : elements == 8 ? element._1to8()
                         : element._1to16();
}

Operand register_operand(const Location& place, size_t size) {
  if (place.form.bank == Bank::general) {
    if (size == 1) return ax::gpb(place.index);
    return size == 4 ? Operand(ax::gpd(place.index)) : ax::gpq(place.index);
  }
  if (size <= 16) return ax::xmm(place.index);
  return size == 32 ? Operand(ax::ymm(place.index)) : ax::zmm(place.index);
}

class Encoder final : public Assembly<ax::Assembler> {
 public:
  Encoder(const MachineCode& kernel, const Allocation& allocation, const Target& target, Extras extras)
      : Assembly(asmjit::Arch::kX64, kernel, allocation, extras),
        target_(target),
        jumps_(model_of(target).returns_to_cache_at_jumps),
        realigns_(allocation.frame_alignment > 16) {
    if (realigns_) saved_.push_back(rbp);
    for (const uint8_t reg : callee_saved) {
      if ((allocation.written[0] >> reg & 1) != 0) saved_.push_back(reg);
    }
    // With the return address and the saved registers, the frame comes to a multiple of 16.
    frame_ = static_cast<int32_t>((allocation.frame_size + 15) / 16 * 16);
    if (frame_ != 0 && !realigns_ && saved_.size() % 2 == 0) frame_ += 8;
  }

 private:
  [[nodiscard]] bool uses_vex() const { return target_.has(Feature::avx) && allocation_.written[1] != 0; }

  [[nodiscard]] size_t widest_size() const {
    size_t widest = packed_form.size;
    for (const Virtual& value : kernel_.values) widest = std::max<size_t>(widest, value.form.size);
    return widest;
  }

  void enter() override {
    a_.endbr64();
    // With dirty upper halves, each switch between VEX and SHA-NI code costs hundreds of cycles.
    if (uses_vex()) a_.vzeroupper();
    for (const uint8_t reg : saved_) {
      a_.push(ax::gpq(reg));
      if (reg == rbp) a_.mov(ax::rbp, ax::rsp);  // a link in the chain of frames that backtraces follow
    }
    if (realigns_) {
      a_.and_(ax::rsp, -static_cast<int32_t>(allocation_.frame_alignment));
      frame_ = (frame_ + 63) / 64 * 64;
    }
    // A large frame touches each page on its way, so that it can't jump the stack's guard.
    for (int32_t left = frame_; left > 0; left -= page_size / 2) {
      a_.sub(ax::rsp, std::min(left, page_size / 2));
      if (left > page_size / 2) a_.mov(ax::qword_ptr(ax::rsp), 0);
    }
  }

  size_t leave() override {
    if (extras_.wipe) wipe();
    if (widest_size() > 16) a_.vzeroupper();
    if (realigns_) {
      a_.lea(ax::rsp, ax::ptr(ax::rbp, -8 * static_cast<int32_t>(saved_.size() - 1)));
    } else if (frame_ != 0) {
      a_.add(ax::rsp, frame_);
    }
    for (const uint8_t reg : std::views::reverse(saved_)) a_.pop(ax::gpq(reg));
    a_.ret();
    return frame_ + 8 * saved_.size() + (realigns_ ? allocation_.frame_alignment : 0);
  }

  void wipe() {
    const uint32_t pxor = mnemonic(Opcode::pxor, target_);
    for (uint32_t reg = 0; reg < 32; ++reg) {
      if ((allocation_.written[0] >> reg & 1) != 0 && std::ranges::count(scratch, reg) != 0) {
        a_.xor_(ax::gpd(reg), ax::gpd(reg));
      }
      if ((allocation_.written[1] >> reg & 1) == 0) continue;
      const auto xmm = ax::xmm(reg);
      uses_vex() ? a_.emit(pxor, xmm, xmm, xmm) : a_.emit(pxor, xmm, xmm);
    }
    a_.xor_(ax::eax, ax::eax);
    const auto vector_size =
        static_cast<uint8_t>(std::clamp<size_t>(allocation_.frame_alignment, 16, widest_size()));
    const Location zeros = allocation_.written[1] == 0
                               ? Location{Kind::reg, pointer_form, rax}
                               : Location{Kind::reg,
                                          {Bank::vector, vector_size},
                                          static_cast<uint32_t>(std::countr_zero(allocation_.written[1]))};
    for (uint32_t offset = 0; offset < allocation_.frame_size; offset += zeros.form.size) {
      move({Kind::stack, zeros.form, offset}, zeros);
    }
  }

  size_t branch_if(bool zero, const asmjit::Label& target) override {
    zero ? a_.jz(target) : a_.jnz(target);
    return 1;
  }

  size_t emit_section(std::span<const Placed> section) override {
    size_t count = 0;
    for (size_t i = 0; i < section.size(); ++i, ++count) {
      if (jumps_ && count % longest_run == longest_run - 1 && section.size() - i > longest_run / 2) jump_on();
      const Placed& placed = section[i];
      if (placed.instruction != nullptr) {
        emit(placed);
      } else if (i + 1 < section.size() && emit_as_lea(placed, section[i + 1])) {
        ++i;
      } else {
        move(placed.result, placed.uses[0]);
      }
    }
    return count;
  }

  void jump_on() {
    const asmjit::Label next = label();
    a_.short_().jmp(next);
    a_.bind(next);
  }

  // A copy and an addition onto it are one instruction.
  bool emit_as_lea(const Placed& copy, const Placed& sum) {
    if (sum.instruction == nullptr || opcode_of(*sum.instruction) != Opcode::add || !copy.uses[0].is_reg() ||
        !copy.result.same_place(sum.result) || sum.instruction->uses[1].access != Access::any) {
      return false;
    }
    if (sum.uses[1].same_place(sum.result) || (!sum.uses[1].is_reg() && !fits_imm(sum.uses[1]))) return false;
    const auto base = ax::gpq(copy.uses[0].index);
    a_.emit(ax::Inst::kIdLea, operand(sum.result),
            sum.uses[1].is_reg() ? ax::ptr(base, ax::gpq(sum.uses[1].index))
                                 : ax::ptr(base, static_cast<int32_t>(integer(sum.uses[1]))));
    return true;
  }

  void move(const Location& to, const Location& from) {
    if (from.kind == Kind::constant && kernel_.values[from.index].is_table) {
      a_.lea(ax::gpq(to.index), ax::ptr(pool(), constant(kernel_.tables.at(from.index))));
    } else if (to.form.bank == Bank::general) {
      a_.emit(ax::Inst::kIdMov, operand(to),
              from.kind == Kind::constant ? Imm(integer(from)) : operand(from));
    } else if (!target_.has(Feature::avx)) {
      a_.emit(ax::Inst::kIdMovdqa, operand(to), operand(from));
    } else if (!target_.has(Feature::avx512) || to.form.bank == Bank::sha) {
      a_.emit(ax::Inst::kIdVmovdqa, operand(to), operand(from));
    } else if (from.kind == Kind::constant && from.form.size > 16) {
      a_.emit(ax::Inst::kIdVbroadcasti32x4, operand(to), pooled(from, 16));
    } else {
      a_.emit(ax::Inst::kIdVmovdqa32, operand(to), operand(from));
    }
  }

  void emit(Placed placed) {
    const Instruction& in = *placed.instruction;
    Opcode opcode = opcode_of(in);
    const bool is_transfer =
        info(opcode).operands == Operands::load || info(opcode).operands == Operands::store;
    bool tied = in.tied;
    // These instructions take their last operand through the flags or a mask register.
    const bool compares = opcode == Opcode::cmp_cmovg || opcode == Opcode::cmp_cmova;
    const size_t arity = in.arity() - (compares || opcode == Opcode::load_masked ? 1 : 0);
    if (compares) a_.cmp(ax::gpq(placed.uses[2].index), in.imm);
    if (opcode == Opcode::load_masked) a_.kmovq(ax::k1, ax::gpq(placed.uses[2].index)), a_.k(ax::k1);
    // Shorter encodings: ror for rorx in place, and a two-byte VEX prefix, which needs a low last operand.
    if (opcode == Opcode::rorx && placed.result.same_place(placed.uses[0])) {
      opcode = Opcode::ror;
      tied = true;
    }
    if (in.commutes && !tied && placed.uses[1].is_reg() && placed.uses[1].index >= 8)
      std::swap(placed.uses[0], placed.uses[1]);

    std::array<Operand, 4> operands;
    size_t count = 0;
    const auto add_register = [&](const Location& place) {
      const bool narrows = is_transfer && opcode != Opcode::load_narrow;
      operands[count++] = register_operand(place, narrows ? in.size : std::max<size_t>(place.form.size, 4));
    };
    if (in.result != no_reg) add_register(placed.result);
    for (size_t i = tied ? 1 : 0; i < arity; ++i) {
      const Location& place = placed.uses[i];
      const Access access = in.uses[i].access;
      if (access == Access::fixed) continue;
      if (access == Access::address || access == Access::stack) {
        const ax::Mem memory =
            access == Access::address
                ? ax::ptr(ax::gpq(place.index), in.displacement, in.size)
                : ax::ptr(ax::rsp, static_cast<int32_t>(place.index) + in.displacement, in.size);
        operands[count++] =
            broadcast_size(opcode) == in.size ? broadcast(memory, placed.result.form.size / in.size) : memory;
      } else if (place.is_reg()) {
        add_register(place);
      } else {
        operands[count++] = place.kind == Kind::constant ? constant_operand(opcode, place) : operand(place);
      }
    }
    if (info(opcode).has_imm && !compares) operands[count++] = Imm(in.imm);
    if (opcode == Opcode::lea_frame) operands[count++] = ax::ptr(ax::rsp, in.displacement);
    // VEX is shorter, and reaches the registers of the SHA instructions.
    Target encoding = target_;
    if (is_transfer && (in.result != no_reg ? placed.result : placed.uses[1]).form.bank == Bank::sha)
      encoding.features.remove(Feature::avx512);
    a_.HASHJIT_ASMJIT(emitOpArray, emit_op_array)(mnemonic(opcode, encoding), operands.data(), count);
  }

  Operand constant_operand(Opcode opcode, const Location& place) {
    if (fits_imm(place) && opcode != Opcode::andn) return Imm(integer(place));
    const size_t size = target_.has(Feature::avx512) ? broadcast_size(opcode) : 0;
    const Pattern& pattern = kernel_.values[place.index].pattern;
    if (size == 0 || !std::equal(pattern.begin() + size, pattern.end(), pattern.begin()))
      return operand(place);
    return broadcast(pooled(place, size), place.form.size / size);
  }

  Operand operand(const Location& place) {
    if (place.is_reg()) return register_operand(place, place.form.size);
    if (place.kind == Kind::constant) return pooled(place, place.form.size);
    return ax::ptr(ax::rsp, static_cast<int32_t>(place.index), place.form.size);
  }

  ax::Mem pooled(const Location& place, size_t size) {
    const Pattern& pattern = kernel_.values[place.index].pattern;
    std::vector<uint8_t> bytes(size);
    for (size_t i = 0; i < size; ++i) bytes[i] = pattern[i % pattern.size()];
    return ax::ptr(pool(), constant(bytes), size);
  }

  [[nodiscard]] int64_t integer(const Location& constant) const {
    uint64_t value = 0;
    for (size_t i = 0; i < 8; ++i) value |= uint64_t{kernel_.values[constant.index].pattern[i]} << (8 * i);
    return constant.form.size == 4 ? static_cast<int32_t>(value) : static_cast<int64_t>(value);
  }

  [[nodiscard]] bool fits_imm(const Location& place) const {
    return place.kind == Kind::constant && place.form.bank == Bank::general &&
           integer(place) == static_cast<int32_t>(integer(place));
  }

  const Target& target_;
  bool jumps_;
  bool realigns_;  // then rbp keeps the caller's stack pointer
  std::vector<uint8_t> saved_;
  int32_t frame_ = 0;
};

RegisterFile registers(const Plan& plan, const Target& target) {
  RegisterFile file{.lanes = rdi, .count = rsi};
  std::ranges::copy(scratch, std::back_inserter(file.order[0]));
  std::ranges::copy(callee_saved, std::back_inserter(file.order[0]));
  const uint8_t first = plan.rounds_unit() == Unit::hardware ? 1 : 0;  // sha256rnds2 reads xmm0
  const auto end = static_cast<uint8_t>(vector_registers(target));
  const unsigned set_aside = plan.is_relay() ? 2 * plan.lanes_in_a_turn() : 0;
  for (uint8_t reg = first; reg < end; ++reg)
    file.order[static_cast<size_t>(reg < first + set_aside ? Bank::sha : Bank::vector)].push_back(reg);
  return file;
}

Code encode(const MachineCode& kernel, const Allocation& allocation, const Target& target, Extras extras) {
  return Encoder(kernel, allocation, target, extras).run();
}

}  // namespace
}  // namespace x86

constexpr Architecture x86_architecture = {x86_selector, x86::registers, x86::encode};

}  // namespace hashjit::codegen
