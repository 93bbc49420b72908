// What macOS tells of the CPU.
#include <sys/sysctl.h>

#include <array>

#include "runtime/cpu.hpp"
#include "runtime/process.hpp"

namespace hashjit::runtime {
namespace {

// A name that this version of macOS lacks gives zeros.
template <class Value>
Value system_value(const char* name) {
  Value value{};
  size_t size = sizeof value;
  sysctlbyname(name, &value, &size, nullptr, 0);
  return value;
}

bool has_option(const char* name) { return system_value<int>(name) != 0; }

}  // namespace

size_t signal_frame_size() { return 5120; }  // enough for AVX-512's registers

// Every Arm CPU of Apple's has NEON, SHA-1 and SHA-256.
void ask_the_system(Cpu& cpu) {
  cpu.name = system_value<std::array<char, 128>>("machdep.cpu.brand_string").data();
  cpu.arch = Arch::aarch64;
  cpu.core = Core::apple;
  cpu.signature = system_value<uint32_t>("hw.cpufamily");
  cpu.features = {Feature::neon, Feature::arm_sha};
  cpu.features.add_if(has_option("hw.optional.armv8_2_sha512"), Feature::arm_sha512);
  cpu.features.add_if(has_option("hw.optional.armv8_2_sha3"), Feature::arm_sha3);
}

bool has_fixed_timing() { return has_option("hw.optional.arm.FEAT_DIT"); }

}  // namespace hashjit::runtime
