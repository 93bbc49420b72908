// Arm promises that instructions take a time that doesn't depend on their data only while PSTATE.DIT is set.
// Intel's mode of that kind is the operating system's to set.
#pragma once

#include <cstdint>

#include "runtime/cpu.hpp"

namespace hashjit::runtime {

// Sets DIT for a scope, and for the threads that start in it.
class [[maybe_unused]] FixedTiming {
#ifdef __aarch64__
 public:
  FixedTiming() {
    if (has_dit) asm volatile("mrs %0, s3_3_c4_c2_5" : "=r"(before_));
    if (before_ == 0) write(dit_bit);
  }
  FixedTiming(const FixedTiming&) = delete;
  FixedTiming& operator=(const FixedTiming&) = delete;
  ~FixedTiming() {
    if (before_ == 0) write(0);
  }

 private:
  static constexpr uint64_t dit_bit = 1 << 24;
  static inline const bool has_dit = has_fixed_timing();

  // An assembler for Armv8.0 knows the register only by its number.
  static void write(uint64_t value) { asm volatile("msr s3_3_c4_c2_5, %0" : : "r"(value) : "memory"); }

  uint64_t before_ = dit_bit;
#endif
};

}  // namespace hashjit::runtime
