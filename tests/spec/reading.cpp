// Text that is read: spellings, both forms, files as editors save them, and canonical text.
#include <doctest/doctest.h>

#include <initializer_list>
#include <set>
#include <stdexcept>
#include <thread>
#include <utility>

#include "tests/support/random_spec.hpp"

namespace hashjit::test {
namespace {

using spec::canonical_text;
using spec::parse;

void check_canonical(std::initializer_list<std::pair<std::string, std::string>> cases) {
  for (const auto& texts : cases) {
    CAPTURE(texts.first);
    CHECK(canonical_text(parse(texts.first)) == texts.second);
  }
}

std::string as_toml(const std::string& inline_text) {
  std::string toml;
  const std::string settings = "base=" + inline_text;
  for (const std::string_view setting : spec::split(settings, ',')) {
    const auto sides = spec::split(setting, '=');
    const auto items = spec::split(sides[1], ':');
    const std::string mark = sides[0] == "base" || sides[0] == "iv" || sides[0] == "constants" ? "'" : "";
    toml.append(sides[0]).append(items.size() > 1 ? " = [" : " = ");
    for (const auto item : items)
      toml.append(mark).append(item).append(mark).append(items.size() > 1 ? ",\n" : "");
    toml += items.size() > 1 ? "]\n" : "\n";
  }
  return toml;
}

TEST_CASE("a catalogue function prints as its name") {
  for (const std::string& name : spec::catalogue_names()) CHECK(canonical_text(parse(name)) == name);
  for (unsigned bits = 1; bits < 512; ++bits) {
    if (bits == 384) continue;
    const std::string name = "sha512/" + std::to_string(bits);
    check_canonical({{name, name}, {name + "-gjw", name + "-gjw"}});
  }
}

TEST_CASE("every IV from primes prints as its rule") {
  for (unsigned n = 2; n <= 1024; ++n) {
    for (const std::string base : {"sha256", "sha512"}) {
      const std::string text = base + ",iv=primes-" + std::to_string(n);
      check_canonical({{text, text}});
    }
  }
}

TEST_CASE("the usual spellings") {
  check_canonical({{"SHA-256", "sha256"},
                   {"SHA2-256", "sha256"},
                   {"sha2_384", "sha384"},
                   {"SHA-1", "sha1"},
                   {"sha512_256", "sha512/256"},
                   {"SHA512-224", "sha512/224"},
                   {"SHA-512/256", "sha512/256"},
                   {"SHA256_90R", "sha256-90r"},
                   {"RIPEMD-160", "ripemd160"},
                   {"rmd160", "ripemd160"}});
}

TEST_CASE("equal functions print alike, however they were written") {
  check_canonical({{"sha256,constants=wrap", "sha256"},
                   {"sha256,name=mine,family=sha2,word_bits=32,iv=primes-1", "sha256"},
                   {"sha256,constants=wrap,rounds=90", "sha256-90r"},
                   {"sha256-90r,constants=primes", "sha256,rounds=90"},
                   {"sha256-90r,rounds=91", "sha256,rounds=91,constants=wrap"},
                   {"sha256-90r-v1,rounds=64", "sha256"},
                   {"sha256-90r-v1,rounds=70", "sha256-90r-v1,rounds=70"},
                   {"sha224,constants=wrap,rounds=90", "sha224,rounds=90,constants=wrap"},
                   {"sha224,iv=primes-1", "sha256,digest_bits=224"},
                   {"sha256,rounds=2,constants=428a2f98:0x71374491:0", "sha256,rounds=2"},
                   {"sha512,digest_bits=384,iv=primes-9", "sha384"},
                   {"sha512/256,digest_bits=200", "sha512/200"},
                   {"sha512/256,digest_bits=384", "sha512,iv=fips,digest_bits=384"},
                   {"sha512,iv=gjw,rounds=24,digest_bits=100", "sha512/100-gjw,rounds=24"},
                   {"md5,iv=1:2:0XA:000000000b", "md5,iv=00000001:00000002:0000000a:0000000b"},
                   {"family = 'sha2'", "sha256"},
                   {"family = 'sha2'\nword_bits = 64", "sha512"},
                   {"family = 'ripemd256'", "ripemd256"}});
}

TEST_CASE("random specs survive canonical text and TOML") {
  Random random(3);
  std::set<spec::Family> families;
  for (int i = 0; i < 2000; ++i) {
    const std::string text = random_spec(random);
    CAPTURE(text);
    const spec::Spec spec = parse(text);
    families.insert(spec.family);
    CHECK(same_function(parse(canonical_text(spec)), spec));
    CHECK(same_function(parse(as_toml(text)), spec));
  }
  CHECK(families.size() == 7);
}

TEST_CASE("each key but the name makes another function") {
  const spec::Spec sha256 = parse("sha256");
  for (const std::string change : {"rounds=63", "iv=primes-2", "digest_bits=255", "big_sigma0=1:2:3",
                                   "big_sigma1=1:2:3", "small_sigma0=1:2:3", "small_sigma1=1:2:3"}) {
    CHECK_FALSE(same_function(parse("sha256," + change), sha256));
  }
  CHECK_FALSE(same_function(parse("sha256-90r"), parse("sha256-90r-v1")));
  CHECK(same_function(parse("sha256,name=SHA-256"), sha256));
  CHECK(parse("sha256,name=My.hash_1/b-2").name == "My.hash_1/b-2");
}

TEST_CASE("TOML takes a word as an integer, a string or part of a joined list") {
  const std::string expected = "md5,iv=0000000a:00000010:00000010:000000ff";
  check_canonical({{"base = 'md5'\niv = [10, 0x10, '10', \"0xFF\"]", expected},
                   {"base = 'md5'\niv = 'a:10:10:ff'", expected}});
}

TEST_CASE("files as editors save them") {
  for (const char* text : {
           "\xef\xbb\xbfsha256,rounds=90,constants=wrap\r\n",
           "  SHA256 , Rounds = 90 ,\tCONSTANTS=Wrap \n\n",
           "\xef\xbb\xbf"
           "base = \"sha256\"\r\nrounds = 90\r\n\r\nconstants = \"wrap\"",
           "# caf\xc3\xa9, [[{ it's a.b\n\tBASE='SHA256 '  # note\n\"Rounds\"=90\nconstants='''wrap'''\n",
       }) {
    check_canonical({{text, "sha256-90r"}});
  }
}

TEST_CASE("another round count keeps the text's rule for constants") {
  CHECK(canonical_text(parse("sha256,constants=wrap,name=sha256", 90)) == "sha256-90r");
  CHECK(canonical_text(parse("base = 'md5'\nrounds = 3", 5)) == "md5,rounds=5");
  CHECK_THROWS_AS(parse("ripemd160", 81), std::invalid_argument);
}

TEST_CASE("threads that derive the same roots agree") {
  std::vector<spec::Spec> specs(4);
  {
    std::vector<std::jthread> threads;
    for (auto& spec : specs)
      threads.emplace_back([&spec] { spec = parse("sha512,rounds=1024,iv=primes-1024"); });
  }
  for (const auto& spec : specs) {
    CHECK(spec.constants.back() == 0x221e69aa2f9a8dce);
    CHECK(spec.iv.back() == 0xab7372952302c6a5);
  }
}

TEST_CASE("hex and decimal") {
  CHECK(to_hex(from_hex("0X00aBfF")) == "00abff");
  CHECK(from_hex("").empty());
  CHECK_THROWS_WITH(from_hex("abc"), "'abc' has an odd number of hex digits");
  CHECK_THROWS_WITH(from_hex("ag"), "'ag' is not hex: it has 'g'");
  Bytes three(3);
  CHECK_THROWS_WITH(from_hex("abcd", three), "'abcd' has 4 hex digits, not 6");
  CHECK(spec::from_decimal("18446744073709551615") == UINT64_MAX);
  for (const char* text : {"", "18446744073709551616", "-1", "+1", "1 ", "0x1"}) {
    CHECK_FALSE(spec::from_decimal(text).has_value());
  }
}

}  // namespace
}  // namespace hashjit::test
