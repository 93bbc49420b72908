// Runs a program's code.
#pragma once

#include <vector>

#include "spec/language/builtins.hpp"
#include "spec/language/code.hpp"
#include "spec/language/rounds.hpp"

namespace hashjit::spec::language {

class Evaluator {
 public:
  Evaluator(std::string_view text, const Code& code, Heap& heap, std::span<const Setting> overrides,
            std::span<const ArgumentSize> given);

  void run_top_level();
  // From here on, no list can change and no word of an argument can be used.
  void end_top_level();
  Value run_function(Value function, std::span<const Value> arguments);

  [[nodiscard]] Value value_of(Global global) const { return slots_[slot_of(global)]; }
  [[nodiscard]] Offset assigned_at(Global global) const { return assigned_at_[slot_of(global)]; }
  [[nodiscard]] Offset returned_at() const { return returned_at_; }
  [[nodiscard]] const FunctionCode& code_of(Value function) const;

  Graph& graph() { return graph_; }
  Builtins& builtins() { return builtins_; }
  Rounds& rounds() { return rounds_; }

 private:
  struct Frame {
    uint32_t function;
    const Instruction* caller;  // null if `define` made the call
    Value* stack_base;
    size_t open_loops;  // those over `each_round`, outside this call
  };

  Value run(const Instruction* start);
  Value run_instructions(const Instruction*& at);

  [[nodiscard]] Value define_function(uint32_t index) const;
  const Instruction* enter(Value function, std::span<const Value> arguments, const Instruction* caller,
                           Value* stack_base);
  Frame leave();

  [[nodiscard]] bool is_rounds(Value sequence) const;
  void begin_rounds(const Instruction* head);
  Value* unpack(Value sequence, size_t count, Value* top);
  [[noreturn]] void refuse_unassigned(Slot slot) const;

  std::string_view text_;
  const Code& code_;
  Heap& heap_;
  std::vector<Value> slots_;
  std::vector<Offset> assigned_at_;
  std::vector<Value> stack_;
  std::vector<Frame> frames_;
  std::vector<uint32_t> running_;  // for each function, the serial number of its call in progress, or zero
  uint32_t calls_ = 0;
  Offset returned_at_ = 0;
  Graph graph_;
  Builtins builtins_;
  Rounds rounds_;
};

}  // namespace hashjit::spec::language
