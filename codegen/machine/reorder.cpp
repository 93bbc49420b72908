// A list scheduler, which steps the model of the core cycle by cycle, and emits the oldest instruction that
// could start.
//
// The order that it is given needs few registers, and moving work up needs more. So it chooses only among the
// plan's `window` oldest instructions, and the values that are born before their turn may hold at most
// `slack` registers of each bank. A store never moves up, so the order of memory accesses needs no checks.
#include "codegen/machine/steps.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

namespace hashjit::codegen {
namespace {

class Scheduler {
 public:
  Scheduler(const Instructions& instructions, const MachineCode& kernel, unsigned slack)
      : instructions_(instructions),
        kernel_(kernel),
        slack_(static_cast<int>(slack)),
        scarce_(kernel.timings[Work::integer_shift].ports | kernel.timings[Work::vector_shift].ports),
        ready_(kernel.values.size()),
        unscheduled_uses_(kernel.values.size()) {
    for (const Instruction& in : instructions) {
      if (in.result != no_reg) ready_[in.result] = unscheduled;
      for (const Use& use : in.operands()) ++unscheduled_uses_[use.value];
    }
  }

  Instructions run(size_t window) {
    Instructions scheduled;
    scheduled.reserve(instructions_.size());
    for (size_t next = 0; scheduled.size() < instructions_.size();) {
      while (next < instructions_.size() && (waiting_.empty() || next < waiting_[0] + window))
        waiting_.push_back(next++);
      if (const std::optional<size_t> chosen = choose()) {
        scheduled.push_back(instructions_[*chosen]);
        issue(*chosen);
      } else {
        ++cycle_;
        issued_ = 0;
        busy_ = 0;
      }
    }
    return scheduled;
  }

 private:
  static constexpr int unscheduled = INT32_MAX;
  using Pressure = std::array<int, bank_count>;
  struct Early {
    size_t index;
    Pressure growth;
  };

  [[nodiscard]] size_t bank_of(Reg value) const {
    return static_cast<size_t>(kernel_.values[value].form.bank);
  }

  [[nodiscard]] Ports free_ports(const Instruction& in) const {
    return kernel_.timings[in.work].ports & ~busy_;
  }

  [[nodiscard]] Pressure growth(const Instruction& in) const {
    Pressure change = {};
    if (in.result != no_reg) ++change[bank_of(in.result)];
    for (const Use& use : in.operands()) {
      if (unscheduled_uses_[use.value] == 1 && !kernel_.values[use.value].is_constant &&
          use.access != Access::stack) {
        --change[bank_of(use.value)];
      }
    }
    return change;
  }

  [[nodiscard]] bool can_issue(size_t index) const {
    const Instruction& in = instructions_[index];
    if (std::ranges::any_of(in.operands(), [&](const Use& use) { return ready_[use.value] > cycle_; }))
      return false;
    if (free_ports(in) == 0) return false;
    if (index == waiting_[0]) return true;
    if (in.result == no_reg) return false;
    const size_t bank = bank_of(in.result);
    const int grows = growth(in)[bank];
    return grows <= 0 || early_pressure_[bank] + grows <= slack_;
  }

  // The oldest instruction that can start.
  [[nodiscard]] std::optional<size_t> choose() const {
    if (issued_ == kernel_.issue_width) return std::nullopt;
    const auto found = std::ranges::find_if(waiting_, [&](size_t index) { return can_issue(index); });
    return found == waiting_.end() ? std::nullopt : std::optional(*found);
  }

  void issue(size_t index) {
    const Instruction& in = instructions_[index];
    const Ports free = free_ports(in), best = (free & ~scarce_) != 0 ? free & ~scarce_ : free;
    busy_ |= ports(std::countr_zero(best));
    ++issued_;
    early_.push_back({index, growth(in)});
    if (in.result != no_reg) ready_[in.result] = cycle_ + kernel_.latency(in);
    for (const Use& use : in.operands()) --unscheduled_uses_[use.value];

    std::erase(waiting_, index);
    std::erase_if(early_, [&](const Early& early) { return waiting_.empty() || early.index < waiting_[0]; });
    early_pressure_ = {};
    for (const Early& early : early_) {
      for (size_t bank = 0; bank < early.growth.size(); ++bank) early_pressure_[bank] += early.growth[bank];
    }
  }

  const Instructions& instructions_;
  const MachineCode& kernel_;
  int slack_;
  Ports scarce_;            // Only these ports can shift, so other work takes them last.
  std::vector<int> ready_;  // the cycle, by value
  std::vector<int> unscheduled_uses_;

  std::vector<size_t> waiting_;
  std::vector<Early> early_;  // issued ahead of the first that still waits
  Pressure early_pressure_ = {};
  int cycle_ = 0;
  unsigned issued_ = 0;
  Ports busy_ = 0;
};

}  // namespace

void reorder(Instructions& instructions, const MachineCode& kernel, const Plan& plan) {
  if (plan.window > 1) instructions = Scheduler(instructions, kernel, plan.slack).run(plan.window);
}

}  // namespace hashjit::codegen
