// cpuinfo names the CPU and its kind of core. Features come from the CPU and the kernel themselves: they must
// be right without sysfs too, and cpuinfo has no query for some.
#include "runtime/cpu.hpp"

#include <cpuinfo.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>

#include "runtime/files.hpp"
#include "runtime/lasting.hpp"
#include "runtime/memory.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

namespace hashjit::runtime {
namespace {

template <class List, class Item>
bool among(const List& list, const Item& item) {
  return std::ranges::find(list, item) != list.end();
}

[[maybe_unused]] void add_if(Cpu& cpu, bool present, Feature feature) {
  if (present) cpu.features.add(feature);
}

#if defined(__x86_64__) || defined(__aarch64__)
bool file_mentions(const char* path, std::string_view wanted) {
  return start_of_file(path).find(wanted) != std::string::npos;
}

// cpuinfo has no way to keep quiet, and prints where it lacks memory or /proc/cpuinfo, and on Arm where it
// lacks the lists in /sys, as in a sandbox or an emulator. So all of those are tried first.
const cpuinfo_core* ask_cpuinfo(Cpu& cpu, std::string_view key_in_proc) {
  constexpr size_t ample_for_cpuinfo = size_t{512} << 10;
  if (!has_memory(ample_for_cpuinfo)) throw std::bad_alloc();
  if (!file_mentions("/sys/devices/system/cpu/possible", "0") ||
      !file_mentions("/sys/devices/system/cpu/present", "0") ||
      !file_mentions("/proc/cpuinfo", key_in_proc) || !cpuinfo_initialize()) {
    return nullptr;
  }
  const cpuinfo_package* package = cpuinfo_get_package(0);
  if (package != nullptr && package->name[0] != '\0') cpu.name = package->name;
  return cpuinfo_get_core(0);  // one of the biggest
}
#endif

#if defined(__x86_64__)

struct Leaf {
  explicit Leaf(unsigned number) { __get_cpuid_count(number, 0, &eax, &ebx, &ecx, &edx); }
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

bool all_of(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// XCR0: the registers that the operating system saves.
unsigned saved_registers() {
  unsigned low = 0;
  if (all_of(Leaf(1).ecx, bit_OSXSAVE)) asm volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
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
  // Models with small cores alone, from Goldmont on.
  constexpr std::array<unsigned, 11> small = {0x5c, 0x5f, 0x7a, 0x86, 0x8a, 0x96,
                                              0x9c, 0xaf, 0xb6, 0xbe, 0xdd};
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

Core core_kind(const cpuinfo_core* core) {
  const cpuinfo_uarch uarch = core != nullptr ? core->uarch : cpuinfo_uarch_unknown;
  if (uarch == cpuinfo_uarch_dhyana) return Core::zen2;
  if (uarch >= cpuinfo_uarch_bonnell && uarch <= cpuinfo_uarch_knights_mill) return Core::intel_small;

  // cpuinfo knows nothing after Zen 3 and Sunny Cove.
  const unsigned vendor = Leaf(0).ebx;
  const unsigned signature = Leaf(1).eax;
  const unsigned family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
  const unsigned model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);
  if (vendor == signature_AMD_ebx) return amd_core(family, model);
  return vendor == signature_INTEL_ebx ? intel_core(family, model) : Core::unknown;
}

void detect(Cpu& cpu) {
  constexpr unsigned ymm_state = 0x06, zmm_state = 0xe6;
  const Leaf basic(1), extended(7);
  const unsigned saved = saved_registers();
  cpu.arch = Arch::x86_64;
  cpu.signature = basic.eax;
  cpu.core = core_kind(ask_cpuinfo(cpu, "apicid"));
  add_if(cpu, all_of(extended.ebx, bit_BMI | bit_BMI2), Feature::bmi);
  add_if(cpu, all_of(basic.ecx, bit_SSE3 | bit_SSSE3), Feature::sse);
  add_if(cpu, all_of(basic.ecx, bit_AVX) && all_of(saved, ymm_state), Feature::avx);
  add_if(cpu, all_of(extended.ebx, bit_AVX2), Feature::avx2);
  add_if(cpu, all_of(extended.ebx, bit_AVX512F | bit_AVX512VL | bit_AVX512BW) && all_of(saved, zmm_state),
         Feature::avx512);
  add_if(cpu, all_of(extended.ebx, bit_SHA) && all_of(basic.ecx, bit_SSE4_1), Feature::sha_ni);
}

#elif defined(__aarch64__) && defined(__AARCH64EL__)

void detect(Cpu& cpu) {
  const unsigned long capabilities = getauxval(AT_HWCAP);
  const auto has = [&](unsigned long wanted) { return (capabilities & wanted) == wanted; };
  const cpuinfo_core* core = ask_cpuinfo(cpu, "CPU implementer");
  uint64_t midr = core != nullptr ? core->midr : 0;
  if (midr == 0 && has(HWCAP_CPUID)) asm volatile("mrs %0, midr_el1" : "=r"(midr));
  cpu.arch = Arch::aarch64;
  cpu.signature = static_cast<uint32_t>(midr);
  cpu.core = arm_core(cpu.signature >> 24, cpu.signature >> 4 & 0xfff);
  add_if(cpu, has(HWCAP_ASIMD), Feature::neon);
  add_if(cpu, has(HWCAP_SHA1 | HWCAP_SHA2), Feature::arm_sha);
  add_if(cpu, has(HWCAP_SHA512), Feature::arm_sha512);
  add_if(cpu, has(HWCAP_SHA3), Feature::arm_sha3);
}

#else

void detect(Cpu& /*cpu*/) {}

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
  // cpuinfo knows few of these parts.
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
