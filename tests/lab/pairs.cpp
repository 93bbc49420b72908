// Traces against FIPS 180-4's worked example, and the published pairs on every backend.
#include <doctest/doctest.h>

#include <fstream>
#include <hashjit/lab.hpp>
#include <nlohmann/json.hpp>

#include "spec/spec.hpp"
#include "tests/support/bytes.hpp"
#include "tests/support/skip.hpp"

namespace hashjit {
namespace {

using Words = std::vector<uint64_t>;

Bytes padded_abc() { return from_hex("61626380" + std::string(118, '0') + "18"); }

Bytes compressed(const Hash& hash, Bytes state, View blocks) {
  hash.compress(state, blocks);
  return state;
}

TEST_CASE("a trace has the standard's intermediate values") {
  const Hash hash = compile("sha256");
  const auto rounds = trace(hash, initial_state(hash), padded_abc());
  REQUIRE(rounds.size() == 64);
  CHECK(rounds[0].schedule == Words{0x61626380});
  CHECK(rounds[17].schedule == Words{0x000f0000});
  CHECK(rounds[0].variables == Words{0x5d6aebcd, 0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xfa2a4622, 0x510e527f,
                                     0x9b05688c, 0x1f83d9ab});
  CHECK(rounds[63].variables == Words{0x506e3058, 0xd39a2165, 0x04d24d6c, 0xb85e2ce9, 0x5ef50f24, 0xfb121210,
                                      0x948d25b6, 0x961f4894});
}

TEST_CASE("a trace goes on from each block's output") {
  for (const char* name : {"sha1", "md5,rounds=7", "sha512,rounds=90", "ripemd160", "ripemd256"}) {
    const Hash hash = compile(name);
    test::Random random(1);
    const Bytes state = random.bytes(hash.state_size());
    const Bytes blocks = random.bytes(2 * hash.block_size());
    const View first(blocks.data(), hash.block_size());
    const View second(first.data() + first.size(), first.size());
    const auto both = trace(hash, state, blocks);
    const auto later = trace(hash, compressed(hash, state, first), second);
    REQUIRE(both.size() == 2 * later.size());
    CHECK(both.back().block == 1);
    CHECK(both.back().round == later.size() - 1);
    CHECK(both.back().variables == later.back().variables);
  }
}

TEST_CASE("a difference enters in the round that takes its word") {
  const Hash hash = compile("sha256");
  const Bytes iv = initial_state(hash);
  Bytes other = padded_abc();
  other[20] ^= 0x80;
  const Comparison comparison = compare(hash, iv, padded_abc(), iv, other);
  CHECK(comparison.pair == Pair::different);
  CHECK(comparison.differences[4].variables == Words(8));
  CHECK(comparison.differences[5].schedule == Words{0x80000000});
  CHECK(comparison.differences[5].variables == Words{0x80000000, 0, 0, 0, 0x80000000, 0, 0, 0});
  CHECK(compare(hash, iv, other, iv, other).pair == Pair::identical);
}

TEST_CASE("a pair's kind follows from its states") {
  // Four rounds never read the last byte.
  const Hash hash = compile("sha256,rounds=4");
  const Bytes block(64, 0);
  Bytes other = block;
  other.back() = 1;
  const Bytes chosen(32, 7);
  CHECK(compare(hash, initial_state(hash), block, initial_state(hash), other).pair == Pair::collision);
  CHECK(compare(hash, chosen, block, chosen, other).pair == Pair::semi_free_start);

  // One round adds the top bit of d to e and to d, which a 96-bit digest leaves out.
  Bytes chosen2 = chosen;
  chosen2[12] ^= 0x80;
  CHECK(compare(compile("sha256,rounds=1,digest_bits=96"), chosen, block, chosen2, block).pair ==
        Pair::free_start);
  CHECK(compare(compile("sha256,rounds=1,digest_bits=97"), chosen, block, chosen2, block).pair ==
        Pair::different);
}

TEST_CASE("bad arguments are refused") {
  const Hash hash = compile("sha256");
  const Bytes state(32);
  CHECK_THROWS_AS(trace(hash, Bytes(31), Bytes(64)), Error);
  CHECK_THROWS_AS(trace(hash, state, Bytes(65)), Error);
  CHECK_THROWS_AS(compare(hash, state, Bytes(64), state, Bytes(128)), Error);
  const auto cancel = [](void*, const hashjit_round*) { return 1; };
  CHECK(hashjit_trace(nullptr, state.data(), 32, padded_abc().data(), 1, cancel, nullptr) ==
        HASHJIT_BAD_INPUT);
  CHECK(hashjit_trace(hash.handle(), state.data(), 32, nullptr, 1, cancel, nullptr) == HASHJIT_BAD_INPUT);
  CHECK(hashjit_trace(hash.handle(), state.data(), 32, padded_abc().data(), 1, cancel, nullptr) ==
        HASHJIT_CANCELLED);
}

// The SHA instructions don't exist for every word size.
std::optional<Hash> compile_if_served(const std::string& text, const std::string& backend) {
  try {
    return compile(text, {.backend = backend});
  } catch (const Error& error) {
    REQUIRE(error.status() == HASHJIT_UNSUPPORTED);
    REQUIRE((backend == "sha-ni" || backend == "arm-sha"));
    REQUIRE(spec::parse(text).word_bits == 64);
    return std::nullopt;
  }
}

TEST_CASE("every published pair gives its output and its kind on every backend") {
  const auto path = test::vector_path("reduced-rounds.json");
  if (!path) return;
  const auto pairs = nlohmann::json::parse(std::ifstream(*path));
  REQUIRE(pairs.size() == 19);
  const std::map<std::string, Pair> kinds = {{"collision", Pair::collision},
                                             {"semi-free-start", Pair::semi_free_start},
                                             {"free-start", Pair::free_start}};
  const auto running = backends();
  for (const std::string backend : {"portable", "scalar", "sse", "avx", "avx2", "avx512", "sha-ni", "neon",
                                    "arm-sha", "llvm", "opencl"}) {
    if (std::ranges::find(running, backend) == running.end()) {
      test::skip("published pairs on " + backend, "it doesn't run here");
      continue;
    }
    for (const auto& pair : pairs) {
      const std::string text = pair["spec"];
      INFO(text, " on ", backend);
      const auto hash = compile_if_served(text, backend);
      if (!hash) continue;
      const auto bytes = [&](const char* key, size_t i) { return from_hex(pair[key][i].get<std::string>()); };
      for (const size_t i : {0, 1})
        CHECK(compressed(*hash, bytes("state", i), bytes("block", i)) == bytes("output", i));
      CHECK(compare(*hash, bytes("state", 0), bytes("block", 0), bytes("state", 1), bytes("block", 1)).pair ==
            kinds.at(pair["kind"]));
    }
  }
}

}  // namespace
}  // namespace hashjit
