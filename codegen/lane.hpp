// How a kernel is called.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace hashjit::codegen {

// One lane's arguments. The buffers hold bytes as users see them, at any alignment, and a kernel touches no
// byte beyond those named below. A field that a shape doesn't use is never read.
struct Lane {
  const uint8_t* state = nullptr;  // one state for each message with a midstate, and then the secret
  const uint8_t* input = nullptr;
  const uint64_t* counter = nullptr;
  uint8_t* output = nullptr;
};

// In the shape `messages`, these stand in the place of a lane's counter. A size must be in the lane table,
// since only the table is public.
struct MessageEnd {
  static constexpr size_t size_bytes = 2;
  static constexpr uint64_t max_size = 0xFFFF, max_closing = (uint64_t{1} << 48) - 1;

  uint64_t size;     // of the lane's input
  uint64_t closing;  // see Mode::closing

  static MessageEnd of(const Lane& lane) {
    const auto bits = std::bit_cast<uint64_t>(lane.counter);
    return {bits & max_size, bits >> 8 * size_bytes};
  }
  [[nodiscard]] const uint64_t* as_counter() const {
    return std::bit_cast<const uint64_t*>(closing << 8 * size_bytes | size);
  }
};

// Lane's pointers in order, and then the lane's own bytes in the table.
enum class Field : uint8_t { state, input, counter, output, lane };

// The bytes behind one of a lane's pointers.
struct Region {
  enum class Step : uint8_t {
    none,
    own,     // moves on by `size` after each iteration
    shared,  // moves on by `size` for each lane of the kernel
  };
  size_t size = 0;
  Step step = Step::none;

  [[nodiscard]] size_t stride(size_t lanes) const {
    return step == Step::none ? 0 : size * (step == Step::shared ? lanes : 1);
  }
};

struct Regions {
  Region state, input, counter, output, lane = {sizeof(Lane)};
  // If set, the input ends as its MessageEnd says. Loads then give this byte at the end, and zeros after it.
  std::optional<uint8_t> end_marker;

  const Region& operator[](Field field) const {
    return *std::array{&state, &input, &counter, &output, &lane}[static_cast<size_t>(field)];
  }
};

// On x86-64 a kernel follows the System V convention, whatever the system.
#ifdef __x86_64__
#define HASHJIT_KERNEL_ABI __attribute__((sysv_abi))
#else
#define HASHJIT_KERNEL_ABI
#endif

// `count` is at least 1, and the lane table is left as it was. Spare lanes may repeat another lane's
// input, but need an output that no working lane uses.
using KernelFunction = void(HASHJIT_KERNEL_ABI*)(const Lane* lanes, uint64_t count);

}  // namespace hashjit::codegen
