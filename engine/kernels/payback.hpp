// The rule for when compiling pays: once the time lost without a kernel reaches the kernel's cost. Then no
// amount of work takes more than about twice as long as it would with foresight.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "codegen/target.hpp"
#include "spec/spec.hpp"

namespace hashjit::engine {

// The compressions that repay a kernel of one lane, and those that repay the wider ones.
struct Payback {
  uint64_t one_lane = 0, lanes = 0;

  [[nodiscard]] uint64_t any() const { return std::min(one_lane, lanes); }
  [[nodiscard]] uint64_t all() const { return std::max(one_lane, lanes); }
};

// For kernels that unroll so many blocks.
Payback payback_of(const spec::Spec& spec, const codegen::Target& machine, size_t blocks = 1);

// A kernel for one size gains a few dozen cycles a message over the kernel for blocks, whatever the size.
inline constexpr size_t most_blocks_of_own_size = 3;
inline constexpr uint64_t messages_to_repay_a_block = 32768, messages_to_repay_a_device = 65536;

}  // namespace hashjit::engine
