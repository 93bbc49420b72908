// Allocates registers for one section: the prologue, the body or the epilogue.
//
// An inner loop counts as one instruction, so every later use of every value is known. One walk visits the
// instructions. For each, it loads the operands that must be in registers, frees those that are now dead, and
// finds a register for the result. With none free, it evicts the value whose next use is furthest off
// (Belady's rule, with weights for what a trip through the stack would cost).
//
// Between any two instructions:
// - a live value is in a register, in a stack slot, in both, or is a constant;
// - `holders_` and `values_[v].reg` say the same thing, one by register and one by value;
// - values never change, so a slot that has been written stays right and needs no second store.
#include "codegen/machine/section_allocator.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace hashjit::codegen {
namespace {

uint32_t bit(int reg) { return reg == nowhere ? 0 : uint32_t{1} << reg; }

}  // namespace

UseLists::UseLists(const Instructions& instructions, size_t values, std::span<const Later> later,
                   std::span<const InnerLoop> inner_loops)
    : next_(values), end_(values) {
  const auto each_use = [&](const auto& visit) {
    auto inner = inner_loops.begin();
    for (size_t i = 0; i < instructions.size(); ++i) {
      for (; inner != inner_loops.end() && inner->position == i; ++inner) {
        for (const LoopValue& carried : inner->loop.carried) visit(carried.initial, UsePoint{i, Access::reg});
      }
      for (const Use& use : instructions[i].operands()) visit(use.value, UsePoint{i, use.access});
    }
    for (const auto& [value, use] : later)
      visit(value, UsePoint{instructions.size() + use.position, use.access});
  };
  each_use([&](Reg value, UsePoint /*use*/) { ++end_[value]; });
  std::exclusive_scan(end_.begin(), end_.end(), next_.begin(), uint32_t{0});
  points_.resize(next_.back() + end_.back());
  end_ = next_;
  each_use([&](Reg value, UsePoint use) { points_[end_[value]++] = use; });
}

int Slots::take(uint8_t size) {
  FreeSlots& free = free_[size];
  if (free.empty()) {
    sizes_.push_back(size);
    return static_cast<int>(sizes_.size() - 1);
  }
  const int slot = free.top();
  free.pop();
  return slot;
}

int Slots::take_home(uint8_t size) {
  const int slot = take(size);
  keep_all();
  return slot;
}

void Slots::release(int slot) {
  if (slot >= kept_) free_[sizes_[slot]].push(slot);
}

void Slots::release_all() {
  free_.clear();
  for (int slot = kept_; slot < std::ssize(sizes_); ++slot) release(slot);
}

void Slots::keep_all() {
  free_.clear();
  kept_ = static_cast<int>(sizes_.size());
}

SectionAllocator::SectionAllocator(const MachineCode& kernel, const RegisterFile& registers,
                                   const std::vector<Home>& homes, Slots slots, UseLists uses)
    : kernel_(kernel),
      registers_(registers),
      homes_(homes),
      slots_(std::move(slots)),
      uses_(std::move(uses)),
      values_(kernel.values.size()) {
  for (auto& bank : holders_) bank.fill(no_reg);
  for (size_t bank = 0; bank < bank_count; ++bank) {
    for (const uint8_t reg : registers.order[bank]) usable_[bank] |= bit(reg);
  }
}

void SectionAllocator::start_in_register(Reg value, int reg) {
  if (!uses_.remaining(value).empty()) assign(value, reg);
}

void SectionAllocator::start_at_home(Reg value) { values_[value].slot = homes_[value].slot; }

void SectionAllocator::place(const Instructions& instructions, std::span<const PlacedLoop> inner_loops) {
  for (const PlacedLoop& inner : inner_loops) {
    for (const Destination& wanted : inner.before) prefer(wanted.value, wanted.reg);
  }
  std::vector<bool> fixed_is_next(instructions.size());  // the result is the next Access::fixed operand
  Reg next_fixed = no_reg;
  for (size_t i = instructions.size(); i-- > 0;) {
    const Instruction& in = instructions[i];
    fixed_is_next[i] = in.result != no_reg && in.result == next_fixed;
    // A chain of tied instructions stays in the register where it starts.
    if (in.tied && values_[in.uses[0].value].hint == nowhere &&
        uses_.remaining(in.uses[0].value).back().position == i) {
      values_[in.uses[0].value].hint = values_[in.result].hint;
    }
    for (const Use& use : in.operands()) {
      if (use.access == Access::fixed) next_fixed = use.value;
    }
  }
  placed_.reserve(2 * instructions.size());
  auto inner = inner_loops.begin();
  for (position_ = 0; position_ < instructions.size(); ++position_) {
    for (; inner != inner_loops.end() && inner->source->position == position_; ++inner) place(*inner);
    place(instructions[position_], fixed_is_next[position_]);
  }
}

