// On an architecture without a code generator, the library runs portable code and says so. The linker puts
// such a CPU in the place of the host's.
#include <doctest/doctest.h>

#include <hashjit/hashjit.hpp>

#include "runtime/cpu.hpp"

using hashjit::runtime::Cpu;

const Cpu& foreign_cpu() asm("__wrap__ZN7hashjit7runtime8host_cpuEv");
const Cpu& foreign_cpu() {
  static const Cpu cpu = {"unknown", {}, hashjit::runtime::Core::unknown, {}};
  return cpu;
}

TEST_CASE("auto runs portable code, and explain says why") {
  CHECK(hashjit::backends().front() == "portable");
  CHECK(std::ranges::count(hashjit::backends(), "scalar") == 0);
  const hashjit::Hash hash = hashjit::compile("sha256", {.backend = "auto"});
  CHECK(hash("abc").hex() == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(hash(std::string(1'000'000, 'a')).hex() ==
        "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
  const std::string report = hash.explain();
  INFO(report);
  CHECK(report.find("no code for this architecture") != std::string::npos);
  CHECK(report.find("bytes of code") == std::string::npos);
}

TEST_CASE("a native backend is refused with the cause") {
  for (const char* backend : {"scalar", "avx2", "neon"}) {
    CHECK_THROWS_WITH(hashjit::compile("sha256", {.backend = backend}),
                      doctest::Contains("hashjit generates no code for this architecture"));
  }
}
