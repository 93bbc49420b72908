// The kinds of CPU that kernels are made for, and how many random kernels to try on each.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "codegen/target.hpp"
#include "engine/kernels/settings.hpp"
#include "tests/support/skip.hpp"

namespace hashjit::test {

// HASHJIT_TEST_SCALE=20 searches twenty times as far.
inline unsigned scaled(unsigned cases) {
  const char* scale = std::getenv("HASHJIT_TEST_SCALE");
  return scale == nullptr ? cases : static_cast<unsigned>(cases * std::strtod(scale, nullptr));
}

struct Level {
  std::string name;
  codegen::Features features;
};

inline std::vector<Level> levels_of(codegen::Arch arch) {
  using enum codegen::Feature;
  if (arch == codegen::Arch::aarch64) {
    return {{"scalar", {}},
            {"neon", {neon}},
            {"arm-sha", {neon, arm_sha}},
            {"arm-sha512", {neon, arm_sha, arm_sha512}}};
  }
  return {{"scalar", {}},
          {"scalar with BMI", {bmi}},
          {"sse", {sse}},
          {"sha-ni without AVX", {sse, sha_ni}},
          {"avx", {sse, avx}},
          {"avx2", {bmi, sse, avx, avx2}},
          {"sha-ni", {bmi, sse, avx, sha_ni}},
          {"avx512", {bmi, sse, avx, avx2, avx512}}};
}

inline codegen::Target host_target() { return engine::target_of(engine::visible_cpu()); }

// A CPU without vectors has no kernel of several lanes, so a test of one is skipped there.
inline bool skips_without_lanes(const std::string& what) {
  const codegen::Target host = host_target();
  if (host.has(codegen::Feature::sse) || host.has(codegen::Feature::neon)) return false;
  skip(what, "this CPU has no vectors");
  return true;
}

// Each level of the host's architecture that the host runs.
inline std::vector<codegen::Target> host_targets() {
  const codegen::Target host = host_target();
  std::vector<codegen::Target> targets;
  for (const auto& [name, features] : levels_of(host.arch)) {
    if ((host.features & features) == features) {
      targets.push_back({host.arch, features});
    } else {
      skip("native kernels for " + name, "this CPU lacks its instructions");
    }
  }
  return targets;
}

}  // namespace hashjit::test
