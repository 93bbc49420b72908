#include "codegen/target.hpp"

#include <algorithm>
#include <array>

namespace hashjit::codegen {
namespace {

constexpr std::array<std::string_view, 2> arch_names = {"x86-64", "aarch64"};
constexpr std::array<std::string_view, 9> feature_names = {"bmi",    "sse",  "avx",     "avx2",      "avx512",
                                                           "sha-ni", "neon", "arm-sha", "arm-sha512"};

template <class Enum, size_t count>
std::optional<Enum> find_name(const std::array<std::string_view, count>& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

}  // namespace

std::string_view to_string(Arch arch) { return arch_names[static_cast<size_t>(arch)]; }
std::string_view to_string(Feature feature) { return feature_names[static_cast<size_t>(feature)]; }
std::optional<Arch> parse_arch(std::string_view name) { return find_name<Arch>(arch_names, name); }
std::optional<Feature> parse_feature(std::string_view name) {
  return find_name<Feature>(feature_names, name);
}

Target full_target(Arch arch) {
  using enum Feature;
  return {arch, arch == Arch::x86_64 ? Features{bmi, sse, avx, avx2, avx512, sha_ni}
                                     : Features{neon, arm_sha, arm_sha512}};
}

}  // namespace hashjit::codegen
