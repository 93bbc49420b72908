// Private pages of machine code, which are written, then sealed, and so never writable and executable at
// once.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/code_pages.hpp"

namespace hashjit::runtime {

// Pages are tried with probes before code is put there. A probe is: endbr64; dec esi; jnz DISTANCE; ret.
constexpr auto probe_code =
    std::to_array<uint8_t>({0xf3, 0x0f, 0x1e, 0xfa, 0xff, 0xce, 0x0f, 0x85, 0, 0, 0, 0, 0xc3});
using ProbeTimer = double (*)(uint8_t* probe);
ProbeTimer host_probe_timer();  // null where any pages will do

class Executable {
 public:
  // Throws ExecutionRefused or std::bad_alloc.
  explicit Executable(std::span<const uint8_t> bytes, ProbeTimer time = host_probe_timer());
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;
  ~Executable();

  // The address is a multiple of the page size.
  template <class Function>
  [[nodiscard]] Function entry() const {
    return reinterpret_cast<Function>(pages_.data());
  }

 private:
  explicit Executable(size_t size);  // Once this returns, the destructor runs even after a throw.
  Pages pages_;
};

// Appends the name to /tmp/perf-PID.map, where Linux's `perf` looks for it.
void name_for_perf(uintptr_t address, size_t size, std::string_view name);

}  // namespace hashjit::runtime
