// Register allocation for one straight run of instructions. allocate.cpp joins three of them into a loop.
#pragma once

#include <functional>
#include <map>
#include <queue>
#include <span>
#include <vector>

#include "codegen/machine/placement.hpp"

namespace hashjit::codegen {

inline constexpr int nowhere = -1;

struct UsePoint {
  size_t position;
  Access access;
};

// The places where each value is used, in order.
class UseLists {
 public:
  struct Later {
    Reg value;
    UsePoint use;  // counted from the end of the instructions
  };
  UseLists(const Instructions& instructions, size_t values, std::span<const Later> later,
           std::span<const InnerLoop> inner_loops = {});

  [[nodiscard]] std::span<const UsePoint> remaining(Reg value) const {
    return std::span(points_).subspan(next_[value], end_[value] - next_[value]);
  }
  void pass(Reg value) { ++next_[value]; }

 private:
  std::vector<UsePoint> points_;
  std::vector<uint32_t> next_, end_;
};

// Stack slots are numbered here, and get their offsets once every use of them is known.
class Slots {
 public:
  int take(uint8_t size);  // the first that is free
  int take_home(uint8_t size);
  void release(int slot);
  void release_all();
  // No slot that exists now is ever given out again.
  void keep_all();

  [[nodiscard]] const std::vector<uint8_t>& sizes() const { return sizes_; }

 private:
  using FreeSlots = std::priority_queue<int, std::vector<int>, std::greater<>>;

  std::vector<uint8_t> sizes_;
  std::map<uint8_t, FreeSlots> free_;  // by size
  int kept_ = 0;                       // the first slots, which are never free
};

// A value that lives across the loop's edge has a slot of its own, its home.
struct Home {
  int slot = nowhere;
  Reg after = no_reg;  // the value that has the slot first
};

class SectionAllocator {
 public:
  SectionAllocator(const MachineCode& kernel, const RegisterFile& registers, const std::vector<Home>& homes,
                   Slots slots, UseLists uses);

  void start_in_register(Reg value, int reg);
  void start_at_home(Reg value);
  void prefer(Reg value, int reg) { values_[value].hint = reg; }

  struct Destination {
    Reg value;
    int reg, slot;  // either may be nowhere; no two destinations share one
  };
  // An inner loop that is already allocated, which may use every register, and has slots of its own.
  struct PlacedLoop {
    const InnerLoop* source;
    std::vector<Placed> body;
    std::vector<Destination> before, after;  // where it wants its values, and where it leaves them
  };

  void place(const Instructions& instructions, std::span<const PlacedLoop> inner_loops = {});

  // Puts values where the loop expects them, all at once.
  void move_to(std::span<const Destination> destinations);

  [[nodiscard]] int register_of(Reg value) const { return values_[value].reg; }
  [[nodiscard]] const std::vector<Placed>& placed() const { return placed_; }
  [[nodiscard]] const std::vector<Repeated>& inner_loops() const { return inner_loops_; }
  [[nodiscard]] const Slots& slots() const { return slots_; }

 private:
  struct State {
    int reg = nowhere;
    int slot = nowhere;       // the stack slot that holds the value
    int hint = nowhere;       // the register that would save a move later
    bool may_go_home = true;  // false once another value is about to move into its home
  };

  void place(const Instruction& in, bool fixed_is_next);
  void place(const PlacedLoop& inner);
  void order_operands(std::array<Use, 3>& uses, bool tied) const;
  Location bring_to_fixed(Reg value);
  int choose_result_register(const Instruction& in, const Placed& placed, std::span<const Use> uses,
                             bool fixed_is_next);

  void vacate_homes(std::span<const Destination> destinations);
  void fill_slots(std::span<const Destination> destinations);
  void fill_registers(std::span<const Destination> destinations);

  [[nodiscard]] Form form_of(Reg value) const { return kernel_.values[value].form; }
  [[nodiscard]] Location in_register(Reg value, int reg) const;
  [[nodiscard]] Location in_slot(Reg value, int slot) const;
  [[nodiscard]] Location location_of(Reg value) const;
  [[nodiscard]] const UsePoint* next_register_use(Reg value) const;
  Reg& holder(Bank bank, int reg) { return holders_[static_cast<size_t>(bank)][reg]; }

  int free_register(Reg value, uint32_t pinned);
  int take_register(Reg value, uint32_t pinned);
  void assign(Reg value, int reg);
  void unassign(Reg value);
  void load(Reg value, uint32_t pinned);
  void save(Reg value);
  void release_slot(Reg value);
  void move(const Location& to, const Location& from) { placed_.push_back({nullptr, to, {from}}); }

  const MachineCode& kernel_;
  const RegisterFile& registers_;
  const std::vector<Home>& homes_;
  Slots slots_;
  UseLists uses_;
  std::vector<State> values_;
  std::array<std::array<Reg, 32>, bank_count> holders_{};
  std::array<uint32_t, bank_count> usable_{};  // a bit for each register that may be given out
  std::vector<Placed> placed_;
  std::vector<Repeated> inner_loops_;
  size_t position_ = 0;
};

}  // namespace hashjit::codegen
