// The engine's rules for states, blocks and digests of sizes that no catalogue hash has.
#include <hashjit/lab.hpp>

#include "engine/kernels/cache.hpp"
#include "engine/uses/status.hpp"
#include "tests/engine/support.hpp"
#include "tests/support/sized_program.hpp"
#include "tests/support/small_stack.hpp"

namespace hashjit::test {
namespace {

const std::vector<std::string> extreme_programs = {program_of(256, 256, 64), program_of(256, 8, 64),
                                                   program_of(4, 256, 4), program_of(68, 12, 21)};

// RFC 6962, section 2.1.
Bytes tree_hash(const Subject& subject, std::span<const Bytes> leaves) {
  if (leaves.size() == 1) return subject.expected(joined({Bytes{0}, leaves[0]}));
  const size_t left = std::bit_ceil(leaves.size()) / 2;
  return subject.expected(
      joined({Bytes{1}, tree_hash(subject, leaves.first(left)), tree_hash(subject, leaves.subspan(left))}));
}

}  // namespace

TEST_CASE("a call that takes a state refuses any size but the state's") {
  const Hash hash = compile(program_of(68, 12, 21));
  const Bytes block(12), untouched(64, 7);
  Bytes state = untouched;
  hashjit_stream* stream = nullptr;
  hashjit_pair pair{};
  REQUIRE(hashjit_stream_new(hash.handle(), &stream) == HASHJIT_OK);
  const std::string wrong_size = "2: state_size isn't what hashjit_state_size gives";
  CHECK(failure(hashjit_compress(hash.handle(), state.data(), 64, block.data(), 1)) == wrong_size);
  CHECK(failure(hashjit_stream_midstate(stream, state.data(), 64)) == wrong_size);
  CHECK(failure(hashjit_trace(hash.handle(), state.data(), 64, block.data(), 1, nullptr, nullptr)) ==
        wrong_size);
  CHECK(failure(hashjit_compare(hash.handle(), state.data(), block.data(), state.data(), block.data(), 64, 1,
                                nullptr, nullptr, &pair)) == wrong_size);
  CHECK((state == untouched));
  hashjit_stream_free(stream);
  CHECK(hash.stream().midstate().size() == 68);
}

TEST_CASE("traces and comparisons take a large state") {
  const Hash hash = compile(program_of(256, 8, 64));
  const Bytes iv = initial_state(hash), block(8, 1), other(8, 2);
  CHECK(trace(hash, iv, block).size() == 128);
  CHECK(compare(hash, iv, block, iv, block).pair == Pair::identical);
  CHECK(compare(hash, iv, block, iv, other).pair == Pair::different);
}

TEST_CASE("a saved state has the size that the stream says") {
  const Hash hash = compile(program_of(256, 256, 64));
  CHECK(hash.stream().export_state().size() == 316);
  CHECK(hash.stream().update(Bytes(255)).export_state().size() == 571);
}

TEST_CASE("a key that is longer than a block is refused where its digest would be too") {
  const Hash hash = compile(program_of(68, 12, 21));
  const Bytes key(13);
  Bytes out(5);
  const std::string cause =
      "2: the key has 13 bytes, and HMAC takes at most 12 with this function: a key that is longer than a "
      "block "
      "is hashed to fit one, but a digest has 21 bytes";
  CHECK(failure([&] { (void)hash.hmac(key, "abc"); }) == cause);
  CHECK(failure([&] { (void)hash.hmac_stream(key); }) == cause);
  CHECK(failure([&] { hash.pbkdf2(key, "salt", 2, out); }) == cause);
}

TEST_CASE("trees, proofs and batches in place take the extreme sizes") {
  Random random(1);
  for (const std::string& text : extreme_programs) {
    INFO(text);
    const Subject each = subject(text, "chain");
    const size_t size = each.hash.digest_size();
    std::vector<Bytes> leaves;
    std::vector<size_t> sizes;
    Bytes all;
    while (leaves.size() < 101) {
      sizes.push_back(random.between(0, 600));
      append(all, leaves.emplace_back(random.bytes(sizes.back())));
    }
    CHECK((copy_of(each.hash.merkle_root(Tree::rfc6962, all, sizes)) == tree_hash(each, leaves)));

    const Bytes start = each.expected("start");
    const ProofResult result = each.hash.verify(each.hash.prove(start, 200, 70));
    CHECK(result.valid());
    CHECK((copy_of(result.end) == each.expected_chain(start, 200)));

    Bytes messages = random.bytes(300 * (size + 1)), expected;
    for (size_t i = 0; i < 300; ++i) append(expected, each.expected(item(messages, i, size + 1)));
    each.hash.digest_fixed(messages, size + 1, std::span(messages).first(expected.size()));
    messages.resize(expected.size());
    CHECK((messages == expected));
  }
}

TEST_CASE("a sweep flips every bit of a block that is no multiple of eight bytes") {
  const Avalanche result = avalanche(program_of(68, 12, 21), {.first_rounds = 128, .samples = 500});
  REQUIRE(result.counts.size() == 1);
  CHECK(result.counts[0].input_bits == 96);
  CHECK(result.counts[0].mean == doctest::Approx(0.5).epsilon(0.01));
}

TEST_CASE("a named backend takes fewer lanes where its widest kernel needs too much stack") {
  const std::string text = R"(# hashjit-program 1
word_bits = 64
byte_order = "little"
mode = merkle_damgard(block_words=16, length_words=2)
iv = root_fractions(2, 8)
digest_bits = 256
def compress(s, m):
    v = [rotl(s[i % 8], i) + m[i // 8 % 16] + i for i in range(2000)]
    for i in range(len(v)):
        v[i] = rotl(v[i] + v[i - 1], 9) ^ v[(i * 7 + 1) % len(v)]
    for i in range(len(v)):
        s[i % 8] ^= v[i]
    return s
)";
  const Bytes messages = Random(1).bytes(70 * 200);
  const auto digests_on = [&](const std::string& backend) {
    Bytes digests(70 * 32);
    compile(text, {.backend = backend}).digest_fixed(messages, 200, digests);
    return digests;
  };
  const Bytes expected = digests_on("portable");
  for (const std::string backend : {"avx512", "avx2", "neon"}) {
    INFO(backend);
    if (std::ranges::count(backends(), backend) == 0) {
      skip("a large frame on " + backend, "this CPU lacks its instructions");
    } else {
      CHECK((digests_on(backend) == expected));
    }
  }
}

TEST_CASE("handles of one text share its program, until many other texts have been read") {
  const auto program_in = [](const Hash& hash) { return hash.handle()->hasher->spec().program; };
  const Hash first = compile("sha3-256");
  CHECK(program_in(compile("sha3-256", {.lanes = 1})) == program_in(first));
  CHECK(program_in(compile("sha3-256,rounds=12")) != program_in(first));
  for (size_t rounds = 1; rounds <= engine::cached_specs; ++rounds)
    (void)compile("md5,rounds=" + std::to_string(rounds));
  CHECK(program_in(compile("sha3-256")) != program_in(first));
}

TEST_CASE("the largest state and block run on a thread of 128 KiB") {
  static const auto results_on = [](const char* backend) {
    const Hash hash = compile(extreme_programs[0], {.backend = backend});
    const Bytes data = Random(1).bytes(70 * 1200);
    const std::vector<View> pieces(70, View(data).first(1200));
    Bytes digests(70 * 64), keys(70 * 64), macs(70 * 64);
    hash.digest_many(pieces, digests);
    hash.layout("input=1200,digest").chain({.inputs = data}, digests, std::vector<uint64_t>(70, 9));
    hash.pbkdf2_many(pieces, pieces, 3, keys);
    hash.hmac_many("key", pieces, macs);
    return joined({digests, keys, macs});
  };
  Bytes found;
  on_small_stack([&] { found = results_on("auto"); });
  CHECK((found == results_on("portable")));
}

}  // namespace hashjit::test
