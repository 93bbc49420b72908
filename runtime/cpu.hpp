// What the CPU under this process can do.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/core.hpp"
#include "runtime/features.hpp"

namespace hashjit::runtime {

struct Cpu {
  std::string name;
  std::optional<Arch> arch;  // absent where we generate no code
  Core core = Core::unknown;
  Features features;       // one counts only if the operating system saves its registers
  uint32_t signature = 0;  // CPUID's family, model and stepping, or MIDR; one `core` covers many

  [[nodiscard]] std::string_view arch_name() const { return arch ? to_string(*arch) : ""; }
};

// Asks once, and never prints.
const Cpu& host_cpu();

// An x86-64 CPU describes itself. About any other, the system is asked.
void ask_the_system(Cpu& cpu);
bool has_fixed_timing();

// The core that an AArch64 CPU has, by two fields of its MIDR.
Core arm_core(unsigned maker, unsigned part);

}  // namespace hashjit::runtime
