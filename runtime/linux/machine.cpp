// What Linux tells of the CPU.
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/cpu.hpp"
#include "runtime/files.hpp"
#include "runtime/process.hpp"

namespace hashjit::runtime {

// Linux has told the size since the first CPUs that need more than `usual_frame`. Old headers lack its key.
size_t signal_frame_size() {
  constexpr size_t usual_frame = 5120, at_minsigstksz = 51;
  return std::max<size_t>(getauxval(at_minsigstksz), usual_frame);
}

#ifdef __aarch64__

void ask_the_system(Cpu& cpu) {
  const unsigned long capabilities = getauxval(AT_HWCAP);
  const auto has = [&](unsigned long wanted) { return (capabilities & wanted) == wanted; };
  // Where cores differ, the last is one of the biggest.
  const std::string last_core =
      "/sys/devices/system/cpu/cpu" + std::to_string(sysconf(_SC_NPROCESSORS_CONF) - 1);
  uint64_t midr =
      std::strtoull(start_of_file(last_core + "/regs/identification/midr_el1").c_str(), nullptr, 16);
  if (midr == 0 && has(HWCAP_CPUID)) asm volatile("mrs %0, midr_el1" : "=r"(midr));
  cpu.arch = Arch::aarch64;
  cpu.signature = static_cast<uint32_t>(midr);
  cpu.core = arm_core(cpu.signature >> 24, cpu.signature >> 4 & 0xfff);
  cpu.features.add_if(has(HWCAP_ASIMD), Feature::neon);
  cpu.features.add_if(has(HWCAP_SHA1 | HWCAP_SHA2), Feature::arm_sha);
  cpu.features.add_if(has(HWCAP_SHA512), Feature::arm_sha512);
  cpu.features.add_if(has(HWCAP_SHA3), Feature::arm_sha3);
}

bool has_fixed_timing() { return (getauxval(AT_HWCAP) & HWCAP_DIT) != 0; }

#else

void ask_the_system(Cpu& /*cpu*/) {}

#endif

}  // namespace hashjit::runtime
