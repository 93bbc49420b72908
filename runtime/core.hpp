// The kinds of core that plans are made for.
#pragma once

#include <cstdint>

namespace hashjit::runtime {

enum class Core : uint8_t { unknown, zen, intel_big, skylake, intel_small, cortex_a, neoverse };

}  // namespace hashjit::runtime
