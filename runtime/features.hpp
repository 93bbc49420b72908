// The architectures and their optional instructions. CPU detection and the compiler share this one table.
// Everything is in the header, so that the compiler links to nothing that knows the operating system.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

namespace hashjit::runtime {

enum class Arch : uint8_t { x86_64, aarch64 };

enum class Feature : uint8_t {
  bmi,     // BMI1 and BMI2
  sse,     // up to SSSE3
  avx,     // VEX encoding at 128 bits
  avx2,    // and at 256
  avx512,  // F, VL and BW
  sha_ni,
  neon,
  arm_sha,     // SHA-1 and SHA-256
  arm_sha512,  // SHA-512
  arm_sha3,    // EOR3, BCAX, RAX1 and XAR
};

class Features {
 public:
  constexpr Features() = default;
  constexpr Features(std::initializer_list<Feature> list) {
    for (const Feature feature : list) add(feature);
  }
  constexpr void add(Feature feature) { bits_ |= bit(feature); }
  constexpr void add_if(bool present, Feature feature) { bits_ |= present ? bit(feature) : 0; }
  constexpr void remove(Feature feature) { bits_ &= ~bit(feature); }
  [[nodiscard]] constexpr bool has(Feature feature) const { return (bits_ & bit(feature)) != 0; }
  [[nodiscard]] constexpr Features operator&(Features other) const {
    other.bits_ &= bits_;
    return other;
  }
  // Whether every one of `others` is here too.
  [[nodiscard]] constexpr bool has_all(Features others) const {
    return (bits_ & others.bits_) == others.bits_;
  }
  bool operator==(const Features&) const = default;

 private:
  static constexpr unsigned bit(Feature feature) { return 1U << static_cast<unsigned>(feature); }
  unsigned bits_ = 0;
};

struct FeatureRow {
  Feature feature;
  std::string_view name;  // as users type it
  Arch arch;
  Features builds_on;  // without these, the feature counts as absent
};

// Each row comes after those that it builds on.
inline constexpr std::array<FeatureRow, 10> feature_table = {{
    {Feature::bmi, "bmi", Arch::x86_64, {}},
    {Feature::sse, "sse", Arch::x86_64, {}},
    {Feature::avx, "avx", Arch::x86_64, {Feature::sse}},
    {Feature::avx2, "avx2", Arch::x86_64, {Feature::avx}},
    {Feature::avx512, "avx512", Arch::x86_64, {Feature::avx2}},
    {Feature::sha_ni, "sha-ni", Arch::x86_64, {Feature::sse}},
    {Feature::neon, "neon", Arch::aarch64, {}},
    {Feature::arm_sha, "arm-sha", Arch::aarch64, {Feature::neon}},
    {Feature::arm_sha512, "arm-sha512", Arch::aarch64, {Feature::arm_sha}},
    {Feature::arm_sha3, "arm-sha3", Arch::aarch64, {Feature::neon}},
}};

constexpr std::string_view to_string(Arch arch) { return arch == Arch::x86_64 ? "x86-64" : "aarch64"; }

constexpr std::optional<Arch> parse_arch(std::string_view name) {
  for (const Arch arch : {Arch::x86_64, Arch::aarch64}) {
    if (to_string(arch) == name) return arch;
  }
  return std::nullopt;
}

constexpr std::string_view to_string(Feature feature) {
  for (const FeatureRow& row : feature_table) {
    if (row.feature == feature) return row.name;
  }
  return "";
}

// The names, in the table's order.
inline std::vector<std::string_view> names_of(Features features) {
  std::vector<std::string_view> names;
  for (const FeatureRow& row : feature_table) {
    if (features.has(row.feature)) names.push_back(row.name);
  }
  return names;
}

// Every feature of one architecture, or of all.
constexpr Features all_features(std::optional<Arch> arch = std::nullopt) {
  Features features;
  for (const FeatureRow& row : feature_table) {
    if (!arch || row.arch == arch) features.add(row.feature);
  }
  return features;
}

// Leaves out the hidden features, and any that builds on one which is hidden or absent.
constexpr Features usable_features(Features present, Features hidden = {}) {
  Features usable;
  for (const auto& [feature, name, arch, builds_on] : feature_table) {
    if (present.has(feature) && !hidden.has(feature) && usable.has_all(builds_on)) usable.add(feature);
  }
  return usable;
}

}  // namespace hashjit::runtime
