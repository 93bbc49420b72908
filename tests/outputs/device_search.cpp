// Searches on OpenCL, against the CPU's answers.
#include <hashjit/hashjit.hpp>

#include "engine/kernels/device.hpp"
#include "engine/run/hasher.hpp"
#include "tests/outputs/tools.hpp"
#include "tests/support/kernel_cases.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::test;

// Few rounds keep the driver's compiler quick. Every mask stays in the first word, so one kernel serves all.
void check_device_search(const std::string& spec, const std::string& text, uint64_t first, uint64_t count,
                         const std::string& backend = "opencl") {
  INFO(spec, " ", text, " from ", first);
  const Layout cpu = compile(spec).layout(text), device = compile(spec, {.backend = backend}).layout(text);
  const Bytes input = Random(1).bytes(cpu.input_size()), midstates = Random(2).bytes(cpu.midstate_size());
  Bytes target(compile(spec).digest_size()), mask(target.size());
  const Search wanted = {mask, target, midstates, input, first, count};
  // The hit is the first counter, one in the middle, the last, or just beyond the range.
  std::fill_n(mask.begin(), 4, 0xFF);
  for (const uint64_t offset : {uint64_t{0}, count / 2, count - 1, count}) {
    const uint64_t planted = first + offset;
    cpu.digest({.midstates = midstates, .inputs = input, .counters = {&planted, 1}}, target);
    CHECK(device.search(wanted) == (offset < count ? std::optional(planted) : std::nullopt));
  }
  // A launch has many hits.
  std::fill_n(mask.begin(), 4, 0);
  for (const uint8_t bits : {0x00, 0x0F, 0xFF}) {
    mask[1] = bits;
    CHECK(device.search(wanted) == cpu.search(wanted));
  }
}

constexpr const char* quick_spec = "sha256,rounds=20";

TEST_CASE("OpenCL finds the lowest binary counter") {
  if (!has_opencl("binary searches on OpenCL")) return;
  for (const uint64_t first : {uint64_t{0}, uint64_t{UINT32_MAX} - 700, UINT64_MAX - 3000})
    check_device_search(quick_spec, "input=70,counter=8", first, 3001);
}

TEST_CASE("OpenCL finds the lowest decimal counter, where the digits grow too") {
  if (!has_opencl("decimal searches on OpenCL")) return;
  check_device_search(quick_spec, "input=3,counter=dec", 999'001, 3000, "opencl,multiplier=1");
  check_device_search(quick_spec, "input=3,counter=dec", 9'970'003, 50'000);
}

TEST_CASE("a search on OpenCL can be cancelled") {
  if (!has_opencl("cancelling a search on OpenCL")) return;
  const Hash hash = compile(quick_spec, {.backend = "opencl"});
  const Bytes mask(32, 0xFF), target(32), input(70);
  const Hash watched = hash.with_progress([](uint64_t done, uint64_t) { return done < 2'000'000; });
  const Layout layout = watched.layout("input=70,counter=8");
  CHECK(mentions(failure([&] { (void)layout.search({mask, target, {}, input}); }), "cancelled"));
}

TEST_CASE("a search is on the device, and fails with it") {
  if (!has_opencl("the command's search on OpenCL")) return;
  const Folder folder;
  const std::string search = " hashjit search -a sha256,rounds=20 --layout counter=4 --zero-bits 12";
  CHECK(mentions(
      folder.run("OCL_ICD_VENDORS=pocl.icd POCL_EXTRA_BUILD_FLAGS=-Dlowest=1" + search + " --backend opencl"),
      "failed to compile a kernel"));
}

TEST_CASE("a device's search kernel that finds nothing is never used") {
  struct Idle final : engine::Device {
    Idle() : Device("idle", 4096) {}
    engine::StartLaunch compile(const spec::Spec& /*spec*/, const codegen::Shape& /*shape*/) override {
      return [](const engine::Launch&) { return [] { return 0.0; }; };
    }
  } device;
  const spec::Spec md5 = spec::parse("md5");
  engine::Settings settings = engine::settle(md5, "backend=portable");
  settings.device = &device;
  const engine::Hasher hasher(md5, settings);
  const codegen::Shape shape = codegen::parse_shape(md5, "search:0+4:counter=4");
  CHECK(mentions(failure([&] { (void)hasher.device_kernel(shape); }), "disagrees with the portable"));
}

SLOW_TEST_CASE("OpenCL searches a digest's digest in many launches, and 20 digits on 64-bit words") {
  if (!has_opencl("other searches on OpenCL")) return;
  check_device_search(quick_spec, "input=76,counter=4le/digest", 5, 1'500'000);
  check_device_search("sha512,rounds=20", "midstate=128,counter=dec,input=3", UINT64_MAX - 20'000, 20'001);
}

}  // namespace
