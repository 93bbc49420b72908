// Searches and decimal counters mean the same to the portable implementation, the IR and native code.
#include <doctest/doctest.h>

#include "codegen/passes/passes.hpp"
#include "engine/kernels/check.hpp"
#include "engine/kernels/lane_buffers.hpp"
#include "runtime/executable.hpp"
#include "tests/codegen/interpret.hpp"
#include "tests/support/kernel_cases.hpp"
#include "tests/support/targets.hpp"

using namespace hashjit;
using namespace hashjit::codegen;

TEST_CASE("the IR of random searches means what the portable implementation computes") {
  test::Random random(7);
  for (const Arch arch : {Arch::x86_64, Arch::aarch64}) {
    for (unsigned i = 0; i < test::scaled(30); ++i) {
      const test::KernelCase kernel = test::random_search_case(random, full_target(arch));
      INFO(kernel.text());
      REQUIRE(parse_shape(kernel.spec, to_string(kernel.shape)) == kernel.shape);
      engine::LaneBuffers actual(kernel.spec, kernel.shape, 3, 3), expected = actual;
      engine::run_portably(kernel.spec, kernel.shape, expected.lanes().data(), 3, 3);
      const Program program = lower(kernel.spec, kernel.shape, kernel.plan, kernel.target);
      for (const Lane& lane : actual.lanes()) interpret(program, lane, 3, 3);
      REQUIRE(actual.guarded_outputs == expected.guarded_outputs);
    }
  }
}

TEST_CASE("random searches run natively") {
  test::Random random(8);
  for (const Target& target : test::host_targets()) {
    for (unsigned i = 0; i < test::scaled(20); ++i) {
      const test::KernelCase kernel = test::random_search_case(random, target);
      INFO(kernel.text());
      const runtime::Executable code(kernel.compile({.wipe = i % 4 == 0}).bytes);
      REQUIRE(engine::agrees_with_portable(kernel.spec, kernel.shape, code.entry<KernelFunction>(),
                                           kernel.plan.lanes()));
    }
  }
}

TEST_CASE("the kernel check catches a search of another hash") {
  const spec::Spec spec = spec::parse("md5");
  const Shape shape = parse_shape(spec, "search:0+4:input=5,counter=7dec");
  const runtime::Executable code(compile(spec::parse("md5,rounds=60"), shape, {}, test::host_target()).bytes);
  CHECK_FALSE(engine::agrees_with_portable(spec, shape, code.entry<KernelFunction>(), 1));
}

TEST_CASE("a search computes only the compared words, and its steady rounds before the loop") {
  const spec::Spec spec = spec::parse("md5");
  const auto length = [&](const char* text) {
    return compile(spec, parse_shape(spec, text), {}, full_target(Arch::aarch64)).loop_instructions;
  };
  CHECK(length("search:0+4:counter=4,input=48") + 15 < length("search:4+4:counter=4,input=48"));
  CHECK(length("search:0+4:input=48,counter=4") + 50 < length("search:0+4:counter=4,input=48"));
}
