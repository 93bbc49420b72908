// Private pages of machine code, which are written, then sealed, and so never writable and executable at
// once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string_view>

namespace hashjit::runtime {

// The system forbids this process to run code that it made.
class ExecutionRefused : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Executable {
 public:
  // Throws ExecutionRefused or std::bad_alloc.
  explicit Executable(std::span<const uint8_t> bytes);
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;
  ~Executable();

  // The address is a multiple of the page size.
  template <class Function>
  [[nodiscard]] Function entry() const {
    return reinterpret_cast<Function>(pages_.data());
  }

 private:
  std::span<uint8_t> pages_;
};

// Appends the name to /tmp/perf-PID.map, where `perf` looks for it.
void name_for_perf(uintptr_t address, size_t size, std::string_view name);

}  // namespace hashjit::runtime
