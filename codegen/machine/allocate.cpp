// Register allocation around the loop.
//
// A *crossing* is a value that is alive where the body starts. Each has a stack slot of its own, its *home*.
// The body must end with every crossing where it began, and moves are added at its end to make that so. To
// need few, the body is allocated several times, each attempt starting with the registers that the last one
// ended with, and the shortest wins. The prologue then delivers the crossings to that start, and the epilogue
// takes them from it. Last, the slots that are really used get their offsets.
//
// An inner loop's body is allocated first, in the same way. The kernel's body is its prologue and epilogue.
#include "codegen/machine/steps.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <utility>

#include "codegen/machine/section_allocator.hpp"

namespace hashjit::codegen {
namespace {

constexpr int attempts = 5;

using PlacedLoop = SectionAllocator::PlacedLoop;

class LoopAllocator {
 public:
  // `slots` are already taken. `inner_loops` is empty, or else all of the kernel's.
  LoopAllocator(const MachineCode& kernel, const Loop& loop, const RegisterFile& registers, Slots slots,
                std::span<const PlacedLoop> inner_loops = {})
      : kernel_(kernel),
        loop_(loop),
        registers_(registers),
        inner_loops_(inner_loops),
        homes_(kernel.values.size()),
        slots_(std::move(slots)) {
    find_crossings();
  }

  // Adds the slots that the loop uses to `taken`, for good.
  PlacedLoop run_as_inner(const InnerLoop& source, Slots& taken) const {
    const auto [body, entry] = best_body();
    taken = body.slots();
    taken.keep_all();
    return {&source, body.placed(), destinations(&Crossing::initial, entry),
            destinations(&Crossing::value, entry)};
  }

  Allocation run() {
    const auto [body, best_entry] = best_body();

    // Only the body's values may move into a carried value's home.
    for (Home& home : homes_) {
      if (home.after != no_reg) home = {};
    }
    SectionAllocator prologue(
        kernel_, registers_, homes_, with_only_homes(body.slots()),
        UseLists(loop_.prologue, kernel_.values.size(), later_uses(&Crossing::initial)));
    prologue.start_in_register(MachineCode::lanes, registers_.lanes);
    prologue.start_in_register(MachineCode::count, registers_.count);
    for (size_t i = 0; i < best_entry.size(); ++i) prologue.prefer(crossings_[i].initial, best_entry[i]);
    prologue.place(loop_.prologue);
    prologue.move_to(destinations(&Crossing::initial, best_entry));

    SectionAllocator epilogue = start(UseLists(loop_.epilogue, kernel_.values.size(), {}), best_entry,
                                      with_only_homes(prologue.slots()));
    epilogue.place(loop_.epilogue);
    return lay_out({prologue.placed(), body.placed(), epilogue.placed(), body.inner_loops()},
                   epilogue.slots());
  }

 private:
  // A value that lives across the loop's edge. One that doesn't change is its own `initial` and `next`.
  struct Crossing {
    Reg value, initial, next;
    UsePoint first_use;
    [[nodiscard]] bool changes() const { return value != initial; }
  };
  using Entry = std::vector<int>;  // the register of each crossing as the body starts

  [[nodiscard]] std::pair<SectionAllocator, Entry> best_body() const {
    Entry entry(crossings_.size(), nowhere);
    std::optional<std::pair<SectionAllocator, Entry>> best;
    const UseLists uses = uses_in_body(later_uses(&Crossing::next));
    for (int attempt = 0; attempt < attempts; ++attempt) {
      SectionAllocator placer = start(uses, entry, slots_);
      for (size_t i = 0; i < entry.size(); ++i) placer.prefer(crossings_[i].next, entry[i]);
      placer.place(loop_.body, inner_loops_);
      const Entry ending = ending_of(placer);
      placer.move_to(destinations(&Crossing::next, entry));
      if (!best || placer.placed().size() < best->first.placed().size())
        best.emplace(std::move(placer), entry);
      if (ending == entry) break;
      entry = ending;
    }
    return std::move(best).value();
  }

  [[nodiscard]] UseLists uses_in_body(std::span<const UseLists::Later> later) const {
    return {loop_.body, kernel_.values.size(), later,
            std::span(kernel_.inner_loops).first(inner_loops_.size())};
  }

  void find_crossings() {
    const size_t values = kernel_.values.size();
    const UseLists body = uses_in_body({});
    const UseLists epilogue(loop_.epilogue, values, {});
    const auto first_use = [&](Reg value) {
      return body.remaining(value).empty() ? UsePoint{loop_.body.size(), Access::reg}
                                           : body.remaining(value)[0];
    };

    std::vector<bool> is_inside(values);
    std::vector<bool> is_next(values);
    for (const Instructions* section : {&loop_.body, &loop_.epilogue}) {
      for (const Instruction& in : *section) {
        if (in.result != no_reg) is_inside[in.result] = true;
      }
    }
    for (const PlacedLoop& inner : inner_loops_) {
      for (const LoopValue& carried : inner.source->loop.carried) is_inside[carried.value] = true;
    }
    for (const LoopValue& carried : loop_.carried) {
      homes_[carried.value].slot = slots_.take_home(kernel_.values[carried.value].form.size);
      if (is_inside[carried.next] && homes_[carried.next].slot == nowhere) {
        homes_[carried.next] = {homes_[carried.value].slot, carried.value};
      }
      is_next[carried.next] = true;
      crossings_.push_back({carried.value, carried.initial, carried.next, first_use(carried.value)});
    }
    for (const LoopValue& carried : loop_.carried) is_inside[carried.value] = true;

    for (Reg value = 0; value < values; ++value) {
      const bool is_constant = kernel_.values[value].is_constant;
      const bool used_later = !is_constant && (is_next[value] || !epilogue.remaining(value).empty());
      if (is_inside[value] || (body.remaining(value).empty() && !used_later)) continue;
      if (!is_constant) homes_[value].slot = slots_.take_home(kernel_.values[value].form.size);
      crossings_.push_back({value, value, value, first_use(value)});
    }
    std::ranges::stable_sort(crossings_, {},
                             [](const Crossing& crossing) { return crossing.first_use.position; });
  }

