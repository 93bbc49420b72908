// The portable implementation, the IR interpreter and native code all give the same bytes.
#include <doctest/doctest.h>

#include <cstdlib>

#include "codegen/build/build.hpp"
#include "codegen/ir/eval.hpp"
#include "codegen/passes/passes.hpp"
#include "engine/settings.hpp"
#include "runtime/executable.hpp"
#include "tests/support/kernel_cases.hpp"
#include "tests/support/skip.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::codegen;
using test::KernelCase;

// HASHJIT_TEST_SCALE=20 searches twenty times as far.
unsigned scaled(unsigned cases) {
  const char* scale = std::getenv("HASHJIT_TEST_SCALE");
  return scale == nullptr ? cases : static_cast<unsigned>(cases * std::atof(scale));
}

void check_interpreter(const KernelCase& kernel, uint64_t seed) {
  INFO(kernel.text());
  const uint64_t count = 1 + seed % 3;
  const std::string expected = test::portable_outputs(kernel, count, seed);
  const Program built = build(kernel.spec, kernel.shape, kernel.plan, kernel.target);
  const Program expanded =
      expand(built, abilities_of(kernel.target, kernel.plan.width > 1), abilities_of(kernel.target, true));
  for (const Program& program : {built, balance(expanded)}) {
    const test::Workload work(kernel, count, seed);
    for (const Lane& lane : work.lanes()) interpret(program, lane, count, work.lanes().size());
    REQUIRE(work.outputs() == expected);
  }
}

void check_native(const KernelCase& kernel, uint64_t seed) {
  INFO(kernel.text());
  const runtime::Executable code(kernel.compile({.wipe = seed % 4 == 0}).bytes);
  for (const uint64_t count : {1, 2, 3}) {
    const test::Workload work(kernel, count, seed);
    engine::call_generated(code.entry<KernelFunction>(), work.lanes().data(), count);
    REQUIRE(work.outputs() == test::portable_outputs(kernel, count, seed));
  }
}

// Each level of the host's architecture that the host runs.
std::vector<Target> host_targets() {
  using enum Feature;
  const Target host = engine::machine_of(engine::visible_cpu()).target;
  const std::vector<std::pair<std::string, Features>> x86 = {
      {"scalar", {}},
      {"scalar with BMI", {bmi}},
      {"sse", {sse}},
      {"sha-ni without AVX", {sse, sha_ni}},
      {"avx", {sse, avx}},
      {"avx2", {bmi, sse, avx, avx2}},
      {"sha-ni", {bmi, sse, avx, sha_ni}},
      {"avx512", {bmi, sse, avx, avx2, avx512}},
  };
  const std::vector<std::pair<std::string, Features>> arm = {{"scalar", {}},
                                                             {"neon", {neon}},
                                                             {"arm-sha", {neon, arm_sha}},
                                                             {"arm-sha512", {neon, arm_sha, arm_sha512}}};
  std::vector<Target> targets;
  for (const auto& [name, features] : host.arch == Arch::x86_64 ? x86 : arm) {
    if ((host.features & features) == features) {
      targets.push_back({host.arch, features});
    } else {
      test::skip("native kernels for " + name, "this CPU lacks its instructions");
    }
  }
  return targets;
}

// Every way in which the rounds can end inside a step, a register of the schedule or a stage.
template <class Check>
void each_round_count(const Target& target, Unit rounds, Unit schedule, const Check& check) {
  for (const char* base : {"sha256", "sha512", "sha1"}) {
    for (unsigned count = 1; count <= (rounds == Unit::hardware ? 90 : 37); ++count) {
      const KernelCase kernel{spec::parse(base, count),
                              count % 3 == 0 ? Shape::chain() : Shape::blocks(),
                              {.rounds = rounds, .schedule = schedule, .lead = 5},
                              target};
      if (kernel.compiles()) check(kernel, count);
    }
  }
}

}  // namespace

TEST_CASE("random programs for every target mean what the portable implementation computes") {
  test::Random random(1);
  for (const Target& target :
       {Target{}, full_target(Arch::x86_64), Target{Arch::x86_64, {Feature::sse, Feature::sha_ni}},
        full_target(Arch::aarch64)}) {
    for (unsigned i = 0; i < scaled(100); ++i) check_interpreter(test::random_case(random, target), i);
  }
}

TEST_CASE("both architectures' SHA units are right at every round count") {
  for (const Arch arch : {Arch::x86_64, Arch::aarch64}) {
    each_round_count(full_target(arch), Unit::hardware, Unit::hardware, check_interpreter);
  }
}

TEST_CASE("random specs, shapes and plans run natively") {
  test::Random random(2);
  for (const Target& target : host_targets()) {
    for (unsigned i = 0; i < scaled(80); ++i) check_native(test::random_case(random, target), i);
  }
}

TEST_CASE("hardware rounds and packed schedules run natively at every round count") {
  const Target host = engine::machine_of(engine::visible_cpu()).target;
  each_round_count(host, Unit::hardware, Unit::hardware, check_native);
  each_round_count(host, Unit::word, Unit::packed, check_native);
}

TEST_CASE("every count of streams runs natively, also with four registers") {
  const Target host = engine::machine_of(engine::visible_cpu()).target;
  for (const Plan& form :
       {Plan{}, Plan{.width = 4}, Plan{.rounds = Unit::hardware, .schedule = Unit::hardware}}) {
    KernelCase kernel{spec::parse("sha256,rounds=21"), Shape::chain(), form, host};
    if (!kernel.compiles()) {
      test::skip(kernel.text(), "this CPU lacks its instructions");
      continue;
    }
    for (; kernel.plan.streams <= max_streams; ++kernel.plan.streams) {
      for (const unsigned registers : {0, 4}) {
        kernel.plan.registers = registers;
        check_native(kernel, kernel.plan.streams);
      }
    }
  }
}
