// Instruction selection. InstructionSelector walks the program, keeps the pointers and turns lanes into
// vectors. An architecture adds the instructions.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>
#include <vector>

#include "codegen/ir/program.hpp"
#include "codegen/machine/code.hpp"
#include "codegen/plan.hpp"

namespace hashjit::codegen {

template <class From>
ByteChoices choices_from(const From& from) {
  ByteChoices choices;
  for (size_t i = 0; i < packed_size; ++i) choices[i] = from(i);
  return choices;
}

// The place of a truth table among and, or, xor, and-not and or-not. The last two complement their first
// input.
inline size_t logic_index(uint64_t table) {
  constexpr std::array<uint64_t, 5> tables = {input_x & input_y, input_x | input_y, input_x ^ input_y,
                                              ~input_x & input_y, (input_x ^ 0xFF) | input_y};
  return std::ranges::find(tables, table) - tables.begin();
}

class FrameInstructions {
 public:
  [[nodiscard]] virtual Instruction plus(Reg result, Reg value, size_t amount) const = 0;
  // `read` and `write` move a whole vector.
  [[nodiscard]] virtual Instruction read(Reg result, Reg pointer, size_t offset) const = 0;
  [[nodiscard]] virtual Instruction write(Reg value, Reg pointer, size_t offset) const = 0;

 protected:
  ~FrameInstructions() = default;
};

class InstructionSelector {
 public:
  InstructionSelector(MachineCode& kernel, const Program& program, const Plan& plan);
  InstructionSelector(const InstructionSelector&) = delete;
  InstructionSelector& operator=(const InstructionSelector&) = delete;
  virtual ~InstructionSelector() = default;

  // The program for one copy's lanes. Some of its instructions may be unused.
  Loop select_copy(unsigned copy);

  // Subtracts one, and sets the flags that the loop's branch reads.
  [[nodiscard]] virtual Instruction count_down(Reg result, Reg count) const = 0;
  // Points into the kernel's own part of the frame.
  [[nodiscard]] virtual Instruction frame_address(Reg result, size_t offset) const = 0;
  // A loop of rounds steps through a table of constants. The last instruction gives the value.
  Instruction table_entry(Form form, Reg row, size_t offset);
  Instructions next_row(Reg row, size_t row_size);
  // The bytes of memory that the instruction can repeat across a vector, or 0.
  [[nodiscard]] virtual size_t broadcast_size(const Instruction& /*in*/) const { return 0; }
  // What a relay needs to address its own part of the frame. Null where the architecture has no relays.
  [[nodiscard]] virtual const FrameInstructions* frame_instructions() const { return nullptr; }

 protected:
  using Args = std::array<Reg, 3>;

  // Any op that touches neither memory nor the loop. A word op comes with a vector form where the plan keeps
  // words in vectors.
  virtual Reg compute(const Node& node, Form form, const Args& args) = 0;
  // `size` is 1, 2, 4, 8, 16 or that of the form. A general register is zero above it; a vector register may
  // hold anything there.
  virtual Reg load(Form form, Reg pointer, size_t offset, size_t size) = 0;
  virtual void store(Reg value, Reg pointer, size_t offset, size_t size) = 0;
  virtual Reg advance(Reg pointer, size_t bytes) = 0;
  virtual void prefetch(Reg pointer, size_t offset) = 0;
  // Gives `other` where the signed `number` is above `limit`, and else `value`, with no branch.
  virtual Reg replace_above(Reg value, Reg other, Reg number, int limit) = 0;
  // Loads a cache line's worth of bytes from a message that ends `-overrun` bytes after `pointer`. The marker
  // and zeros take the place of those beyond its end. Gives no_reg where the target has no such load.
  virtual Reg load_masked(Reg /*pointer*/, Reg /*overrun*/, size_t /*offset*/, uint8_t /*marker*/) {
    return no_reg;
  }
  // Interleaves the low or the high elements, within each 16 bytes.
  virtual Reg zip(Reg first, Reg second, size_t element_size, bool high) = 0;
  // For vectors of more than 16 bytes: set and get their parts after the first.
  virtual Reg insert_part(Reg vector, Reg part, size_t index);
  virtual Reg extract_part(Reg vector, size_t index);
  // For vectors of four parts: the even or the odd parts of one, and then those of the other.
  virtual Reg unzip_parts(Reg first, Reg second, bool odd);
  // Reads some bytes of a vector by way of the stack.
  virtual Reg load_from(Form form, Reg vector, size_t offset, size_t size);

