// The names that users may give. Each stands for a provider of kernels, and a native one for a set of
// instructions too.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace hashjit::engine {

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

}  // namespace hashjit::engine
