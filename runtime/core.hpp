// The designs of core that detection tells apart. codegen/cores/ has a model for each.
#pragma once

#include <cstdint>
#include <string_view>

namespace hashjit::runtime {

enum class Core : uint8_t {
  unknown,
  zen2,  // and Zen 1
  zen3,
  zen4,
  zen5,  // and later
  zen5_laptop,
  before_skylake,
  skylake,
  ice_lake,
  golden_cove,  // and later
  intel_small,
  cortex_a,
  cortex_x,
  neoverse_n,
  neoverse_v,  // V1 and V2
  neoverse_v3,
  apple,
};

constexpr std::string_view to_string(Core core) {
  switch (core) {
    case Core::zen2: return "zen2";
    case Core::zen3: return "zen3";
    case Core::zen4: return "zen4";
    case Core::zen5: return "zen5";
    case Core::zen5_laptop: return "zen5-laptop";
    case Core::before_skylake: return "before-skylake";
    case Core::skylake: return "skylake";
    case Core::ice_lake: return "ice-lake";
    case Core::golden_cove: return "golden-cove";
    case Core::intel_small: return "intel-small";
    case Core::cortex_a: return "cortex-a";
    case Core::cortex_x: return "cortex-x";
    case Core::neoverse_n: return "neoverse-n";
    case Core::neoverse_v: return "neoverse-v";
    case Core::neoverse_v3: return "neoverse-v3";
    case Core::apple: return "apple";
    case Core::unknown: break;
  }
  return "unknown";
}

}  // namespace hashjit::runtime