  // `emit` appends to the phase of the node that is being selected.
  Reg emit(Instruction instruction, Form result);
  void emit(Instruction instruction);

  Reg constant(Form form, const Pattern& pattern);
  Reg constant(Form form, const Words& words);
  Reg splat(Form form, uint64_t word);
  Reg address_of(const std::vector<uint8_t>& table);
  // Work on addresses and sizes, in general registers.
  Reg integer(uint8_t value) { return constant(pointer_form, Pattern{value}); }
  Reg integer(Op op, Reg x, Reg y, uint64_t imm = 0) {
    return compute({.op = op, .imm = {imm}}, pointer_form, {x, y, no_reg});
  }
  [[nodiscard]] Form form_of(Reg value) const { return kernel_.values[value].form; }
  [[nodiscard]] size_t word_size() const { return program_.word_size(); }
  // The instruction of this phase that made a value, for folding into its user. Null where there is none. The
  // pointer is valid until the next `emit`.
  [[nodiscard]] const Instruction* definition(Reg value) const;

 private:
  struct Origin {
    Phase phase = Phase::prologue;
    size_t index = SIZE_MAX;
  };

  [[nodiscard]] Form form_of(Type type) const;
  Reg select(const Node& node);
  Reg table_field(Field field, unsigned lane, size_t size = pointer_form.size);
  [[nodiscard]] bool stays_in_table(Field field) const;
  Reg pointer(Field field, unsigned lane);
  Reg distance(Field field);
  Reg load_field(Form form, Field field, unsigned lane, size_t offset, size_t size);

  // Where messages end anywhere, a lane's loads read what these point at, or else a masked line.
  struct Block {
    Reg start = no_reg;            // in the message
    Reg overrun = no_reg;          // how far `start` lies beyond the message's end
    Reg in_tail = no_reg;          // the same place in the frame's copy of the message's end
    Reg past_whole = no_reg;       // how far `start` lies beyond the message's last whole 16 bytes
    std::map<size_t, Reg> lines;   // by their offset
    std::map<size_t, Reg> starts;  // by the end of the bytes that each may be used for
  };
  Block& block_of(unsigned lane);
  Reg masked_line(unsigned lane, size_t offset);
  Reg load_from_message(Form form, unsigned lane, size_t offset, size_t size);
  void copy_tail(unsigned lane, Block& block);

  // Lanes lie apart in memory and side by side in registers, so loads and stores transpose.
  std::vector<Reg> transpose(const std::vector<Reg>& rows);
  std::vector<Reg> transpose_lanes(const std::function<Reg(Form, unsigned)>& load_lane);
  std::vector<Reg> load_columns(Field field, size_t offset, size_t size);
  bool load_lines(Field field, size_t offset);
  void note_columns(Field field, size_t offset, const std::vector<Reg>& columns);
  Reg load_lanes(const Node& node);
  void store_lanes(std::vector<Node> stores);

  // In a relay, a word is a vector of all lanes, and a packed value is a register for each lane.
  void select_pair(Value value);
  void select_for_each_lane(Value value, float turn_length);
  Reg of_lane(Value packed, unsigned lane);
  Reg extract_lanes(const Node& node);

  MachineCode& kernel_;
  const Program& program_;
  const Plan& plan_;
  std::map<std::pair<Form, Pattern>, Reg> constants_;
  std::vector<Origin> origins_;

  // The state of the copy that is being selected.
  Loop loop_;
  unsigned first_lane_ = 0;
  Phase phase_ = Phase::prologue;
  float time_ = 0, end_ = 0;  // of the node in hand, and of the last one
  std::vector<Reg> selected_;
  std::map<std::tuple<Phase, Field, unsigned>, Reg> pointers_;  // by lane
  std::map<Field, Reg> distances_;  // that pointers have moved, which stay in the table
  std::map<std::pair<Field, size_t>, Reg> loaded_words_;
  std::map<unsigned, Block> blocks_;  // by lane

  // The state of a relay's one copy.
  std::map<Value, std::vector<Reg>> parts_;  // of a pair, its two vectors; of others, each lane's register
  std::map<std::pair<Value, Phase>, std::vector<Reg>> columns_;  // a packed value's words
};

}  // namespace hashjit::codegen