// Whatever outlives the loop waits on the stack.
void SectionAllocator::place(const PlacedLoop& inner) {
  const auto each_in_a_register = [&](const auto& visit) {
    for (const auto& bank : holders_) {
      for (const Reg value : bank) {
        if (value != no_reg) visit(value);
      }
    }
  };
  const std::vector<LoopValue>& all_carried = inner.source->loop.carried;
  each_in_a_register([&](Reg value) {
    if (std::ssize(uses_.remaining(value)) > std::ranges::count(all_carried, value, &LoopValue::initial))
      save(value);
  });
  move_to(inner.before);
  each_in_a_register([&](Reg value) { unassign(value); });
  for (const LoopValue& carried : all_carried) {
    uses_.pass(carried.initial);
    if (uses_.remaining(carried.initial).empty()) release_slot(carried.initial);
  }

  inner_loops_.push_back({placed_.size(), placed_.size() + inner.body.size()});
  placed_.insert(placed_.end(), inner.body.begin(), inner.body.end());
  for (const auto& [value, reg, slot] : inner.after) {
    if (uses_.remaining(value).empty()) continue;
    values_[value].slot = slot;
    if (reg != nowhere) assign(value, reg);
  }
}

void SectionAllocator::place(const Instruction& in, bool fixed_is_next) {
  std::array<Use, 3> ordered = in.uses;
  if (in.commutes) order_operands(ordered, in.tied);
  const std::span<const Use> uses = std::span(ordered).first(in.arity());

  Placed placed{&in, {}};
  for (size_t i = 0; i < uses.size(); ++i) {
    if (uses[i].access == Access::fixed) placed.uses[i] = bring_to_fixed(uses[i].value);
  }
  // A tied operand can go from memory straight to the result's register.
  for (const Use& use : uses.subspan(in.tied ? 1 : 0)) {
    if (use.access != Access::reg && use.access != Access::address) continue;
    uint32_t pinned = 0;
    for (const Use& other : uses) {
      if (form_of(other.value).bank == form_of(use.value).bank) pinned |= bit(register_of(other.value));
    }
    load(use.value, pinned);
  }
  for (size_t i = 0; i < uses.size(); ++i) {
    const auto [value, access] = uses[i];
    if (access == Access::stack) save(value);
    if (access != Access::fixed)
      placed.uses[i] = access == Access::stack ? in_slot(value, values_[value].slot) : location_of(value);
    uses_.pass(value);
  }

  for (const Use& use : uses) {
    const bool is_dead = uses_.remaining(use.value).empty();
    if (is_dead || (next_register_use(use.value) == nullptr && values_[use.value].slot != nowhere))
      unassign(use.value);
  }
  if (in.result != no_reg) {
    const int reg = choose_result_register(in, placed, uses, fixed_is_next);
    placed.result = in_register(in.result, reg);
    if (in.tied && !placed.result.same_place(placed.uses[0])) move(placed.result, placed.uses[0]);
    if (in.tied) placed.uses[0] = placed.result;
    assign(in.result, reg);
  }
  placed_.push_back(placed);

  // Only now, or a spill above could have overwritten an operand.
  for (const Use& use : uses) {
    if (uses_.remaining(use.value).empty()) release_slot(use.value);
  }
  if (in.result == no_reg) return;
  if (std::ranges::count(uses_.remaining(in.result), Access::stack, &UsePoint::access) > 0) save(in.result);
  if (next_register_use(in.result) == nullptr) unassign(in.result);
}

void SectionAllocator::order_operands(std::array<Use, 3>& uses, bool tied) const {
  const auto suits_first = [&](Reg value) {
    if (register_of(value) == nowhere) return false;
    return !tied || uses_.remaining(value).size() == 1;
  };
  if (!suits_first(uses[0].value) && suits_first(uses[1].value)) std::swap(uses[0].value, uses[1].value);
}

