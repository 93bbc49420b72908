// A model of a CPU core: how long each kind of instruction takes, and which ports can run it. The compiler
// and the planner know nothing else about a core. x86.hpp and arm.hpp have the models, with their sources.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "codegen/target.hpp"

namespace hashjit::codegen {

// The kinds of instruction that a model tells apart.
enum class Work : uint8_t {
  integer,  // an addition or logic in general registers
  integer_shift,
  load,
  store,
  vector,        // an addition, or logic of two inputs
  vector_logic,  // logic of three inputs
  vector_shift,
  vector_rotate,
  vector_load,
  shuffle,
  transfer,  // from one bank of registers, or one part of a vector, to another
  sha1_rounds,
  sha1_words_start,  // The schedule's next words take two instructions.
  sha1_words_finish,
  sha256_rounds,
  sha256_words_start,
  sha256_words_finish,
  sha512_rounds,
  sha512_words,
};
inline constexpr size_t work_count = static_cast<size_t>(Work::sha512_words) + 1;
constexpr bool is_sha(Work work) { return work >= Work::sha1_rounds; }

// A port starts one instruction a cycle. A set of them has a bit for each.
using Ports = uint32_t;
constexpr Ports ports(auto... numbers) { return ((Ports{1} << numbers) | ...); }

struct Timing {
  Work work = Work::integer;
  uint8_t latency = 1;      // in cycles
  Ports ports = 0;          // Any one of them will do.
  uint8_t port_cycles = 1;  // that it takes from those ports, in all
  uint8_t bytes = 0;        // The row holds for vectors of at least this size, in place of an earlier row.
};

// A core's timings for vectors of one size.
class Timings {
 public:
  Timing& operator[](Work work) { return rows_[static_cast<size_t>(work)]; }
  const Timing& operator[](Work work) const { return rows_[static_cast<size_t>(work)]; }
  [[nodiscard]] auto begin() const { return rows_.begin(); }
  [[nodiscard]] auto end() const { return rows_.end(); }

 private:
  std::array<Timing, work_count> rows_;
};

struct CoreModel {
  std::string_view name;
  unsigned issue_width;  // the instructions that can start in a cycle
  // The longest loop, in short instructions, that runs from the cache of decoded ones.
  unsigned decoded_cache;
  unsigned decode_bytes;  // of code that a longer loop gets through in a cycle
  unsigned pipe_bytes;    // A wider vector takes a port for several cycles.
  // The cycles that a SHA instruction waits after a write to the upper half of ymm0 to ymm15. SHA-NI has only
  // SSE's encoding, and Intel's big cores save those halves before any such instruction.
  unsigned sse_switch_cycles = 0;
  // After a miss in the cache of decoded instructions, the core decodes until it next takes a branch.
  bool returns_to_cache_at_jumps = false;
  // A kind of work with no row is timed as on the predecessor, or else on the architecture's unknown core.
  std::span<const Timing> timings;
  const CoreModel* predecessor = nullptr;
};

// The cycles from a store to the use of what a load reads back, on any core.
inline constexpr int stack_trip = 8;

const CoreModel& model_of(const Target& target);
Timings timings_of(const Target& target, size_t vector_bytes);

}  // namespace hashjit::codegen
