// Estimates how fast a loop runs on a core, without compiling all of it.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "codegen/cores/model.hpp"
#include "codegen/machine/placement.hpp"
#include "codegen/plan.hpp"

namespace hashjit::codegen {

// The cycles of one iteration, for all of a plan's lanes.
struct Estimate {
  double cycles = 0;
  double shared_cycles = 0;     // while another thread keeps the same core busy
  double path_cycles = 0;       // if only latency counted
  bool waits = false;           // for that path, most of the time
  bool outgrows_cache = false;  // of decoded instructions
};

// What one copy of a plan's loop asks of a core. A profile serves for any number of copies, for narrower
// vectors, and for the same plan with its rounds unrolled.
class Profile {
 public:
  Profile(const Loop& loop, const MachineCode& kernel, const RegisterFile& registers, const Plan& plan,
          const Target& target);

  [[nodiscard]] Estimate estimate(const Plan& plan, size_t word_size) const;
  // Whether one kind of work alone keeps its ports busier than any others are.
  [[nodiscard]] bool is_limited_by(Work work) const;

 private:
  // The instructions between two mentions of a value. The value needs a register for them, or else a reload.
  struct Wait {
    size_t length;
    float stores, loads;  // the instructions that it costs to wait on the stack
  };

  void count_work(const Loop& loop, const MachineCode& kernel);
  void find_path(const Loop& loop, const MachineCode& kernel);
  void find_waits(const Loop& loop, const MachineCode& kernel);
  [[nodiscard]] Wait spills_among(unsigned copies) const;

  Target target_;
  std::array<double, work_count> counts_ = {};
  double length_ = 0;  // in instructions
  double moves_ = 0;   // that save a value from an instruction that overwrites it
  double code_bytes_ = 0;
  double immediates_ = 0;     // of AVX-512 instructions
  double short_waits_ = 0;    // the values that wait too briefly to spill, on average
  double lane_accesses_ = 0;  // the loads and stores that each serve one of a vector's lanes
  unsigned width_;
  double sse_switches_ = 0;                   // SHA instructions that follow a write to a wide vector
  double rolled_length_ = 0;                  // the instructions that remain with the plan's loop of rounds
  double loop_overhead_ = 0;                  // those that such a loop adds to the ones that run
  double whole_path_ = 0, carried_path_ = 0;  // in cycles
  std::array<std::vector<Wait>, bank_count> waits_;  // the shortest first
  std::array<size_t, bank_count> registers_ = {};
};

}  // namespace hashjit::codegen
