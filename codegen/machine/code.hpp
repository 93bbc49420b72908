// Machine instructions whose values are still virtual, and each assigned once. An instruction says enough
// about its operands for one `reorder` and one allocator to serve every architecture. Only the architecture
// itself reads the opcode.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "codegen/cores/model.hpp"

namespace hashjit::codegen {

using Reg = uint32_t;  // a virtual register: an index into MachineCode::values
inline constexpr Reg no_reg = UINT32_MAX;

// A relay sets some vector registers aside for the SHA instructions, which can't reach them all.
enum class Bank : uint8_t { general, vector, sha };
inline constexpr size_t bank_count = 3;

struct Form {
  Bank bank = Bank::general;
  uint8_t size = 8;  // in bytes

  auto operator<=>(const Form&) const = default;
};
inline constexpr Form pointer_form = {Bank::general, 8};
inline constexpr Form packed_form = {Bank::vector, 16};

inline constexpr size_t cache_line = 64;
inline constexpr size_t lane_size = size_t{4} * pointer_form.size;  // of a Lane on any 64-bit machine

// A constant's lowest bytes. A wider register repeats them.
using Pattern = std::array<uint8_t, 16>;

struct Virtual {
  Form form;
  bool is_constant = false;  // then no instruction defines it, and the allocator loads it where it must
  Pattern pattern = {};
  bool is_urgent = false;  // a trip through the stack would lengthen the loop's longest path
  bool is_table = false;   // a constant that is the address of its entry in MachineCode::tables
};

enum class Access : uint8_t {
  reg,
  any,      // a register, the stack or a constant
  stack,    // the value's place on the stack, plus the instruction's displacement
  address,  // a register that points at the operand, less the displacement
  fixed,    // RegisterFile::fixed
};

struct Use {
  Reg value = no_reg;
  Access access = Access::reg;
};

struct Instruction {
  uint16_t opcode = 0;
  Reg result = no_reg;
  std::array<Use, 3> uses = {};
  int64_t imm = 0;
  int32_t displacement = 0;
  uint8_t size = 0;       // the bytes of an `address` or `stack` operand
  bool tied = false;      // the result overwrites the first operand
  bool commutes = false;  // the first two operands may trade values
  Work work = Work::integer;
  float time = 0;

  [[nodiscard]] size_t arity() const {
    size_t count = 0;
    while (count < uses.size() && uses[count].value != no_reg) ++count;
    return count;
  }
  [[nodiscard]] std::span<const Use> operands() const { return std::span(uses).first(arity()); }
};
using Instructions = std::vector<Instruction>;

struct LoopValue {
  Reg value, initial, next;  // the epilogue sees `value` as the last iteration left it
};

struct Loop {
  Instructions prologue, body, epilogue;
  std::vector<LoopValue> carried;
};

// A loop of rounds inside the kernel's body, which reads only constants and its own carried values.
struct InnerLoop {
  size_t position;  // The loop runs before this instruction of the body.
  Loop loop;        // with no prologue or epilogue, and a count-down as the kernel's loop has
};

struct MachineCode {
  static constexpr Reg lanes = 0, count = 1;  // the arguments
  std::vector<Virtual> values = {{pointer_form}, {pointer_form}};
  // The body's last instruction counts down, and the loop ends where that gives zero.
  Loop loop;
  std::vector<InnerLoop> inner_loops;          // in order of position
  std::map<Reg, std::vector<uint8_t>> tables;  // of constants, by the value that holds the address
  bool may_skip_body = false;                  // the prologue ends with a count-down too
  size_t own_frame_size = 0;  // bytes at the start of the frame that instructions address by themselves

  // The core that the code is for.
  unsigned issue_width = 1;
  Timings timings;

  [[nodiscard]] int latency(const Instruction& in) const { return timings[in.work].latency; }

  Reg add_like(Reg value) {
    values.push_back(values[value]);
    return static_cast<Reg>(values.size() - 1);
  }
  Reg add_value(Form form) {
    values.push_back({form});
    return static_cast<Reg>(values.size() - 1);
  }
};

}  // namespace hashjit::codegen
