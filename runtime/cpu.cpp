// Asks the CPU and the kernel themselves. A library that lists every core's details reads /proc and /sys,
// which takes longer than a first digest may.
#include "runtime/cpu.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "runtime/lasting.hpp"
#include "runtime/locks.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace hashjit::runtime {
namespace {

template <class List, class Item>
bool among(const List& list, const Item& item) {
  return std::ranges::find(list, item) != list.end();
}

#if defined(__x86_64__)

// A virtual machine takes microseconds to answer, so no leaf is asked for twice.
struct Leaf {
  explicit Leaf(unsigned number, unsigned highest = UINT32_MAX) {
    if (number <= highest) __cpuid_count(number, 0, eax, ebx, ecx, edx);
  }
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

// Every x86-64 CPU has these leaves. Spaces may pad the name on either side.
std::string brand_name() {
  const std::array leaves = {Leaf(0x80000002), Leaf(0x80000003), Leaf(0x80000004)};
  std::string name(reinterpret_cast<const char*>(leaves.data()), sizeof leaves);
  name.erase(name.find_last_not_of(std::string_view(" \0", 2)) + 1);
  return name.empty() ? "unknown" : name.substr(name.find_first_not_of(' '));
}

bool all_of(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// XCR0: the registers that the operating system saves.
unsigned saved_registers(const Leaf& basic) {
  unsigned low = 0;
  if (all_of(basic.ecx, bit_OSXSAVE)) asm volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
}

Core amd_core(unsigned family, unsigned model) {
  if (family < 0x17) return Core::unknown;
  if (family < 0x19) return Core::zen2;
  const bool is_zen4 = (model >= 0x10 && model < 0x20) || model >= 0x60;
  if (family == 0x19) return is_zen4 ? Core::zen4 : Core::zen3;
  return family == 0x1a && among(std::array{0x2U, 0x6U}, model >> 4) ? Core::zen5_laptop : Core::zen5;
}

Core intel_core(unsigned family, unsigned model) {
  // Models with small cores alone: every Atom, and Xeon Phi.
  constexpr std::array<unsigned, 25> small = {0x1c, 0x26, 0x27, 0x35, 0x36, 0x37, 0x4a, 0x4c, 0x4d,
                                              0x57, 0x5a, 0x5d, 0x75, 0x85, 0x5c, 0x5f, 0x7a, 0x86,
                                              0x8a, 0x96, 0x9c, 0xaf, 0xb6, 0xbe, 0xdd};
  // Skylake and its later names: Cascade, Cooper, Kaby, Coffee and Comet Lake.
  constexpr std::array<unsigned, 7> skylake = {0x4e, 0x55, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6};
  // Cannon, Ice, Tiger and Rocket Lake.
  constexpr std::array<unsigned, 9> ice_lake = {0x66, 0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0x9d, 0xa7};
  if (family != 6) return family > 0xf ? Core::golden_cove : Core::before_skylake;
  if (among(small, model)) return Core::intel_small;
  if (among(skylake, model)) return Core::skylake;
  if (among(ice_lake, model)) return Core::ice_lake;
  return model >= 0x8f ? Core::golden_cove : Core::before_skylake;
}

Core core_kind(unsigned vendor, unsigned signature) {
  constexpr unsigned hygon = 0x6f677948;  // "Hygo", whose cores are Zen 1
  const unsigned family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
  const unsigned model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);
  if (vendor == signature_AMD_ebx || vendor == hygon) return amd_core(family, model);
  return vendor == signature_INTEL_ebx ? intel_core(family, model) : Core::unknown;
}

void detect(Cpu& cpu) {
  constexpr unsigned ymm_state = 0x06, zmm_state = 0xe6;
  const Leaf maker(0), basic(1), extended(7, maker.eax);
  const unsigned saved = saved_registers(basic);
  cpu.name = brand_name();
  cpu.arch = Arch::x86_64;
  cpu.signature = basic.eax;
  cpu.core = core_kind(maker.ebx, basic.eax);
  cpu.features.add_if(all_of(extended.ebx, bit_BMI | bit_BMI2), Feature::bmi);
  cpu.features.add_if(all_of(basic.ecx, bit_SSE3 | bit_SSSE3), Feature::sse);
  cpu.features.add_if(all_of(basic.ecx, bit_AVX) && all_of(saved, ymm_state), Feature::avx);
  cpu.features.add_if(all_of(extended.ebx, bit_AVX2), Feature::avx2);
  cpu.features.add_if(
      all_of(extended.ebx, bit_AVX512F | bit_AVX512VL | bit_AVX512BW) && all_of(saved, zmm_state),
      Feature::avx512);
  cpu.features.add_if(all_of(extended.ebx, bit_SHA) && all_of(basic.ecx, bit_SSE4_1), Feature::sha_ni);
}

#else

void detect(Cpu& cpu) { ask_the_system(cpu); }

#endif

constinit Lasting<Once<Cpu>> detected_cpu;

}  // namespace

const Cpu& host_cpu() {
  return detected_cpu.value.get([] {
    Cpu cpu{"unknown", {}, Core::unknown, {}};
    detect(cpu);
    cpu.features = usable_features(cpu.features);
    return std::make_shared<Cpu>(cpu);
  });
}

Core arm_core(unsigned maker, unsigned part) {
  constexpr unsigned arm_limited = 0x41, apple = 0x61, microsoft = 0x6d;
  constexpr unsigned neoverse_n2 = 0xd49, neoverse_v3 = 0xd84;
  constexpr std::array<unsigned, 4> neoverse_n = {0xd0c, neoverse_n2, 0xd4a, 0xd8e};  // N1, N2, E1 and N3
  constexpr std::array<unsigned, 3> neoverse_v = {0xd40, 0xd4f, 0xd83};               // V1, V2 and V3AE
  constexpr std::array<unsigned, 6> cortex_x = {0xd44, 0xd4c, 0xd48, 0xd4e, 0xd82, 0xd85};  // X1 to X925
  if (maker == apple) return Core::apple;
  if (maker == microsoft && part == neoverse_n2) return Core::neoverse_n;  // Cobalt 100
  if (maker != arm_limited) return Core::unknown;
  if (part == neoverse_v3) return Core::neoverse_v3;
  if (among(neoverse_n, part)) return Core::neoverse_n;
  if (among(neoverse_v, part)) return Core::neoverse_v;
  return among(cortex_x, part) ? Core::cortex_x : Core::cortex_a;
}

}  // namespace hashjit::runtime
