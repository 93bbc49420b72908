// Kernels for whole messages give the right digests, and touch no byte outside a message.
#include <doctest/doctest.h>

#include "runtime/executable.hpp"
#include "spec/message.hpp"
#include "spec/portable.hpp"
#include "tests/support/program_cases.hpp"
#include "tests/support/targets.hpp"

namespace {

using namespace hashjit;
using codegen::Lane;
using test::Guarded;

// Each message starts or ends at a guard page.
void check_call(const test::KernelCase& kernel, codegen::KernelFunction code, std::span<const size_t> sizes,
                test::Random& random) {
  const spec::Spec& spec = kernel.spec;
  const size_t output_size = regions_of(spec, kernel.shape).output.size;
  const bool is_whole = random.one_in(2);  // Otherwise the lanes go on from random states.
  std::vector<Guarded> buffers;
  const auto buffer = [&](std::span<const uint8_t> bytes) {
    return buffers.emplace_back(bytes, random.one_in(2) ? Guarded::Edge::back : Guarded::Edge::front).data();
  };
  std::vector<Lane> lanes;
  uint64_t count = 0;
  for (const size_t size : sizes) {
    std::vector<uint8_t> state = random.bytes(spec.state_size());
    if (is_whole) spec::initial_state(spec, state.data());
    const uint64_t before = is_whole ? 0 : (uint64_t{random.between(0, 255)} << 8 * random.between(0, 4));
    const codegen::MessageEnd end{size, spec.mode().closing(before * spec.block_size() + size)};
    lanes.push_back(
        {buffer(state), buffer(random.bytes(size)), end.as_counter(), buffer(random.bytes(output_size))});
    count = std::max(count, spec.mode().padded_blocks(size) + spec.mode().squeezes(output_size));
  }
  engine::call_generated(code, lanes.data(), count + random.between(0, 1));

  for (size_t i = 0; i < lanes.size(); ++i) {
    INFO("lane ", i, " of ", sizes[i], " bytes");
    std::vector<uint8_t> expected(output_size);
    Lane lane = lanes[i];
    lane.output = expected.data();
    engine::run_portably(spec, kernel.shape, &lane, 1, count);
    REQUIRE(test::to_hex({lanes[i].output, output_size}) == test::to_hex(expected));
    if (!is_whole || output_size != spec.digest_size()) continue;
    spec::digest(spec, {lane.input, sizes[i]}, expected.data());
    REQUIRE(test::to_hex({lanes[i].output, output_size}) == test::to_hex(expected));
  }
}

}  // namespace

TEST_CASE("kernels for whole messages stay within messages of every length") {
  test::Random random(7);
  for (const codegen::Target& target : test::host_targets()) {
    for (unsigned i = 0; i < test::scaled(16); ++i) {
      const test::KernelCase kernel = test::random_messages_case(random, target);
      INFO(kernel.text());
      const runtime::Executable code(kernel.compile({.wipe = i % 4 == 0}).bytes);
      // Lanes that share a call differ by up to three blocks.
      const size_t longest = 2 * kernel.spec.block_size() + 17;
      std::vector<size_t> sizes(kernel.plan.lanes());
      for (size_t size = 0; size <= longest;) {
        for (size_t& own : sizes) own = random.one_in(8) ? random.between(0, longest) : size++;
        check_call(kernel, code.entry<codegen::KernelFunction>(), sizes, random);
      }
    }
  }
}
