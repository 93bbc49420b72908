// What the tests need of the operating system. The folders posix/ and windows/ have the definitions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace hashjit::test {

// Whole pages of zeros, between two that fault.
struct GuardedPages {
  explicit GuardedPages(size_t least_size);

  std::span<uint8_t> bytes;
  std::shared_ptr<void> owner;
};

// A null value removes the variable from the environment.
void set_variable(const char* name, const char* value);

}  // namespace hashjit::test