  [[nodiscard]] std::vector<UseLists::Later> later_uses(Reg Crossing::* source) const {
    std::vector<UseLists::Later> uses;
    for (const Crossing& crossing : crossings_) uses.push_back({crossing.*source, crossing.first_use});
    return uses;
  }

  static Slots with_only_homes(Slots slots) {
    slots.release_all();
    return slots;
  }

  // A value that doesn't change is at home as well as in its register, so evicting it costs nothing.
  static bool starts_at_home(const Crossing& crossing, int reg) {
    return reg == nowhere || !crossing.changes();
  }

  [[nodiscard]] SectionAllocator start(UseLists uses, const Entry& entry, const Slots& slots) const {
    SectionAllocator placer(kernel_, registers_, homes_, slots, std::move(uses));
    for (size_t i = 0; i < entry.size(); ++i) {
      if (entry[i] != nowhere) placer.start_in_register(crossings_[i].value, entry[i]);
      if (starts_at_home(crossings_[i], entry[i])) placer.start_at_home(crossings_[i].value);
    }
    return placer;
  }

  [[nodiscard]] Entry ending_of(const SectionAllocator& placer) const {
    Entry entry;
    std::array<uint32_t, bank_count> claimed = {};
    for (const Crossing& crossing : crossings_) {
      uint32_t& bank = claimed[static_cast<size_t>(kernel_.values[crossing.value].form.bank)];
      const int reg = placer.register_of(crossing.next);
      const bool keeps = reg != nowhere && (bank >> reg & 1) == 0;
      if (keeps) bank |= uint32_t{1} << reg;
      entry.push_back(keeps ? reg : nowhere);
    }
    return entry;
  }

  [[nodiscard]] std::vector<SectionAllocator::Destination> destinations(Reg Crossing::* source,
                                                                        const Entry& entry) const {
    std::vector<SectionAllocator::Destination> list;
    for (size_t i = 0; i < entry.size(); ++i) {
      const Crossing& crossing = crossings_[i];
      list.push_back({crossing.*source, entry[i],
                      starts_at_home(crossing, entry[i]) ? homes_[crossing.value].slot : nowhere});
    }
    return list;
  }

  // The busiest slots come first, where offsets have short encodings.
  [[nodiscard]] Allocation lay_out(Allocation allocation, const Slots& slots) const {
    const auto each_location = [&](const auto& visit) {
      for (std::vector<Placed>* section : {&allocation.prologue, &allocation.body, &allocation.epilogue}) {
        for (Placed& placed : *section) {
          visit(placed.result);
          std::ranges::for_each(placed.uses, visit);
        }
      }
    };
    std::vector<size_t> references(slots.sizes().size());
    each_location([&](const Location& place) {
      if (place.kind == Location::Kind::stack) ++references[place.index];
      if (place.is_reg())
        allocation.written[place.form.bank == Bank::general ? 0 : 1] |= uint32_t{1} << place.index;
    });
    std::vector<size_t> order(references.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](size_t slot) { return references[slot] == 0; });
    std::ranges::stable_sort(order, std::greater<>(),
                             [&](size_t slot) { return std::pair(slots.sizes()[slot], references[slot]); });

    std::vector<uint32_t> offsets(references.size());
    allocation.frame_size = kernel_.own_frame_size;
    if (kernel_.own_frame_size != 0) allocation.frame_alignment = cache_line;
    for (const size_t slot : order) {
      offsets[slot] = allocation.frame_size;
      allocation.frame_size += slots.sizes()[slot];
      allocation.frame_alignment = std::max<size_t>(allocation.frame_alignment, slots.sizes()[slot]);
    }
    each_location([&](Location& place) {
      if (place.kind == Location::Kind::stack) place.index = offsets[place.index];
    });
    return allocation;
  }

  const MachineCode& kernel_;
  const Loop& loop_;
  const RegisterFile& registers_;
  std::span<const PlacedLoop> inner_loops_;
  std::vector<Home> homes_;
  Slots slots_;  // the homes alone
  std::vector<Crossing> crossings_;
};

}  // namespace

size_t most_bytes_alive(const MachineCode& kernel) {
  std::vector<bool> is_alive(kernel.values.size());
  size_t bytes = 0, most = 0;
  for (const Instruction& in : std::views::reverse(kernel.loop.body)) {
    if (in.result != no_reg && is_alive[in.result]) bytes -= kernel.values[in.result].form.size;
    for (const Use& use : in.operands()) {
      if (is_alive[use.value] || kernel.values[use.value].is_constant) continue;
      is_alive[use.value] = true;
      bytes += kernel.values[use.value].form.size;
    }
    most = std::max(most, bytes);
  }
  return most;
}

Allocation allocate(const MachineCode& kernel, const RegisterFile& registers) {
  Slots slots;
  std::vector<PlacedLoop> inner_loops;
  inner_loops.reserve(kernel.inner_loops.size());
  for (const InnerLoop& inner : kernel.inner_loops)
    inner_loops.push_back(LoopAllocator(kernel, inner.loop, registers, slots).run_as_inner(inner, slots));
  return LoopAllocator(kernel, kernel.loop, registers, slots, inner_loops).run();
}

}  // namespace hashjit::codegen
