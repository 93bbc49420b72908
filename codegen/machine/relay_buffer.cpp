// Gives each copy of a relay a buffer on the stack, for the vectors that wait while other copies run.
//
// Three kinds of value go there: those that are read from the stack anyway, those that the prologue leaves
// for later, and those that the loop carries, unless their next use is close. A copy is done with one
// iteration before it starts the next, so each value needs one slot.
#include <algorithm>
#include <map>
#include <set>

#include "codegen/machine/steps.hpp"

namespace hashjit::codegen {
namespace {

class Buffer {
 public:
  Buffer(Loop& loop, MachineCode& kernel, const FrameInstructions& frame, Reg pointer)
      : loop_(loop), kernel_(kernel), frame_(frame), pointer_(pointer) {}

  size_t run(unsigned copies) {
    const std::set<Reg> read_from_stack = operands({&loop_.prologue, &loop_.body, &loop_.epilogue}, true);
    carry_in_slots(read_from_stack, copies);
    const std::set<Reg> read_later = operands({&loop_.body, &loop_.epilogue}, false);
    for (const Instruction& in : loop_.prologue) {
      if (read_later.contains(in.result) && is_vector(in.result)) only_in_slots_.insert(in.result);
    }
    for (const Reg value : only_in_slots_) slot_of(value);
    for (const Reg value : read_from_stack) slot_of(value);
    for (Instructions* section : {&loop_.prologue, &loop_.body, &loop_.epilogue})
      *section = rewrite(*section);
    return (size_ + cache_line - 1) / cache_line * cache_line;
  }

 private:
  [[nodiscard]] bool is_vector(Reg value) const { return kernel_.values[value].form.bank != Bank::general; }

  static std::set<Reg> operands(std::initializer_list<const Instructions*> sections, bool from_stack) {
    std::set<Reg> values;
    for (const Instructions* section : sections) {
      for (const Instruction& in : *section) {
        for (const Use& use : in.operands()) {
          if (!from_stack || use.access == Access::stack) values.insert(use.value);
        }
      }
    }
    return values;
  }

  size_t slot_of(Reg value) {
    const size_t size = kernel_.values[value].form.size;
    const auto [found, is_new] = slots_.try_emplace(value, (size_ + size - 1) / size * size);
    if (is_new) size_ = found->second + size;
    return found->second;
  }

  void carry_in_slots(const std::set<Reg>& read_from_stack, unsigned copies) {
    std::map<Reg, float> made, last_read;
    for (const Instruction& in : loop_.body) {
      made[in.result] = in.time;
      for (const Use& use : in.operands()) last_read[use.value] = in.time;
    }
    // Where one carried value becomes another, its slot may be overwritten first, so it is read at once.
    std::set<Reg> copied;
    for (LoopValue& carried : loop_.carried) {
      if (std::ranges::count(loop_.carried, carried.next, &LoopValue::value) == 0) continue;
      copied.insert(carried.next);
      const size_t slot = slot_of(carried.next);
      carried.next = kernel_.add_like(carried.next);
      loop_.body.insert(loop_.body.begin(), frame_.read(carried.next, pointer_, slot));
    }

    std::erase_if(loop_.carried, [&](const LoopValue& carried) {
      const bool is_used_soon =
          made[carried.next] >= static_cast<float>(copies) && last_read[carried.value] < 1;
      const bool needs_slot = read_from_stack.contains(carried.value) || copied.contains(carried.value);
      if (!is_vector(carried.value) || (is_used_soon && !needs_slot)) return false;
      only_in_slots_.insert(carried.value);
      loop_.prologue.push_back(frame_.write(carried.initial, pointer_, slot_of(carried.value)));
      Instruction& write =
          loop_.body.emplace_back(frame_.write(carried.next, pointer_, slot_of(carried.value)));
      write.time = std::max(made[carried.next], last_read[carried.value]);
      return true;
    });
    sort_by_time(loop_.body, kernel_.values.size());
  }

  Instructions rewrite(const Instructions& section) {
    const bool is_prologue = &section == &loop_.prologue;
    Instructions rewritten;
    const auto add = [&](Instruction in, float time) {
      in.time = time;
      rewritten.push_back(in);
    };
    for (Instruction in : section) {
      for (Use& use : std::span(in.uses).first(in.arity())) {
        if (use.access != Access::stack && (is_prologue || !only_in_slots_.contains(use.value))) continue;
        const auto slot = static_cast<int32_t>(slots_.at(use.value));
        if (use.access == Access::stack || (use.access == Access::any && in.size == 0)) {
          if (use.access == Access::any) in.size = kernel_.values[use.value].form.size;
          in.displacement += slot;
          in.commutes = false;
          use = {pointer_, Access::address};
        } else {
          use.value = kernel_.add_like(use.value);
          add(frame_.read(use.value, pointer_, slot), in.time);
        }
      }
      add(in, in.time);
      if (slots_.contains(in.result)) add(frame_.write(in.result, pointer_, slots_[in.result]), in.time);
    }
    return rewritten;
  }

  Loop& loop_;
  MachineCode& kernel_;
  const FrameInstructions& frame_;
  Reg pointer_;
  std::map<Reg, size_t> slots_;
  std::set<Reg> only_in_slots_;  // after the prologue, these are in no register
  size_t size_ = 0;
};

}  // namespace

size_t use_buffer(Loop& loop, MachineCode& kernel, const FrameInstructions& frame, Reg buffer,
                  unsigned copies) {
  return Buffer(loop, kernel, frame, buffer).run(copies);
}

}  // namespace hashjit::codegen
