// The instructions that a kernel may use.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace hashjit::codegen {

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
};

class Features {
 public:
  constexpr Features() = default;
  constexpr Features(std::initializer_list<Feature> list) {
    for (const Feature feature : list) add(feature);
  }
  constexpr void add(Feature feature) { bits_ |= bit(feature); }
  constexpr void remove(Feature feature) { bits_ &= ~bit(feature); }
  [[nodiscard]] constexpr bool has(Feature feature) const { return (bits_ & bit(feature)) != 0; }
  [[nodiscard]] constexpr Features operator&(Features other) const {
    other.bits_ &= bits_;
    return other;
  }
  bool operator==(const Features&) const = default;

 private:
  static constexpr unsigned bit(Feature feature) { return 1U << static_cast<unsigned>(feature); }
  unsigned bits_ = 0;
};

struct Target {
  Arch arch = Arch::x86_64;
  Features features;

  [[nodiscard]] bool has(Feature feature) const { return features.has(feature); }
  bool operator==(const Target&) const = default;
};

// Names as users type them: x86-64, aarch64; bmi, sse, avx, avx2, avx512, sha-ni, neon, arm-sha, arm-sha512.
std::string_view to_string(Arch arch);
std::string_view to_string(Feature feature);
std::optional<Arch> parse_arch(std::string_view name);
std::optional<Feature> parse_feature(std::string_view name);

// Every feature of an architecture.
Target full_target(Arch arch);

}  // namespace hashjit::codegen
