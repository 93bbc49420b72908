// Text that is refused, and what each message must say.
#include <doctest/doctest.h>

#include <initializer_list>
#include <stdexcept>
#include <string>
#include <utility>

#include "spec/spec.hpp"

namespace hashjit::test {
namespace {

using namespace std::string_literals;

std::string refusal(const std::string& text) {
  try {
    spec::parse(text);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

void check_refused(std::initializer_list<std::pair<std::string, std::string>> cases) {
  for (const auto& [text, cause] : cases) {
    const std::string message = refusal(text);
    const std::string expected = cause;
    CAPTURE(message);
    CAPTURE(expected);
    CHECK(message.find(expected) != std::string::npos);
    CHECK(message.size() < 400);
  }
}

std::string repeated(const std::string& piece, size_t count) {
  std::string text;
  for (size_t i = 0; i < count; ++i) text += piece;
  return text;
}

TEST_CASE("a near miss gets the likely spelling, and nothing else does") {
  check_refused({{"sha265", "unknown hash 'sha265'; did you mean 'sha256'?"},
                 {"RIPMD-160", "did you mean 'ripemd160'?"},
                 {"sha256,round=9", "unknown key 'round'; did you mean 'rounds'?"},
                 {"base = 'sha256'\ndigest-bits = 8", "did you mean 'digest_bits'?"},
                 {"sha256,constants=warp", "constants: 'warp' is not a hex word; did you mean 'wrap'?"},
                 {"sha256,iv=primes", "did you mean 'primes-1'?"},
                 {"family = 'ripemd16'", "did you mean 'ripemd160'?"}});
  check_refused({{"SHA3-265", "did you mean 'sha3-256'?"}, {"shake265", "did you mean 'shake256'?"}});
  CHECK(refusal("whirlpool") == "base: unknown hash 'whirlpool'");
}

TEST_CASE("another function is never offered as a spelling") {
  for (const std::string name : {"kmac512", "blake256", "blake2bp", "blake2x", "sha3-128", "shake512",
                                 "keccak384", "ascon-cxof256", "md2", "sm4", "sha"})
    CHECK(refusal(name) == "base: unknown hash '" + name + "'");
  CHECK(refusal("family = 'md4'") == "family: 'md4' is not sha2, sha1, md5 or ripemd128/160/256/320");
}

TEST_CASE("only keys that apply are offered") {
  CHECK(refusal("blake3,key=00") ==
        "unknown key 'key'; the program's keys are digest_bits, feed_forward, first_round, iv, rounds");
  CHECK(refusal("shake128,feed_foward=0") ==
        "unknown key 'feed_foward'; the program's keys are digest_bits, first_pad, first_round, iv, "
        "rate_words, rounds");
  CHECK(refusal("md5,big_sigma=1").ends_with("constants, iv, digest_bits"));
  check_refused({{"bsae = 'md5'", "did you mean 'base'?"}});
}

TEST_CASE("a number may be hex") {
  CHECK(spec::canonical_text(spec::parse("sha256,rounds=0x2A")) == "sha256,rounds=42");
  CHECK(spec::canonical_text(spec::parse("sha3-256,first_round=-0x2,rounds=0X10")) ==
        spec::canonical_text(spec::parse("sha3-256,first_round=-2,rounds=16")));
}

TEST_CASE("a key that is like none gets the list of keys") {
  CHECK(refusal("sha256,colour=1") ==
        "unknown key 'colour'; the keys are base, name, family, word_bits, rounds, first_round, "
        "feed_forward, constants, iv, digest_bits, big_sigma0, big_sigma1, small_sigma0, small_sigma1");
}

TEST_CASE("a file's name is told from a file's text") {
  for (const char* name : {"my.spec", "MY.TOML", "specs/md5.toml", "my.toml,rounds=20", "md4.hj"})
    check_refused({{name, "give the file's text and not its name"}});
  check_refused({{"sha512.256", "did you mean 'sha512/256'?"}});
}

TEST_CASE("bases and families") {
  check_refused({{"sha512/384", "T is 1 to 511 but not 384"},
                 {"sha512/512", "T is 1 to 511"},
                 {"sha512/0-gjw", "T is 1 to 511"},
                 {"sha512/0256", "no leading zero"},
                 {"sha512/", "unknown hash"},
                 {"sha2", "unknown hash"},
                 {"rounds = 3", "needs a base or a family"},
                 {"sha256,family=md5", "family: the base sha256 is sha2, and that can't change"},
                 {"sha256,word_bits=64", "word_bits: the base sha256 has 32"},
                 {"sha256,word_bits=16", "word_bits: '16' is not 32 or 64"},
                 {"family = 'sha1'\nword_bits = 64", "only sha2 has 64-bit words"}});
}

TEST_CASE("numbers out of range") {
  check_refused({{"sha256,rounds=0", "rounds: '0' is not a number from 1 to 1024"},
                 {"md5,rounds=1025", "from 1 to 1024"},
                 {"sha256,rounds=4294967360", "from 1 to 1024"},
                 {"sha256,rounds=0x", "not a number"},
                 {"base = 'sha1'\nrounds = -1", "rounds: '-1'"},
                 {"ripemd128,rounds=65", "from 1 to 64"},
                 {"ripemd320,rounds=81", "from 1 to 80"},
                 {"sha224,digest_bits=257", "digest_bits: '257' is not a number from 1 to 256"},
                 {"sha256,iv=primes-1025", "iv: primes-N: '1025'"},
                 {"sha256,iv=primes-0", "from 1 to 1024"},
                 {"sha256,big_sigma0=1:2:32", "big_sigma0: '32' is not a number from 1 to 31"},
                 {"sha512,small_sigma1=0:2:3", "from 1 to 63"}});
}

TEST_CASE("lists") {
  check_refused(
      {{"sha256,rounds=3,constants=1:2", "constants: 3 rounds need a word each, and the list has 2"},
       {"sha256-90r-v1,rounds=91", "91 rounds need a word each, and the list has 90"},
       {"sha1,constants=1:2:3:4:5", "sha1 takes exactly 4 words, and the list has 5"},
       {"ripemd160,constants=1:2:3:4:5:6:7:8", "exactly 10 words"},
       {"md5,iv=1:2:3", "iv: md5 takes exactly 4 words, and the list has 3"},
       {"md5,iv=1:2::4", "iv: '' is not a hex word"},
       {"md5,iv=1:2:3:100000000", "'100000000' doesn't fit in 32 bits"},
       {"sha512,rounds=1,constants=10000000000000000", "doesn't fit in 64 bits"},
       {"base = 'md5'\niv = [1, 2, 3, -4]", "iv: '-4' is not a hex word"},
       {"md5,iv=1,2,3,4", "a list is joined with ':'"},
       {"sha256,big_sigma1=1:2", "big_sigma1: takes three amounts, and the list has 2"}});
}

TEST_CASE("values of another family") {
  check_refused({{"md5,constants=primes", "constants: 'primes' is for sha2 only"},
                 {"sha1,iv=primes-2", "iv: 'primes-N' is for sha2 only"},
                 {"sha256,iv=fips", "iv: 'fips' is for sha2 with 64-bit words only"},
                 {"sha1,small_sigma0=1:2:3", "small_sigma0: is for sha2 only"}});
}

TEST_CASE("names") {
  CHECK(spec::parse("shake128,first_pad=4,name=cshake128").name == "cshake128");
  check_refused({{"sha256,name=a b", "name: 'a b' may have only"},
                 {"sha256,rounds=8,name=SHA-256", "the catalogue's name for another function"},
                 {"md5,name=sha512/77", "another function"}});
}

TEST_CASE("keys that are repeated or empty") {
  check_refused({{"sha256,rounds=1,ROUNDS=1", "rounds: is given twice"},
                 {"sha256,base=md5", "base: is given twice"},
                 {"base = 'md5'\nrounds = 1\nrounds = 1", "line 3, 'rounds = 1'"},
                 {"base = 'md5'\nrounds = 1\nRounds = 1", "rounds: is given twice"},
                 {"sha256,rounds=", "rounds: has no value"},
                 {"base = 'md5'\niv = []", "iv: has no value"},
                 {"sha256,", "a comma has nothing after it"},
                 {" \n", "the spec is empty"}});
}

TEST_CASE("broken TOML names its line or key") {
  check_refused(
      {{"rounds = 3\nbase = sha256", "line 2, 'base = sha256': a TOML value is an integer or is in quotes"},
       {"family=sha2,rounds=3", "an inline spec starts with a name"},
       {"base = \"sha256\nrounds = 3", "line 1, 'base = \"sha256': a string with no closing quote"},
       {"base = 'md5'\nrounds = 3e1", "'rounds': expected a string or an integer"},
       {"base = 'md5'\nrounds = 3.0", "line 2"},
       {"base 'md5' # no sign", "not valid TOML"},
       {"iv = 1234-56-78 9 ", "an integer or is in quotes"},
       {"iv = [1, }]", "an integer or is in quotes"},
       {"base = 'sha512'\nconstants = [0x8000000000000000]", "in quotes"},
       {"[spec]\nbase = 'md5'", "line 1, '[spec]': a spec has no nesting"}});
}

TEST_CASE("other encodings") {
  check_refused({{"\xff\xfem\0d\0"s, "UTF-16"},
                 {"\xfe\xff\0m\0d"s, "UTF-16"},
                 {"m\0d\0"s, "UTF-16"},
                 {"\0m\0d"s, "UTF-16"},
                 {"md5\0,rounds=1"s, "zero byte"},
                 {"base = \xe2\x80\x9cmd5\xe2\x80\x9d", "curly quote"},
                 {"md5,\xc2\xa0rounds=1", "no-break space"},
                 {"base = 'md5'\rrounds = 3\r", "a lone CR"},
                 {"rounds = 0\tx\x01", "line 1, 'rounds = 0\\x09x\\x01'"},
                 {"md5,\x1b[2J=1", "unknown key '\\x1b[2j'"}});
}

TEST_CASE("size and nesting") {
  const std::string longest = "md5" + std::string(spec::max_text_size - 3, ' ');
  CHECK(refusal(longest) == "accepted");
  check_refused({{longest + " ", "at most 64 KiB"},
                 {std::string(60000, 'x'), "unknown hash 'xxx"},
                 {"iv = " + repeated("[", 60000), "no nesting"},
                 {"iv = " + repeated("{a=", 20000), "no nesting"},
                 {repeated("a.", 30000) + "a = 1", "no nesting"},
                 {"name = '''x''''\n" + repeated("a.", 30000) + "a = 1", "no nesting"},
                 {"name = \"\\\\\"\n[" + repeated("a.", 30000) + "a]", "no nesting"}});
}

}  // namespace
}  // namespace hashjit::test
