// The rule for when compiling pays. Compiling a kernel and running one both take time in proportion to the
// hash's rounds, so the rule needs to know only how many blocks the kernel unrolls.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hashjit::engine {

// What a new kernel would gain over the code that runs without it.
enum class Gain : uint8_t {
  one_lane,          // over the rounds in C++
  over_interpreter,  // one lane too, but the interpreter is about eight times slower
  lanes,             // over one lane; wider kernels must be planned, and are several and larger
  own_size,          // over the kernel for blocks: a few dozen cycles a message, whatever its size
  own_size_on_device,
};

inline constexpr size_t most_blocks_of_own_size = 3;

// The work that repays compiling: in messages for a kernel of their own size, and otherwise in compressions.
constexpr uint64_t work_to_repay(Gain gain, size_t blocks) {
  switch (gain) {
    case Gain::one_lane: return 4096 * blocks;
    case Gain::over_interpreter: return 512 * blocks;
    case Gain::lanes: return 65536 * blocks;
    case Gain::own_size: return blocks <= most_blocks_of_own_size ? 32768 * blocks : UINT64_MAX;
    case Gain::own_size_on_device: return blocks <= most_blocks_of_own_size ? 65536 : UINT64_MAX;
  }
  return UINT64_MAX;
}

}  // namespace hashjit::engine
