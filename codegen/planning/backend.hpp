// The names that users may give. Each stands for a provider of kernels, and a native one for a set of
// instructions too.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/target.hpp"
#include "spec/spec.hpp"

namespace hashjit::codegen {

enum class Backend : uint8_t {
  automatic,
  portable,
  scalar,
  sse,
  avx,
  avx2,
  avx512,
  neon,
  sha_ni,
  arm_sha,
  llvm,
  opencl
};
inline constexpr auto backend_names =
    std::to_array<std::string_view>({"auto", "portable", "scalar", "sse", "avx", "avx2", "avx512", "neon",
                                     "sha-ni", "arm-sha", "llvm", "opencl"});

inline std::string_view to_string(Backend backend) { return backend_names.at(static_cast<size_t>(backend)); }

inline std::optional<Backend> parse_backend(std::string_view name) {
  const auto* found = std::ranges::find(backend_names, name);
  if (found == backend_names.end()) return std::nullopt;
  return static_cast<Backend>(found - backend_names.begin());
}

// A backend that our own encoders serve.
struct BackendRow {
  Backend backend;
  Arch arch;
  std::optional<Feature> needs;
  Features may_use;
  size_t vector_bytes;  // of its lanes; 0 where it has none

  [[nodiscard]] bool is_hardware() const { return needs == Feature::sha_ni || needs == Feature::arm_sha; }
};

// An architecture's rows: the scalar one, the vectors from the narrowest up, and the SHA instructions.
std::span<const BackendRow> rows_of(Arch arch);

std::vector<Backend> native_backends(Arch arch);

// Why a native backend can't serve the machine or the spec, or empty where it can.
std::string obstacle(const Target& machine, Backend backend);
std::string obstacle(const Target& machine, Backend backend, const spec::Spec& spec);

// The part of the machine that a native backend may use. The backend must have no obstacle.
Target target_for(const Target& machine, Backend backend);

}  // namespace hashjit::codegen
