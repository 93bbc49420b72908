// What the CPU under this process can do.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/core.hpp"

namespace hashjit::runtime {

struct Cpu {
  std::string name;
  std::string_view arch;  // x86-64 or aarch64; empty where we generate no code
  Core core = Core::unknown;
  // Named as users type them. A feature counts only if the operating system saves its registers.
  std::vector<std::string_view> features;
};

// Asks once, and never prints.
const Cpu& host_cpu();

// The features of every architecture.
std::vector<std::string_view> feature_names();

// The CPU without the named features and those that build on them.
Cpu without_features(Cpu cpu, const std::vector<std::string_view>& names);

std::string_view to_string(Core core);

}  // namespace hashjit::runtime
