// The registers that the allocator may use, and where it has put each value.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "codegen/machine/code.hpp"

namespace hashjit::codegen {

struct RegisterFile {
  std::array<std::vector<uint8_t>, bank_count> order;  // by Bank: those that may be used, the best first
  uint8_t lanes = 0, count = 0;                        // where the arguments arrive
  uint8_t fixed = 0;                                   // the vector register of Access::fixed; not in `order`
};

// An instruction needs three operands and a result.
inline constexpr unsigned min_registers = 4;

struct Location {
  enum class Kind : uint8_t { none, reg, stack, constant };
  Kind kind = Kind::none;
  Form form;
  uint32_t index = 0;  // the register, the offset in the frame, or the constant's Reg

  [[nodiscard]] bool is_reg() const { return kind == Kind::reg; }
  [[nodiscard]] bool same_place(const Location& other) const {
    return kind == other.kind && index == other.index && (kind != Kind::reg || form.bank == other.form.bank);
  }
};

// An instruction with its operands placed. A tied one has its first operand in the result's register.
struct Placed {
  // Null for a move of the first operand to the result. One of those is a register, and the flags must stay.
  const Instruction* instruction = nullptr;
  Location result;
  std::array<Location, 3> uses = {};
};

// The instructions from `begin` up to `end` run again until their count-down gives zero.
struct Repeated {
  size_t begin, end;
};

struct Allocation {
  std::vector<Placed> prologue, body, epilogue;
  std::vector<Repeated> inner_loops;     // in the body
  size_t frame_size = 0;                 // each slot is aligned to its size
  size_t frame_alignment = 0;            // the largest of them
  std::array<uint32_t, 2> written = {};  // a bit for each general register, and each vector one
};

}  // namespace hashjit::codegen
