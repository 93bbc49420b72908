// Kernels keep the calling convention, stay within their frames, and leave nothing behind when asked to wipe.
#include <doctest/doctest.h>

#include "runtime/executable.hpp"
#include "tests/support/kernel_cases.hpp"
#include "tests/support/targets.hpp"
#include "tests/targets/watch.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::codegen;
using test::KernelCase;
using test::Watch;

struct Faults {
  std::string lost_register, written_beyond, data_left;
};

bool can_watch() {
  const Target host = test::host_target();
  if (host.arch == Arch::aarch64 || host.has(Feature::avx)) return true;
  test::skip("register canaries", "without AVX, this CPU may lack XSAVE");
  return false;
}

Faults watch(const Code& code, const Lane* lanes, uint64_t count) {
  const runtime::Executable executable(code.bytes);
  const size_t stack_size = (code.frame_size + 1024) / 64 * 64;
  const test::Guarded memory(stack_size + sizeof(Watch));
  const std::span stack(reinterpret_cast<uint64_t*>(memory.data()), stack_size / 8);
  std::ranges::fill(stack, test::stack_canary);

  const Watch before(reinterpret_cast<uintptr_t>(executable.entry<KernelFunction>()),
                     reinterpret_cast<uintptr_t>(lanes), count);
  auto* after = new (memory.data() + stack_size) Watch(before);
  test::call_watched(after);
  return {lost_register(before, *after), test::written_beyond(code.frame_size, stack),
          data_left(before, *after, stack)};
}

Code check(const KernelCase& kernel, bool wipe, uint64_t seed) {
  INFO(kernel.text());
  const uint64_t count = 1 + seed % 3;
  Code code = kernel.compile({.wipe = wipe});
  const test::Workload work(kernel, count, seed);
  const Faults faults = watch(code, work.lanes().data(), count);
  REQUIRE(work.outputs() == test::portable_outputs(kernel, count, seed));
  CHECK(faults.lost_register == "");
  CHECK(faults.written_beyond == "");
  if (wipe) CHECK(faults.data_left == "");
  return code;
}

}  // namespace

TEST_CASE("random kernels keep the callee-saved registers, and those that wipe leave no data") {
  if (!can_watch()) return;
  test::Random random(3);
  for (const Target& target : test::host_targets()) {
    for (unsigned i = 0; i < test::scaled(40); ++i) check(test::random_case(random, target), i % 2 == 0, i);
  }
}

TEST_CASE("the canaries notice a lost register, a deep write and data left behind") {
  if (!can_watch()) return;
  const Target host = test::host_target();
  // xor ebx, ebx; ret. And mov x19, 0; ret.
  const Code clobber = {.bytes = host.arch == Arch::x86_64
                                     ? test::Bytes{0x31, 0xDB, 0xC3}
                                     : test::Bytes{0x13, 0x00, 0x80, 0xD2, 0xC0, 0x03, 0x5F, 0xD6}};
  CHECK(watch(clobber, nullptr, 1).lost_register != "");

  const KernelCase kernel{spec::parse("sha256"), Shape::blocks(), {.registers = 4}, host};
  Code code = kernel.compile();
  code.frame_size /= 2;
  const Faults faults = watch(code, test::Workload(kernel, 1, 1).lanes().data(), 1);
  CHECK(faults.written_beyond != "");
  CHECK(faults.data_left != "");
}

// AArch64 reaches 1 MiB with a conditional branch or adr, and at most 64 KiB with an offset.
TEST_CASE("a kernel may outgrow the reach of branches and offsets" * doctest::test_suite("slow") *
          doctest::skip()) {
  if (!can_watch()) return;
  KernelCase kernel{.spec = spec::parse("sha512,rounds=984"),
                    .plan = {.width = 2, .copies = 4, .stagger = true},
                    .target = test::host_target()};
  kernel.target.features.remove(Feature::avx512);  // its rotations and logic would shorten the kernel
  kernel.shape = parse_shape(kernel.spec, "layout:digest,input=170");
  CHECK(check(kernel, true, 1).loop_instructions > (1 << 20) / 4);

  // The second block never changes, so its schedule waits on the stack. It is just under max_kept_bytes.
  kernel.spec = spec::parse("sha512,rounds=472");
  CHECK(check(kernel, true, 1).frame_size > 1 << 15);

  kernel.spec = spec::parse("sha512,rounds=17");
  for (const Plan& plan : {Plan{}, Plan{.width = 2, .copies = 3}}) {
    kernel.plan = plan;
    kernel.shape = parse_shape(kernel.spec, "layout:const=01,input=1501");
    check(kernel, false, 2);
  }
}
