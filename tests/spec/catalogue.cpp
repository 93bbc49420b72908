// The catalogue's programs and their portable code against the oracle, published answers and OpenSSL.
#include <doctest/doctest.h>
#ifdef WITH_OPENSSL
#include <openssl/evp.h>
#include <openssl/provider.h>
#endif

#include <algorithm>
#include <fstream>

#include "spec/interpreter.hpp"
#include "tests/spec/oracle.hpp"
#include "tests/support/random_spec.hpp"
#include "tests/support/skip.hpp"

namespace hashjit::test {
namespace {

using spec::canonical_text;
using spec::catalogue_program;
using spec::parse;
using spec::Spec;

std::string digest_of_text(std::string_view spec, std::string_view message) {
  return to_hex(portable_digest(parse(spec), bytes_of(message)));
}

std::string catalogue_file(const std::string& name) {
  std::ifstream file(CATALOGUE_FOLDER "/" + name + ".hj");
  return {std::istreambuf_iterator<char>(file), {}};
}

// Parsing a program with no overrides also checks its known answer.
void check_own_program(const std::string& text, Random& random) {
  CAPTURE(text);
  const Spec original = parse(text), program = parse(catalogue_program(original));
  REQUIRE(program.mode() == original.mode());
  REQUIRE(program.iv == original.iv);
  CHECK(program.rounds == original.rounds);
  CHECK(program.digest_bits == original.digest_bits);
  const Bytes message = random.bytes(random.between(0, 400));
  CHECK(portable_digest(program, message) == portable_digest(original, message));

  // The compiler's own input, from any state.
  const Bytes blocks = random.bytes(2 * original.block_size()), start = random.bytes(original.state_size());
  Bytes interpreted = start, portable = start, by_hand = start;
  spec::Interpreter(*spec::primitive_of(original), original.big_endian())
      .compress(interpreted.data(), blocks.data(), 2);
  spec::compress(original, portable.data(), blocks.data(), 2);
  CHECK(interpreted == portable);
  if (original.program) return;

  std::vector<spec::Round> expected = spec::oracle::compress(original, by_hand.data(), blocks.data(), 2);
  CHECK(portable == by_hand);
  expected.resize(original.rounds);
  const std::vector<spec::Round> traced = spec::trace(original, start.data(), blocks.data());
  CHECK(std::ranges::equal(traced, expected, {}, &spec::Round::variables, &spec::Round::variables));
  CHECK(std::ranges::equal(traced, expected, {}, &spec::Round::schedule, &spec::Round::schedule));
}

TEST_CASE("every catalogue hash's program computes that hash") {
  Random random(15);
  for (const std::string& name : spec::catalogue_names()) check_own_program(name, random);
  for (const char* text : {"sha512,rounds=1024", "sha256,rounds=1024,constants=wrap", "sha1,rounds=1024",
                           "md5,rounds=1024", "ripemd256,rounds=16", "sm3,rounds=1024", "sm3,rounds=1",
                           "md4,iv=1:2:3:4,digest_bits=9", "sha0,rounds=81", "blake2b,digest_bits=256",
                           "blake2s,iv=1:2:3:4:5:6:7:8", "blake3,rounds=2,digest_bits=300",
                           "shake128,rounds=3", "ascon-xof128,rounds=6", "ascon-hash256,iv=1:2:3:4:5"}) {
    check_own_program(text, random);
  }
  check_own_program("sha512,rounds=1024,constants=" + random_words(random, 1024, 8), random);
}

TEST_CASE("a seeded spec's program agrees with the oracle") {
  Random random(16);
  for (int i = 0; i < 400; ++i) check_own_program(random_spec(random), random);
}

TEST_CASE("a listed program is its file, with the hash's values as its defaults") {
  for (const std::string name : {"sha256", "sha512", "sha1", "md5", "ripemd160", "md4", "sha0", "sm3",
                                 "blake2s", "blake3", "sha3-256", "ascon-hash256"}) {
    CAPTURE(name);
    CHECK(catalogue_program(parse(name)) == catalogue_file(name == "ripemd160" ? "ripemd" : name));
  }
  const std::string changed = catalogue_program(parse("sha256-90r,small_sigma1=1:2:3"));
  CHECK(changed.find(R"(param("rounds", 90, 1, 1024))") != std::string::npos);
  CHECK(changed.find(R"(param("small_sigma1", [1, 2, 3], 1, word_bits - 1))") != std::string::npos);
}

TEST_CASE("a listed program takes every key of its hash") {
  Random random(19);
  std::vector<std::string> texts = {"sha256,rounds=90,constants=wrap,iv=primes-9",
                                    "sha256-90r,constants=primes",
                                    "sha512,digest_bits=100,iv=gjw",
                                    "sha512/256,digest_bits=200,iv=fips",
                                    "sha256-90r,rounds=200",
                                    "md5,rounds=2,constants=1:2:3",
                                    "ripemd256,first_round=17,rounds=40,feed_forward=false",
                                    "turboshake128,rounds=24,first_pad=6",
                                    "blake2b,digest_bits=256"};
  for (int i = 0; i < 200; ++i) texts.push_back(random_spec(random));
  for (std::string& text : texts) {
    // A listed IV is a list of words, which follows `digest_bits` only if its rule is given again.
    if (text.starts_with("sha512/256-gjw") && text.find(",iv=") == std::string::npos) text += ",iv=gjw";
    CAPTURE(text);
    const size_t comma = std::min(text.find(','), text.size());
    const Spec listed = parse(catalogue_program(parse(text.substr(0, comma))) + text.substr(comma));
    const Bytes message = random.bytes(200);
    CHECK(portable_digest(listed, message) == portable_digest(parse(text), message));
  }
  const std::string sha256 = catalogue_file("sha256");
  CHECK_THROWS_WITH(parse(sha256 + ",rounds=3,constants=1:2"),
                    "constants: takes from 3 to 2048 words, and the list has 2");
  CHECK_THROWS_WITH(parse(sha256 + ",big_sigma0=1:2"),
                    "big_sigma0: takes exactly 3 numbers, and the list has 2");
  CHECK_THROWS_WITH(parse(sha256 + ",big_sigma0=1:2:32"), "big_sigma0: '32' is not a number from 1 to 31");
}

TEST_CASE("a standard hash starts from what its program defines") {
  Random random(17);
  for (const std::string& name : spec::catalogue_names()) {
    CAPTURE(name);
    const Spec built = parse(name), read = parse(name + ",digest_bits=" + std::to_string(built.digest_bits));
    REQUIRE((built.built != nullptr));
    CHECK((read.built == built.built));
    CHECK(same_function(read, built));
    if (!built.program) continue;
    CHECK(std::ranges::equal(
        read.program->parameters, built.program->parameters,
        [](const auto& a, const auto& b) { return a.key == b.key && a.value == b.value; }));
    const Spec* root = built.program->root_output.get();
    if (root == nullptr) continue;
    const Bytes block = random.bytes(root->block_size());
    Bytes ours = random.bytes(root->state_size()), expected = ours;
    spec::compress(*root, ours.data(), block.data(), 1);
    spec::Interpreter(*spec::primitive_of(*root), false).compress(expected.data(), block.data(), 1);
    CHECK(ours == expected);
  }
}

TEST_CASE("built code serves exactly the specs that have a standard hash's primitive") {
  const std::pair<std::string, std::string> alike[] = {{"sha256,iv=primes-3,digest_bits=9", "sha256"},
                                                       {"sha512/77", "sha512"},
                                                       {"blake2b-256", "blake2b"},
                                                       {"shake128,rate_words=3,rounds=12", "turboshake128"},
                                                       {catalogue_file("sha256"), "sha256"},
                                                       {catalogue_file("blake3"), "blake3"}};
  for (const auto& [text, name] : alike) CHECK((parse(text).built == parse(name).built));
  std::string little = catalogue_file("sm3") + ",digest_bits=8";
  little.replace(little.find("\"big\""), 5, "\"little\"");
  // All but the first have as many nodes as a standard hash.
  for (const std::string& text : std::vector<std::string>{
           "sha256,rounds=63", "sha256,rounds=90", "sha3-256,first_round=-1",
           catalogue_file("sha256") + ",big_sigma0=2:13:23", "blake2s,first_round=1", little})
    CHECK((parse(text).built == nullptr));
}

TEST_CASE("published digests of SM3, MD4 and SHA-0") {
  std::string abcd, digits;
  for (int i = 0; i < 16; ++i) abcd += "abcd";
  for (int i = 0; i < 8; ++i) digits += "1234567890";
  CHECK(digest_of_text("SM3", "abc") == "66c7f0f462eeedd9d1f2d46bdc10e4e24167c4875cf2f7a2297da02b8f4ba8e0");
  CHECK(digest_of_text("sm3", abcd) == "debe9ff92275b8a138604889c18e5a4d6fdb70e5387e5765293dcba39c0c5732");
  CHECK(digest_of_text("MD4", "") == "31d6cfe0d16ae931b73c59d7e0c089c0");
  CHECK(digest_of_text("md4", "message digest") == "d9130a8164549fe818874806e1c7014b");
  CHECK(digest_of_text("md4", digits) == "e33b4ddc9c38f2199c3e7b164fcc0536");
  CHECK(digest_of_text("SHA-0", "abc") == "0164b8a914cd2a5e74c4f7ff082c4d97f1edf880");
  CHECK(digest_of_text("sha0", "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq") ==
        "d2516ee1acfa5baf33dfc1c471e438449ef134c8");
}

TEST_CASE("MD4 equals OpenSSL's at every length through three blocks") {
#ifdef WITH_OPENSSL
  const std::unique_ptr<OSSL_PROVIDER, decltype(&OSSL_PROVIDER_unload)> legacy(
      OSSL_PROVIDER_try_load(nullptr, "legacy", 1), OSSL_PROVIDER_unload);
  if (!legacy) return skip("MD4 against OpenSSL", "it has no legacy provider");
  Random random(18);
  const Spec md4 = parse("md4");
  for (size_t size = 0; size <= 3 * md4.block_size(); ++size) {
    const Bytes message = random.bytes(size);
    Bytes theirs(md4.digest_size());
    REQUIRE(EVP_Q_digest(nullptr, "MD4", nullptr, message.data(), size, theirs.data(), nullptr));
    CHECK(portable_digest(md4, message) == theirs);
  }
#else
  skip("MD4 against OpenSSL", "this build lacks it");
#endif
}

TEST_CASE("a catalogue program takes keys inline and in TOML, and its canonical text parses back") {
  const std::pair<const char*, const char*> cases[] = {
      {"SM3,rounds=64,digest_bits=256,name=sm3", "sm3"},
      {"sm3, Rounds = 32", "sm3,rounds=32"},
      {"SHA-0,name=old", "sha0"},
      {"md4,iv=67452301:0xEFCDAB89:98badcfe:10325476", "md4"},
      {"base = 'MD4'\ndigest_bits = 9\niv = [1, 2, 10, '0xb']\nrounds = 7",
       "md4,rounds=7,iv=00000001:00000002:0000000a:0000000b,digest_bits=9"}};
  for (const auto& [text, canonical] : cases) {
    CHECK(canonical_text(parse(text)) == canonical);
    CHECK(same_function(parse(canonical), parse(text)));
  }
  CHECK(parse("md4,name=mine").name == "mine");
  CHECK(canonical_text(parse("sm3,rounds=9,name=nine", 20)) == "sm3,rounds=20");
  CHECK(!same_function(parse("sm3"), parse("sm3,rounds=63")));
  CHECK(!same_function(parse("sha0"), parse("sha1")));
}

TEST_CASE("a family's spec may keep a name that joined the catalogue later") {
  CHECK(parse("md5,rounds=48,name=md4").name == "md4");
  CHECK_THROWS_WITH(parse("sha0,name=md4"), "name: 'md4' is the catalogue's name for another function");
  CHECK_THROWS_WITH(parse("sha0,name=sha1"), "name: 'sha1' is the catalogue's name for another function");
}

TEST_CASE("a primitive doesn't depend on the IV or the digest's size") {
  CHECK(same_primitive(parse("sha224,name=mine"), parse("sha256")));
  CHECK(same_primitive(parse("sm3"), parse("SM3,name=mine")));
  for (const char* other : {"sha256,rounds=63", "sha256,big_sigma0=1:2:3", "sha512,rounds=64", "sm3"})
    CHECK(!same_primitive(parse("sha256"), parse(other)));
  CHECK(!same_primitive(parse("sha256,rounds=90"), parse("sha256-90r")));
  CHECK(!same_primitive(parse("ripemd160"), parse("ripemd320")));
}

}  // namespace
}  // namespace hashjit::test
