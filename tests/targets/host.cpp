// What the library makes of a host's description, for hosts other than this one.
#include <doctest/doctest.h>

#include "runtime/cpu.hpp"

namespace hashjit::runtime {
namespace {

TEST_CASE("an AArch64 core is known by its maker and its part") {
  CHECK(arm_core(0x41, 0xd49) == Core::neoverse_n);
  CHECK(arm_core(0x6d, 0xd49) == Core::neoverse_n);  // Cobalt 100
  CHECK(arm_core(0x41, 0xd4f) == Core::neoverse_v);
  CHECK(arm_core(0x41, 0xd84) == Core::neoverse_v3);
  CHECK(arm_core(0x61, 0x023) == Core::apple);
  CHECK(arm_core(0x6d, 0x001) == Core::unknown);
  CHECK(arm_core(0xc0, 0xd49) == Core::unknown);
}

}  // namespace
}  // namespace hashjit::runtime
