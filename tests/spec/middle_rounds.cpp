// How first_round and feed_forward are read, named and refused. tests/cli/test_middle_rounds.py checks the
// functions that they make.
#include <doctest/doctest.h>

#include <set>
#include <string>
#include <utility>

#include "spec/identity.hpp"
#include "spec/keys.hpp"
#include "spec/spec.hpp"

namespace hashjit::test {
namespace {

TEST_CASE("a late start and a dropped feed-forward have one canonical text") {
  const std::pair<const char*, const char*> cases[] = {
      {"sha256,first_round=0,feed_forward=1", "sha256"},
      {"sm3,first_round=0,feed_forward=True", "sm3"},
      {"sha224,feed_forward=false,first_round=7,rounds=20", "sha224,rounds=20,first_round=7,feed_forward=0"},
      {"base = 'md5'\nfeed_forward = false\nfirst_round = 3", "md5,first_round=3,feed_forward=0"},
      {"base = 'md4'\nfeed_forward = false\nfirst_round = 3", "md4,first_round=3,feed_forward=0"},
      {"base = 'sha1'\nfeed_forward = true", "sha1"},
      {"sha256,first_round=1,constants=wrap", "sha256,first_round=1,constants=wrap"},
      {"blake2b,digest_bits=256,feed_forward=0,rounds=2", "blake2b,rounds=2,feed_forward=0,digest_bits=256"},
      {"sha3-256,first_round=20,rounds=4", "sha3-256,rounds=4"},
      {"keccak256,first_round=0,rounds=4", "keccak256,rounds=4,first_round=0"},
      {"base = 'ascon-xof128'\nfirst_round = -4", "ascon-xof128,first_round=-4"}};
  for (const auto& [text, canonical] : cases) {
    CHECK(spec::canonical_text(spec::parse(text)) == canonical);
    CHECK(spec::same_function(spec::parse(canonical), spec::parse(text)));
  }
}

TEST_CASE("a sweep keeps the first round") {
  CHECK(spec::canonical_text(spec::parse("sha1,first_round=20", 5)) == "sha1,rounds=5,first_round=20");
  CHECK(spec::canonical_text(spec::parse("shake128,first_round=0", 5)) == "shake128,rounds=5,first_round=0");
}

TEST_CASE("each start and ending has a fingerprint and a primitive of its own") {
  std::set<spec::Sha256> seen;
  for (const std::string name : {"sha256", "sha1", "md5", "ripemd160", "sm3", "blake2s"}) {
    const spec::Spec usual = spec::parse(name + ",rounds=9");
    CHECK(seen.insert(spec::fingerprint(usual)).second);
    for (const char* keys :
         {"first_round=1", "first_round=2", "feed_forward=0", "first_round=1,feed_forward=0"}) {
      const spec::Spec changed = spec::parse(name + ",rounds=9," + keys);
      CHECK(seen.insert(spec::fingerprint(changed)).second);
      CHECK_FALSE(spec::same_primitive(changed, usual));
    }
  }
}

TEST_CASE("a start or an ending that a hash can't have is refused") {
  const std::pair<const char*, const char*> cases[] = {
      {"ripemd160,first_round=16",
       "rounds: ripemd160 has no round past 79, so from first_round=16 it runs at most 64, not 80"},
      {"sha256,first_round=-1", "first_round: '-1' is not a number from 0 to 1023"},
      {"sm3,first_round=961", "first_round: '961' is not a number from 0 to 960"},
      {"sha3-256,first_round=24", "first_round: '24' is not a number from -231 to 23"},
      {"md5,feed_forward=2", "feed_forward: '2' is not a number from 0 to 1"},
      {"shake128,feed_forward=0", "feed_forward: shake128 is a sponge, and its permutation has none to drop"},
      {"md5,first_round=2,rounds=2,constants=1:2",
       "constants: the list starts at round 0, so round 3 needs 4 words, and it has 2"},
      {"base = 'md5'\nrounds = true", "'rounds': expected a string or an integer"}};
  for (const auto& [text, message] : cases) CHECK_THROWS_WITH(spec::parse(text), message);
}

TEST_CASE("help lists the keys that the parser takes") {
  std::string names;
  for (const spec::KeyHelp& key : spec::key_help()) names.append(names.empty() ? "" : ", ").append(key.name);
  const std::string message = "unknown key 'colour'; the keys are " + names;
  CHECK_THROWS_WITH(spec::parse("sha256,colour=1"), message.c_str());
}

}  // namespace
}  // namespace hashjit::test
