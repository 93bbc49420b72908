// The failures that the standard library has no type for, and the checks of arguments that all calls share.
// Bad input is std::invalid_argument, and an unsupported request is codegen::Unsupported.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace hashjit::engine {

// A proof or a Merkle path is wrong. Callers take this for a verdict, so no fault of ours may throw it.
class CheckFailed : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Cancelled : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A message's length in bits must fit 64 bits.
inline constexpr uint64_t max_message_size = (uint64_t{1} << 61) - 1;

// Throws std::invalid_argument. Out of line, so that a check costs its caller one branch.
[[noreturn]] void refuse(const char* subject, const char* fault);

inline bool fits_memory(const void* bytes, size_t size) {
  const auto address = reinterpret_cast<uintptr_t>(bytes);
  return size == 0 || (bytes != nullptr && size <= max_message_size && size <= UINTPTR_MAX - address);
}

template <class Pointer>
Pointer required(Pointer pointer, const char* name) {
  if (pointer == nullptr) refuse(name, "is null");
  return pointer;
}

// `count` items of `size` bytes at `items`.
inline void require_array(const void* items, size_t count, size_t size, const char* name) {
  size_t total = 0;
  if (__builtin_mul_overflow(count, size, &total) || !fits_memory(items, total)) {
    refuse(name, items == nullptr ? "is null" : "has a size that overflows");
  }
}

inline void require_bytes(const void* bytes, size_t size, const char* name) {
  require_array(bytes, size, 1, name);
}

inline bool overlap(const void* a, size_t a_size, const void* b, size_t b_size) {
  const auto x = reinterpret_cast<uintptr_t>(a), y = reinterpret_cast<uintptr_t>(b);
  return x < y + b_size && y < x + a_size && a_size != 0 && b_size != 0;
}

// Where a call writes, `count` results of `size` bytes. Lanes and threads read and write in no fixed order,
// so none of that may lie on what the call reads.
struct Results {
  const void* data = nullptr;
  size_t count = 0, size = 0;
  const char* name = "out";

  void require() const { require_array(data, count, size, name); }
  [[nodiscard]] bool lie_on(const void* input, size_t bytes) const {
    return input != nullptr && overlap(data, count * size, input, bytes);
  }
  void require_apart(const void* input, size_t bytes, const char* input_name) const {
    if (lie_on(input, bytes)) refuse_overlap(input_name);
  }
  [[noreturn]] void refuse_overlap(const char* input_name) const;
};

// How much there is of some messages.
struct Extent {
  double bytes = 0;
  uint64_t size_bound = 0;  // No message is longer.
  bool is_uniform = true;   // All have one size.
};

// Checks a table of messages and the place for their results.
Extent require_messages(const void* const* data, const size_t* sizes, size_t count, const char* name,
                        Results results = {});

}  // namespace hashjit::engine
