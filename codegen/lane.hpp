// How a kernel is called.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace hashjit::codegen {

// One lane's arguments. The buffers hold bytes as users see them, at any alignment, and a kernel touches no
// byte beyond those named below. A field that a shape doesn't use is never read.
struct Lane {
  const uint8_t* state = nullptr;  // one state for each message with a midstate, and then the secret
  const uint8_t* input = nullptr;
  const uint64_t* counter = nullptr;
  uint8_t* output = nullptr;
};

enum class Field : uint8_t { state, input, counter, output };  // Lane's, in order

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
  Region state, input, counter, output;

  const Region& operator[](Field field) const {
    return *std::array{&state, &input, &counter, &output}[static_cast<size_t>(field)];
  }
};

// `count` is at least 1, and the lane table is left as it was. Spare lanes may repeat another lane's
// input, but need an output that no working lane uses.
using KernelFunction = void (*)(const Lane* lanes, uint64_t count);

}  // namespace hashjit::codegen