Location SectionAllocator::bring_to_fixed(Reg value) {
  const Location fixed = in_register(value, registers_.fixed);
  const Reg occupant = holder(form_of(value).bank, registers_.fixed);
  if (occupant == value) return fixed;
  if (occupant != no_reg) {
    save(occupant);
    unassign(occupant);
  }
  move(fixed, location_of(value));
  return fixed;
}

int SectionAllocator::choose_result_register(const Instruction& in, const Placed& placed,
                                             std::span<const Use> uses, bool fixed_is_next) {
  const Bank bank = form_of(in.result).bank;
  const Location& first = placed.uses[0];
  // The copy before a tied instruction must not overwrite its other operands.
  uint32_t pinned = 0;
  for (size_t i = 1; in.tied && i < uses.size(); ++i) {
    const Location& other = placed.uses[i];
    if (other.is_reg() && other.form.bank == bank && !other.same_place(first))
      pinned |= bit(static_cast<int>(other.index));
  }
  if (fixed_is_next && holder(bank, registers_.fixed) == no_reg && (pinned & bit(registers_.fixed)) == 0) {
    return registers_.fixed;
  }
  if (first.is_reg() && first.form.bank == bank &&
      (usable_[static_cast<size_t>(bank)] >> first.index & 1) != 0) {
    const auto reg = static_cast<int>(first.index);
    if (holder(bank, reg) == no_reg && (in.tied || values_[in.result].hint == nowhere)) return reg;
  }
  return take_register(in.result, pinned);
}

Location SectionAllocator::in_register(Reg value, int reg) const {
  return {Location::Kind::reg, form_of(value), static_cast<uint32_t>(reg)};
}

Location SectionAllocator::in_slot(Reg value, int slot) const {
  return {Location::Kind::stack, form_of(value), static_cast<uint32_t>(slot)};
}

Location SectionAllocator::location_of(Reg value) const {
  if (register_of(value) != nowhere) return in_register(value, register_of(value));
  if (kernel_.values[value].is_constant) return {Location::Kind::constant, form_of(value), value};
  return in_slot(value, values_[value].slot);
}

const UsePoint* SectionAllocator::next_register_use(Reg value) const {
  for (const UsePoint& use : uses_.remaining(value)) {
    if (use.access != Access::stack) return &use;
  }
  return nullptr;
}

int SectionAllocator::free_register(Reg value, uint32_t pinned) {
  const Bank bank = form_of(value).bank;
  const auto is_free = [&](int reg) { return holder(bank, reg) == no_reg && (pinned & bit(reg)) == 0; };
  const std::vector<uint8_t>& order = registers_.order[static_cast<size_t>(bank)];
  const int hint = values_[value].hint;
  if ((usable_[static_cast<size_t>(bank)] & bit(hint)) != 0 && is_free(hint)) return hint;
  const auto found = std::ranges::find_if(order, is_free);
  return found == order.end() ? nowhere : *found;
}

int SectionAllocator::take_register(Reg value, uint32_t pinned) {
  if (const int reg = free_register(value, pinned); reg != nowhere) return reg;
  const Bank bank = form_of(value).bank;
  Reg victim = no_reg;
  float furthest = -1;
  for (const uint8_t reg : registers_.order[static_cast<size_t>(bank)]) {
    if ((pinned & bit(reg)) != 0) continue;
    const Reg candidate = holder(bank, reg);
    float distance = std::numeric_limits<float>::max();
    if (const UsePoint* use = next_register_use(candidate)) {
      // A value counts as further off if it needs no store, or if its next user can read it from memory. One
      // on the loop's longest path counts as much nearer, since its trip would add to every iteration.
      distance = static_cast<float>(use->position - position_);
      if (kernel_.values[candidate].is_constant || values_[candidate].slot != nowhere) distance *= 2;
      if (kernel_.values[candidate].is_urgent) distance /= 10;
      if (use->access == Access::any) distance *= 2;
    }
    if (distance > furthest) {
      furthest = distance;
      victim = candidate;
    }
  }
  const int reg = register_of(victim);
  save(victim);
  unassign(victim);
  return reg;
}

void SectionAllocator::assign(Reg value, int reg) {
  values_[value].reg = reg;
  holder(form_of(value).bank, reg) = value;
}

