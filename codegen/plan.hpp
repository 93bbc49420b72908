// The choices that change a kernel's speed and never its result.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hashjit::codegen {

// The part of a core that computes the rounds, or the message schedule.
enum class Unit : uint8_t {
  word,      // ordinary instructions, on one word for each lane
  packed,    // vector instructions, on neighbouring words of one lane
  hardware,  // the SHA instructions
  vector,    // vector instructions on one word of one lane, for their logic of three inputs
};

// The pairs of units that work together.
enum class Units : uint8_t {
  words,            // both are word ops
  stitched,         // word rounds, and a packed schedule
  vector_words,     // vector rounds, with the schedule in the same registers
  vector_stitched,  // vector rounds, and a packed schedule
  hardware,         // the SHA instructions do both
  hardware_packed,  // the SHA instructions run the rounds, from a packed schedule
  // The SHA instructions run the rounds of one copy's lanes, while word ops compute the schedules of
  // another's. The copies take turns at both: see machine/relay.cpp.
  relay,
};

struct UnitPair {
  Unit rounds, schedule;

  bool operator==(const UnitPair&) const = default;
};
// In the order of Units.
inline constexpr std::array<UnitPair, 7> unit_pairs = {{{Unit::word, Unit::word},
                                                        {Unit::word, Unit::packed},
                                                        {Unit::vector, Unit::word},
                                                        {Unit::vector, Unit::packed},
                                                        {Unit::hardware, Unit::hardware},
                                                        {Unit::hardware, Unit::packed},
                                                        {Unit::hardware, Unit::word}}};

inline constexpr unsigned max_copies = 8;
inline constexpr unsigned max_plan_distance = 256;  // of `lag`, `lead`, `window`, `slack` and `loop`

struct Plan {
  Units units = Units::words;
  unsigned width = 1;    // lanes in a vector register; 1 is general registers, unless `units` says otherwise
  unsigned copies = 1;   // of the program, interleaved; stored plans call them `streams`
  bool stagger = false;  // half of the copies run half an iteration behind the others
  bool balance = true;   // sums add their latest term last
  unsigned lag = 0;      // rounds that each copy runs behind the one before
  unsigned lead = 0;     // rounds that the message schedule runs ahead of its use
  unsigned window = 0;   // instructions that `reorder` chooses among; 0 keeps the order
  unsigned slack = 0;    // registers of each bank that it may spend on starting instructions early
  unsigned loop = 0;     // rounds in each iteration of a loop of rounds; 0 unrolls them all
  bool split = false;    // a sum that two results share takes one more instruction, for a shorter path
  bool unfold = false;   // a block's steady words count as variables, so that more rounds repeat
  bool plain = false;    // NEON does without the SHA-3 instructions, though the target has them
  unsigned registers = 0;  // for tests: the most registers of a bank to use; 0 is all

  [[nodiscard]] Unit rounds_unit() const { return unit_pairs[static_cast<size_t>(units)].rounds; }
  [[nodiscard]] Unit schedule_unit() const { return unit_pairs[static_cast<size_t>(units)].schedule; }
  [[nodiscard]] unsigned lanes() const { return width * copies; }
  [[nodiscard]] size_t vector_bytes(size_t word_size) const {
    return std::max<size_t>(std::bit_ceil(width) * word_size, 16);
  }
  [[nodiscard]] bool words_in_vectors() const { return width > 1 || rounds_unit() == Unit::vector; }
  [[nodiscard]] bool is_relay() const { return units == Units::relay; }
  // The lanes whose rounds a relay runs at once. Each takes two of the fifteen registers that SHA-NI can use.
  [[nodiscard]] unsigned lanes_in_a_turn() const { return width <= 6 ? width : 4; }
  bool operator==(const Plan&) const = default;
};

// Equal blocks share a message schedule, and one that never changes is computed before the loop. Either keeps
// a word on the stack for each round. With `none`, each block computes its own where it is used.
enum class Sharing : uint8_t { schedules, none };

struct PlanSetting {
  std::string_view key;
  std::string value;
};
// The keys and values that a plan's text has, in its order.
std::vector<PlanSetting> settings_of(const Plan& plan);
// The keys that `after` sets otherwise, in the form of that text. Those that it turns off are among them.
std::string changes_between(const Plan& before, const Plan& after);

// `rounds=hardware,schedule=hardware,streams=4,...`. Parsing throws std::invalid_argument.
std::string to_string(const Plan& plan);
Plan parse_plan(std::string_view text);

}  // namespace hashjit::codegen
