// The portable implementation against published answers and other implementations.
#include <doctest/doctest.h>
#ifdef WITH_OPENSSL
#include <openssl/evp.h>
#endif

#include <fstream>
#include <sstream>

#include "spec/message.hpp"
#include "tests/support/guarded.hpp"
#include "tests/support/nist.hpp"
#include "tests/support/random_spec.hpp"

namespace hashjit::test {
namespace {

using spec::parse;
using spec::Spec;

std::string hex_digest(std::string_view text, const Bytes& message) {
  return to_hex(portable_digest(parse(text), message));
}

Bytes counting_bytes(size_t size) {
  Bytes bytes(size);
  for (size_t i = 0; i < size; ++i) bytes[i] = static_cast<uint8_t>(i);
  return bytes;
}

Bytes initial_state(const Spec& spec) {
  Bytes state(spec.state_size());
  spec::initial_state(spec, state.data());
  return state;
}

TEST_CASE("NIST's short, long and Monte Carlo messages") {
  for (const std::string name : {"SHA1", "SHA224", "SHA256", "SHA384", "SHA512"}) {
    CAPTURE(name);
    const Spec spec = parse(name);
    const auto hash = [&](const Bytes& message) { return portable_digest(spec, message); };
    for (const char* kind : {"ShortMsg", "LongMsg"}) {
      for (const auto& known : nist_cases(name + kind)) CHECK(hash(known.message) == known.digest);
    }
    for (const auto& known : nist_cases(name + "Monte")) {
      CHECK(monte_carlo(known.message, hash) == known.digest);
    }
  }
}

TEST_CASE("the standard hashes equal OpenSSL's at every length through three blocks") {
#ifdef WITH_OPENSSL
  Random random(1);
  for (const std::string name : {"SHA2-224", "SHA2-256", "SHA2-384", "SHA2-512", "SHA2-512/224",
                                 "SHA2-512/256", "SHA-1", "MD5", "RIPEMD-160", "SM3"}) {
    CAPTURE(name);
    const Spec spec = parse(name);
    for (size_t size = 0; size <= 3 * spec.block_size(); ++size) {
      const Guarded message(random.bytes(size));
      const Guarded ours(spec.digest_size());
      spec::digest(spec, message.bytes(), ours.data());
      Bytes theirs(EVP_MAX_MD_SIZE);
      size_t theirs_size = 0;
      REQUIRE(
          EVP_Q_digest(nullptr, name.c_str(), nullptr, message.data(), size, theirs.data(), &theirs_size));
      theirs.resize(theirs_size);
      CHECK(to_hex(ours.bytes()) == to_hex(theirs));
    }
  }
#else
  skip("the standard hashes against OpenSSL", "this build lacks it");
#endif
}

TEST_CASE("the RIPEMD designers' digests of abc") {
  const Bytes abc = bytes_of("abc");
  CHECK(hex_digest("ripemd128", abc) == "c14a12199c66e4ba84636b0f69144c77");
  CHECK(hex_digest("ripemd256", abc) == "afbd6e228b9d8cbbcef5ca2d03e6dba10ac0bc7dcbe4680e1e42d2e975459b65");
  CHECK(hex_digest("ripemd320", abc) ==
        "de4c01b3054f8930a79d09ae738e92301e5a17085beffdc1b8d116713e74f82fa942d64cdbc4682d");
}

TEST_CASE("the three 90-round SHA-256s differ in their constants") {
  const Bytes abc = bytes_of("abc");
  CHECK(hex_digest("sha256-90r", abc) == "4109b01465a0497e666f43a5cd87904f54ea34059bf23bc7260c7fc90ccf3230");
  CHECK(hex_digest("sha256-90r-v1", abc) ==
        "d2946a449bd98c1c6ba9534c7d440d14e0fae19e55c8ed8cb0f2ef753f87420b");
  CHECK(hex_digest("sha256,rounds=90", abc) ==
        "6186307fc058f80b61f08bc930adf9dbe1d4f1319d46732e3c4bdfb6fdad437a");
}

TEST_CASE("the digests in Gueron, Johnson and Walker's SHA-512/256 paper") {
  const Bytes message = counting_bytes(256);
  CHECK(hex_digest("sha512/256-primes", message) ==
        "4ff7ecb3e7c23b559974eba17a3d1a620504f18be2e472eac5c5cbf75b3b7550");
  CHECK(hex_digest("sha512/256-gjw", message) ==
        "50a201a0449a061743e22f5c48eff1253ef8380002ae56552b8c57b60cce2f2e");
}

TEST_CASE("pinned specs keep their digests and their canonical text") {
  std::ifstream file(PINNED_SPECS);
  int count = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    size_t size = 0;
    std::string digest;
    std::string text;
    std::istringstream(line) >> size >> digest >> text;
    CAPTURE(text);
    CHECK(hex_digest(text, counting_bytes(size)) == digest);
    CHECK(spec::canonical_text(parse(text)) == text);
    ++count;
  }
  CHECK(count >= 60);
}

TEST_CASE("finishing from any block boundary gives the same digest") {
  Random random(2);
  for (int i = 0; i < 200; ++i) {
    const Spec spec = parse(random_spec(random));
    const size_t blocks = random.between(0, 3);
    const size_t before = blocks * spec.block_size();
    const Bytes message = random.bytes(before + random.between(0, 300));
    Bytes state = initial_state(spec);
    spec::compress(spec, state.data(), message.data(), blocks);
    spec::PortableMessage rest(spec, state.data(), before);
    rest.add(std::span(message).subspan(before));
    Bytes digest(spec.digest_size());
    rest.digest(digest.data());
    CHECK(digest == portable_digest(spec, message));
  }
}

TEST_CASE("SHA-512's length field takes the bits above 64") {
  const Spec spec = parse("sha512");
  Bytes finished = initial_state(spec);
  Bytes by_hand = finished;
  spec::PortableMessage(spec, by_hand.data(), 0xe000'0000'0000'0080).digest(finished.data());
  const Bytes block = from_hex("80" + std::string(222, '0') + "00000000000000070000000000000400");
  spec::compress(spec, by_hand.data(), block.data(), 1);
  CHECK(finished == by_hand);
}

TEST_CASE("a trace shows the rounds of the FIPS 180 example") {
  const Spec spec = parse("sha256");
  const Bytes block = from_hex("61626380" + std::string(118, '0') + "18");
  const auto rounds = spec::trace(spec, initial_state(spec).data(), block.data());
  REQUIRE(rounds.size() == 64);
  CHECK(rounds[0].schedule == std::vector<uint64_t>{0x61626380});
  CHECK(rounds[0].variables[0] == 0x5d6aebcd);
  CHECK(rounds[0].variables[4] == 0xfa2a4622);
  CHECK(rounds[63].variables[0] == 0x506e3058);
}

TEST_CASE("a RIPEMD trace shows both lines, left first") {
  const Spec spec = parse("ripemd320");
  const Bytes block = counting_bytes(64);
  Bytes state = initial_state(spec);
  const auto rounds = spec::trace(spec, state.data(), block.data());
  REQUIRE(rounds.size() == 80);
  CHECK(rounds[0].schedule == std::vector<uint64_t>{0x03020100, 0x17161514});
  spec::compress(spec, state.data(), block.data(), 1);
  for (size_t i = 0; i < 10; ++i) {
    CHECK(static_cast<uint8_t>(spec.iv[i] + rounds.back().variables.at(i)) == state[4 * i]);
  }
}

}  // namespace
}  // namespace hashjit::test