void SectionAllocator::unassign(Reg value) {
  if (register_of(value) != nowhere) holder(form_of(value).bank, register_of(value)) = no_reg;
  values_[value].reg = nowhere;
}

void SectionAllocator::load(Reg value, uint32_t pinned) {
  if (register_of(value) != nowhere) return;
  const int reg = take_register(value, pinned);
  move(in_register(value, reg), location_of(value));
  assign(value, reg);
}

void SectionAllocator::save(Reg value) {
  State& state = values_[value];
  if (state.slot != nowhere || kernel_.values[value].is_constant) return;
  const Home& home = homes_[value];
  // An operand of the instruction in hand has no uses left, but still has its slot.
  const bool vacant =
      home.after == no_reg || (uses_.remaining(home.after).empty() && values_[home.after].slot != home.slot);
  state.slot =
      home.slot != nowhere && state.may_go_home && vacant ? home.slot : slots_.take(form_of(value).size);
  move(in_slot(value, state.slot), location_of(value));
}

void SectionAllocator::release_slot(Reg value) {
  const int slot = std::exchange(values_[value].slot, nowhere);
  if (slot != nowhere && slot != homes_[value].slot) slots_.release(slot);
}

void SectionAllocator::move_to(std::span<const Destination> destinations) {
  vacate_homes(destinations);
  fill_slots(destinations);
  fill_registers(destinations);
}

// A value that is still wanted leaves its own home where another is about to move in.
void SectionAllocator::vacate_homes(std::span<const Destination> destinations) {
  std::vector<Reg> arriving(slots_.sizes().size(), no_reg);  // by slot
  for (const Destination& wanted : destinations) {
    if (wanted.slot != nowhere) arriving[wanted.slot] = wanted.value;
  }
  for (const Destination& wanted : destinations) {
    State& state = values_[wanted.value];
    const int home = homes_[wanted.value].slot;
    if (home == nowhere || arriving[home] == no_reg || arriving[home] == wanted.value) continue;
    state.may_go_home = false;
    if (state.slot != home) continue;
    load(wanted.value, 0);
    state.slot = nowhere;
  }
}

void SectionAllocator::fill_slots(std::span<const Destination> destinations) {
  for (const Destination& wanted : destinations) {
    if (wanted.slot == nowhere || values_[wanted.value].slot == wanted.slot) continue;
    load(wanted.value, 0);
    move(in_slot(wanted.value, wanted.slot), location_of(wanted.value));
    if (values_[wanted.value].slot == nowhere) values_[wanted.value].slot = wanted.slot;
  }
}

// A parallel move: no register is written while another move still has to read it.
void SectionAllocator::fill_registers(std::span<const Destination> destinations) {
  struct Move {
    Location to, from;
  };
  std::vector<Move> moves;
  std::array<uint32_t, bank_count> filled = {};
  for (const Destination& wanted : destinations) {
    if (wanted.reg == nowhere) continue;
    filled[static_cast<size_t>(form_of(wanted.value).bank)] |= bit(wanted.reg);
    if (register_of(wanted.value) != wanted.reg)
      moves.push_back({in_register(wanted.value, wanted.reg), location_of(wanted.value)});
  }
  const auto is_source = [&](const Location& place) {
    return std::ranges::any_of(moves, [&](const Move& other) { return other.from.same_place(place); });
  };
  while (!moves.empty()) {
    const auto next = std::ranges::find_if_not(moves, is_source, &Move::to);
    if (next != moves.end()) {
      move(next->to, next->from);
      moves.erase(next);
      continue;
    }
    // Only cycles are left. One value steps aside, to a spare register or else to the stack.
    const Location from = moves[0].from;
    const auto bank = static_cast<size_t>(from.form.bank);
    const auto spare = std::ranges::find_if(registers_.order[bank], [&](uint8_t reg) {
      return (filled[bank] & bit(reg)) == 0 && !is_source({Location::Kind::reg, from.form, reg});
    });
    const Location aside =
        spare != registers_.order[bank].end()
            ? Location{Location::Kind::reg, from.form, *spare}
            : Location{Location::Kind::stack, from.form, static_cast<uint32_t>(slots_.take(from.form.size))};
    move(aside, from);
    for (Move& other : moves) {
      if (other.from.same_place(from)) other.from = aside;
    }
  }
}

}  // namespace hashjit::codegen
