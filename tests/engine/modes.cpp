// The mode's rules, at block sizes that no catalogue hash needs too.
#include <doctest/doctest.h>

#include "engine/run/tail_writer.hpp"
#include "tests/support/bytes.hpp"

namespace hashjit::test {

TEST_CASE("Merkle-Damgard padding is a marker, zeros and the length in bits") {
  const auto padded = [](const spec::Mode& mode, uint64_t total) {
    const size_t size = mode.split(total).rest;
    Bytes tail(mode.padded_blocks(size) * mode.block_size(), 0xaa);
    mode.pad(tail.data(), size, total);
    return to_hex(tail);
  };
  CHECK(padded(spec::Mode::merkle_damgard(12, 4, true), 12 * 100 + 3) == "aaaaaa800000000000002598");
  CHECK(padded(spec::Mode::merkle_damgard(12, 4, false), 7) == "aaaaaaaaaaaaaa8038000000");
  CHECK(padded(spec::Mode::merkle_damgard(12, 4, false), 8) ==
        "aaaaaaaaaaaaaaaa80000000000000000000000040000000");
  CHECK(padded(spec::Mode::merkle_damgard(32, 16, true), uint64_t{1} << 63) ==
        "80" + std::string(44, '0') + "040000000000000000");
}

TEST_CASE("the tail writer agrees with the mode at every size") {
  Random random(1);
  for (const size_t block : {24, 64, 72, 128, 192, 256}) {
    for (const size_t length_size : {size_t{4}, size_t{8}, size_t{12}, size_t{16}, block - 4, block}) {
      for (const bool big_endian : {false, true}) {
        const auto mode = spec::Mode::merkle_damgard(block, length_size, big_endian);
        for (size_t size = 0; size < mode.room(2); ++size) {
          const Bytes rest = random.bytes(size);
          const uint64_t total = size + block * 0x123456789;
          Bytes expected = rest, written(mode.padded_blocks(size) * block, 0xaa);
          expected.resize(written.size());
          mode.pad(expected.data(), size, total);
          engine::TailWriter(mode).write(rest.data(), size, total, mode.padded_blocks(size), written.data());
          REQUIRE(written == expected);
        }
      }
    }
  }
}

}  // namespace hashjit::test
