// Every number that was fitted to timings of the planner's kernels. `./dev refit` searches for those of
// `order_rows` and writes them here.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace hashjit::codegen {

// The traits that a kernel must have, and those that it must lack, with a bit for each.
struct Condition {
  uint32_t has = 0, lacks = 0;

  constexpr Condition operator&(Condition other) const { return {has | other.has, lacks | other.lacks}; }
  constexpr Condition operator!() const { return {lacks, has}; }  // of a single trait
};

struct OrderRow {
  // Plan describes all of these but `reach`, which is more lead, counted in dependent instructions.
  enum Column : uint8_t { stagger, lag, lead, reach, window, slack, columns };
  std::array<int, columns> numbers;  // A negative one leaves the choice to a later row.
  Condition condition;
};

}  // namespace hashjit::codegen

namespace hashjit::codegen::fitted {

// A wider rung must gain this much for each lane, since it is more to compile and harder to fill.
inline constexpr double rung_gain = 1.025;
// The weight of a plan's cost on a shared core, which decides between close plans.
inline constexpr double shared_weight = 0.1;
// Logic of three inputs leaves at least this much of a path. Slow vectors lose that gain at their ports.
inline constexpr double shortest_vector_path = 0.75;
// Estimates are rough, but not wrong by this factor, so tuning tries no plan beyond it.
inline constexpr double estimate_error = 2;
// With two rounds an iteration, the second can write its results where the first found its inputs. A loop
// with a schedule is estimated with the least lead that keeps its rounds alike.
inline constexpr unsigned loop_rounds = 2, loop_lead = 2;
// With more copies, so much spills that the order decides the speed, and only a timing can tell.
inline constexpr unsigned most_estimated_copies = 4, most_timed_copies = 6;
inline constexpr std::array relay_widths = {6U, 8U};
inline constexpr unsigned narrow_issue_width = 4, wide_issue_width = 7;
inline constexpr size_t small_round_operations = 20;

inline constexpr Condition always = {};
inline constexpr Condition hardware = {1 << 0};   // The SHA instructions run the rounds.
inline constexpr Condition slow_port = {1 << 1};  // The rounds' port is the limit, and the others have time.
inline constexpr Condition vector_rounds = {1 << 2};  // One lane's rounds run in vector registers.
inline constexpr Condition packed = {1 << 3};         // Vectors compute neighbouring message words.
inline constexpr Condition in_lanes = {1 << 4};       // A vector holds several lanes.
inline constexpr Condition one_copy = {1 << 5};
inline constexpr Condition two_copies = {1 << 6};
inline constexpr Condition three_copies = {1 << 7};
inline constexpr Condition looped = {1 << 8};  // The rounds are in a loop.
inline constexpr Condition reads_blocks = {1 << 9};
inline constexpr Condition reads_input = {1 << 10};    // The shape is blocks or a batch.
inline constexpr Condition unlike_blocks = {1 << 11};  // Some blocks have more of their schedule folded away.
inline constexpr Condition schedule = {1 << 12};       // Message words are computed, and not only read.
inline constexpr Condition large_rounds = {1 << 13};   // A round's temporaries leave few registers.
inline constexpr Condition chains = {1 << 14};         // A round is several independent chains.
inline constexpr Condition many_registers = {1 << 15};  // The words have 32 registers.
inline constexpr Condition crowded = {1 << 16};         // A schedule spills from 16 registers.
inline constexpr Condition narrow_core = {1 << 17};    // Issue width limits one lane, more than latency does.
inline constexpr Condition wide_core = {1 << 18};      // The core looks far ahead by itself.
inline constexpr Condition ends_messages = {1 << 19};  // The shape is messages.

// Each number comes from the first row that has one, among those whose condition holds.
inline constexpr int _ = -1;
// clang-format off
inline constexpr auto order_rows = std::to_array<OrderRow>({
    // stagger, lag, lead, reach, window, slack
    // Most calls for messages have one iteration, so what makes the code longer costs more than it gains.
    {{  0,  0,  _,  _,  0,  0}, ends_messages & in_lanes & wide_core & many_registers},
    {{  0,  _,  _,  _,  _,  _}, ends_messages},
    // A copy that ran ahead would stay outside the loop of rounds.
    {{  0,  0,  4,  0, 64,  4}, looped & schedule & two_copies & reads_blocks},
    {{  0,  0,  4,  0,  _,  _}, looped & schedule & !packed},
    {{  0,  0,  _,  _,  _,  _}, looped},
    // While every copy's schedule fits in registers, it may as well run far ahead.
    {{  0,  0,  8,  0,  0,  0}, hardware & one_copy},
    {{  0,  1, 12,  0, 16,  1}, hardware & two_copies & slow_port & wide_core},
    {{  0,  1,  8,  0,  0,  0}, hardware & two_copies},
    {{  0,  1,  8,  0,  0,  0}, hardware & many_registers},
    {{  0,  1,  0,  0,  0,  0}, hardware & slow_port},
    // Unlike phases share the ports best.
    {{  0,  2,  4,  0,  0,  0}, hardware & reads_blocks},
    {{  1,  3,  5,  0,  0,  0}, hardware & unlike_blocks},
    {{  1,  3,  5,  0,  0,  0}, hardware & three_copies},
    {{  0,  5,  4,  0,  0,  0}, hardware},
    // Where the count of instructions sets one lane's speed, an early start costs moves and spills.
    {{  0,  0,  8,  0,  0,  0}, vector_rounds & packed},
    {{  0,  0,  0,  0,  0,  0}, vector_rounds},
    {{  0,  0, 12,  0, 32,  6}, narrow_core & !in_lanes & one_copy & packed},
    {{  0,  0,  0,  0, 32,  1}, narrow_core & !in_lanes & one_copy & schedule},
    {{  0,  0,  0,  0,  0,  0}, narrow_core & !in_lanes & one_copy},
    // A stagger doubles the code, and kernels for blocks take turns in the cache of decoded instructions.
    {{  0,  _,  _,  _,  _,  _}, chains & in_lanes & reads_blocks},
    // A copy's last round and its next transposes wait for each other, and the other copy fills that gap.
    {{  1,  0,  _,  _, 16,  2}, chains & in_lanes & two_copies & many_registers},
    // The window must reach across several chains. In lanes, those take all of 16 registers.
    {{  _,  _,  _,  _, 96,  0}, chains & in_lanes & !many_registers},
    {{  _,  _,  _,  _, 96,  7}, chains & !many_registers},
    {{  _,  _,  _,  _, 96,  _}, chains & !in_lanes},
    // Word rounds read a packed schedule from memory, so it is stored well ahead of them.
    {{  0,  0, 12,  0, 64,  1}, packed & wide_core},
    {{  0,  0,  8,  0, 64,  1}, packed & many_registers},
    {{  0,  0,  8,  0, 32,  3}, packed & large_rounds},
    {{  0,  0,  8,  0, 64,  6}, packed},
    // On a wide core, an early start only costs registers.
    {{  _,  _, 12,  _,  _,  _}, wide_core & !crowded & schedule},
    {{  0,  0,  0,  0,  0,  0}, wide_core & !crowded & one_copy},
    {{  0,  3,  0,  0,  0,  0}, wide_core & !crowded & in_lanes},
    {{  0,  1,  0,  0,  0,  0}, wide_core & !crowded},
    // Large rounds leave no register at all, and their message words take long to make.
    {{  0,  0,  3,  0, 16,  0}, crowded & large_rounds & in_lanes},
    {{  _,  _,  _,  7,  _,  _}, schedule},
    // One copy's transposes overlap the other's rounds.
    {{  _,  5,  _,  _,  _,  _}, reads_input & !one_copy & many_registers},
    {{  _,  _,  _,  _, 48,  1}, crowded},
    {{  _,  _,  _,  _, 48,  4}, many_registers},
    {{  _,  _,  _,  _, 48,  4}, !in_lanes},
    {{  0,  0,  0,  0, 16,  3}, always},
});
// clang-format on

}  // namespace hashjit::codegen::fitted
