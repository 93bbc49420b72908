// The benchmark's kernels for the SHA instructions, against the portable implementation.
#include "bench/static/kernels.hpp"

#include <doctest/doctest.h>

#include "tests/support/bytes.hpp"

namespace hashjit::bench {
namespace {

using test::Bytes;

Bytes part(const Bytes& bytes, size_t index, size_t size) {
  return {bytes.data() + index * size, bytes.data() + (index + 1) * size};
}

TEST_CASE("every static kernel gives the right results in every lane") {
  const spec::Spec sha256 = spec::parse("sha256");
  const auto after_one_block = [&](Bytes state, const Bytes& rest) {
    spec::PortableMessage message(sha256, state.data(), 64);
    message.add(rest);
    message.digest(state.data());
    return state;
  };
  test::Random random(1);
  for (const StaticKernels& kernels : hardware_sha256) {
    const size_t lanes = kernels.lanes;
    CAPTURE(lanes);
    const Bytes data = random.bytes(128 * lanes), start = random.bytes(32 * lanes);
    const Bytes inner = random.bytes(32 * lanes), outer = random.bytes(32 * lanes);
    Bytes states = start, chained = start, keys = start, nodes(64 * lanes);
    kernels.blocks(states.data(), data.data(), 128, 2);
    kernels.chain(chained.data(), 2);
    kernels.nodes(data.data(), 2 * lanes, nodes.data());
    kernels.pbkdf2(inner.data(), outer.data(), keys.data(), 2);

    for (size_t i = 0; i < 2 * lanes; ++i)
      CHECK((part(nodes, i, 32) == test::portable_digest(sha256, part(data, i, 64))));
    for (size_t i = 0; i < lanes; ++i) {
      Bytes state = part(start, i, 32), value = state, u = state, key = state;
      spec::compress(sha256, state.data(), &data[128 * i], 2);
      for (int iteration = 0; iteration < 2; ++iteration) {
        value = test::portable_digest(sha256, value);
        u = after_one_block(part(outer, i, 32), after_one_block(part(inner, i, 32), u));
        for (size_t at = 0; at < key.size(); ++at) key[at] ^= u[at];
      }
      CHECK((part(states, i, 32) == state));
      CHECK((part(chained, i, 32) == value));
      CHECK((part(keys, i, 32) == key));
    }
  }
}

}  // namespace
}  // namespace hashjit::bench
