// Searches and decimal counters, against plain loops over messages that are put together by hand.
#include <algorithm>
#include <numeric>
#include <utility>

#include "spec/text.hpp"
#include "tests/engine/support.hpp"
#include "tests/support/guarded.hpp"

namespace hashjit::test {
namespace {

// A layout, with random bytes for all that it takes.
struct Puzzle {
  Hash hash;
  std::function<Bytes(View)> plain_digest;
  std::string text;
  Bytes prefix = Random(1).bytes(hash.block_size()), secret = Random(2).bytes(5);
  Layout layout =
      text.find("secret=5") != std::string::npos ? hash.layout(text).with_secret(secret) : hash.layout(text);
  Bytes input = Random(3).bytes(layout.input_size());
  Bytes midstate = layout.midstate_size() != 0 ? hash.stream().update(prefix).midstate() : Bytes();

  static Bytes counter_bytes(std::string_view form, uint64_t counter) {
    std::string digits = std::to_string(counter);
    if (form == "dec") return copy_of(digits);
    const size_t size = std::stoul(std::string(form));
    digits.insert(0, 20, '0');
    if (form.ends_with("dec")) return copy_of(digits.substr(digits.size() - size));
    Bytes bytes;
    for (size_t i = 0; i < size; ++i) bytes.push_back(static_cast<uint8_t>(counter >> 8 * i));
    if (!form.ends_with("le")) std::ranges::reverse(bytes);
    return bytes;
  }

  [[nodiscard]] Bytes digest(uint64_t counter, std::span<const uint8_t> left) const {
    Bytes last;
    for (const std::string_view items : spec::split(text, '/')) {
      Bytes message;
      for (const std::string_view part : spec::split(items, ',')) {
        const std::string value(part.substr(part.find('=') + 1));
        if (part == "digest") append(message, last);
        if (part.starts_with("midstate")) append(message, prefix);
        if (part.starts_with("secret")) append(message, secret);
        if (part.starts_with("const")) append(message, spec::from_hex(value));
        if (part.starts_with("counter")) append(message, counter_bytes(value, counter));
        if (!part.starts_with("input")) continue;
        append(message, left.first(std::stoul(value)));
        left = left.subspan(std::stoul(value));
      }
      last = plain_digest(message);
    }
    return last;
  }

  [[nodiscard]] std::optional<uint64_t> search(View mask, View target, uint64_t first, uint64_t count) const {
    const Guarded guarded(input, Guarded::Edge::back);
    return layout.search({mask, target, midstate, guarded.bytes(), first, count});
  }

  // Random bits of the digest of some counter in the range, or of the one after it.
  void check(uint64_t first, uint64_t count) const {
    INFO(hash.spec(), " ", text, " from ", first);
    std::vector<Bytes> digests;
    for (uint64_t i = 0; i <= count; ++i) digests.push_back(digest(first + i, input));
    Random random(first);
    for (const uint64_t planted : {uint64_t{0}, count / 2, count - 1, count}) {
      const Bytes& target = digests[planted];
      Bytes mask(target.size());
      mask[planted == count - 1 ? 0 : mask.size() - 1] = random.between(1, 255);
      if (planted != count / 2) mask[1] = mask[2] = 0xFF;
      const auto is_hit = [&](const Bytes& other) {
        unsigned difference = 0;
        for (size_t i = 0; i < mask.size(); ++i) difference |= (other[i] ^ target[i]) & mask[i];
        return difference == 0;
      };
      const uint64_t misses = std::ranges::find_if(digests, is_hit) - digests.begin();
      CHECK(search(mask, target, first, count) ==
            (misses < count ? std::optional(first + misses) : std::nullopt));
    }
  }
};

Puzzle puzzle(const std::string& spec, const std::string& text, const Options& options = {}) {
  return {compile(spec, options),
          [parsed = spec::parse(spec)](View message) { return portable_digest(parsed, message); }, text};
}

}  // namespace

TEST_CASE("a search gives the lowest hit on every backend") {
  on_every_backend(
      {"sha256,rounds=20", "sha512/224,rounds=18"}, "search:0+4:input=3,counter=6dec", [](const Subject& s) {
        Puzzle{s.hash, [&](View message) { return s.expected(message); }, "input=61,counter=dec"}.check(
            119'500, 1000);
      });
  for (const char* spec : {"sha256", "sha1", "md5,digest_bits=61", "blake2b,rounds=2", "sha3-256,rounds=2",
                           "ascon-hash256,rounds=2"})
    puzzle(spec, "const=ab,input=9,counter=8").check(UINT32_MAX - 300, 600);
}

TEST_CASE("a search takes any layout") {
  for (const char* text :
       {"counter=dec", "midstate=64,input=12,counter=4le/digest", "input=1000,counter=dec,const=0a",
        "input=128,counter=3", "secret=5,counter=dec,input=300", "midstate=64,input=70,secret=5,counter=7dec",
        "input=128/digest,counter=2le,input=1,counter=dec"}) {
    puzzle("md5,rounds=32", text).check(999'900, 500);
    puzzle("md5,rounds=32", text, {.backend = "portable"}).check(7, 200);
  }
  puzzle("blake2s,rounds=2", "input=128/digest,counter=2").check(5, 100);
  puzzle("blake3,rounds=2", "input=130,counter=dec").check(1000, 100);
  puzzle("blake3,rounds=2", "input=1023,counter=dec").check(0, 20);
}

TEST_CASE("a search of a bound hash frames each message") {
  const Bytes key(16, 7);
  for (const auto& [spec, name] : {std::pair{"sha1,rounds=20", "hmac_key"},
                                   {"siphash", "key"},
                                   {"blake2s,rounds=2", "key"},
                                   {"kmac128", "key"}}) {
    const Hash hash = compile(spec, {.lanes = 4}).bind({{name, key}});
    Puzzle{hash, [&](View message) { return copy_of(hash(message)); }, "input=70,counter=dec"}.check(12'345,
                                                                                                     100);
  }
}

TEST_CASE("a search of a keyed tree may pass its first chunk") {
  for (const char* name : {"key", "hmac_key"}) {
    const Hash hash = compile("blake3,rounds=2", {.lanes = 4}).bind({{name, Bytes(32, 7)}});
    for (const char* text : {"input=900,counter=dec", "input=959,counter=dec", "input=1023,counter=dec"})
      Puzzle{hash, [&](View message) { return copy_of(hash(message)); }, text}.check(0, 20);
  }
}

TEST_CASE("a search is right at the ends of its range") {
  const Bytes none(16), all(16, 0xFF);
  for (const char* text : {"input=1,counter=dec", "input=1,counter=8le"}) {
    const Puzzle p = puzzle("md5", text, {.lanes = 8});
    CHECK(p.search(none, all, 5, 0) == std::nullopt);
    CHECK(p.search(none, all, 5, UINT64_MAX) == 5);
    CHECK(p.search(all, p.digest(UINT64_MAX, p.input), UINT64_MAX - 700, UINT64_MAX) == UINT64_MAX);
    CHECK(p.search(all, p.digest(3, p.input), UINT64_MAX - 700, UINT64_MAX) == std::nullopt);
  }
  // A counter that outgrows its bytes wraps, and the search ends once it has tried every message.
  for (const auto& [text, period] : {std::pair{"counter=1", 256}, {"counter=3dec", 1000}}) {
    const Puzzle p = puzzle("md5", text, {.lanes = 8});
    CHECK(p.search(all, p.digest(199, {}), 200, UINT64_MAX) == 199 + period);
    CHECK(p.search(all, none, 0, UINT64_MAX) == std::nullopt);
  }
}

TEST_CASE("threads and lazy compiling don't change the hit") {
  Bytes mask(16);
  mask[0] = mask[1] = 0xFF;
  for (const char* compiling : {"eager", "lazy"}) {
    const Puzzle p = puzzle("md5,rounds=24", "input=2,counter=dec", {.threads = 4, .compile = compiling});
    for (const uint64_t planted : {131'313, 170'000, 199'999}) {
      const Bytes target = p.digest(planted, p.input);
      CHECK(p.search(Bytes(16, 0xFF), target, 100'001, UINT64_MAX) == planted);
      CHECK(p.search(mask, target, 100'001, 100'000) ==
            puzzle("md5,rounds=24", p.text, {.backend = "portable", .threads = 1})
                .search(mask, target, 100'001, 100'000));
    }
  }
}

TEST_CASE("a search can be cancelled, and refuses what it can't search") {
  const Bytes all(16, 0xFF);
  const Hash md5 = compile("md5", {.lanes = 4, .threads = 2});
  const Hash watched = md5.with_progress([](uint64_t done, uint64_t) { return done < 100'000; });
  const auto fault = [&](const Layout& layout) { return failure([&] { (void)layout.search({all, all}); }); };
  CHECK(fault(watched.layout("counter=8")).starts_with(std::to_string(HASHJIT_CANCELLED)));
  CHECK(fault(md5.layout("const=00")).ends_with("the layout has no `counter` to search"));
  CHECK(fault(md5.layout("digest,counter=1")).ends_with("is a chain, since its first message has `digest`"));
  CHECK(fault(md5.layout("secret=1,counter=1")).ends_with("with_secret gives a copy that has"));
  CHECK(
      failure([&] { (void)md5.layout("digest,counter=dec"); }).ends_with("a chain takes no decimal counter"));
}

TEST_CASE("a batch takes decimal counters of any lengths") {
  std::vector<uint64_t> counters(100);
  std::iota(counters.begin(), counters.end(), 0);
  counters.insert(counters.begin() + 30,
                  {UINT64_MAX, 100, 999'999'999, 9'999'999'999'999'999'999U, 10'000'000'000'000'000'000U});
  for (const char* text :
       {"input=50,counter=dec,const=0a/digest", "midstate=64,counter=dec,input=300,counter=5dec,secret=5"}) {
    for (const char* backend : {"auto", "portable"}) {
      const Puzzle p = puzzle("md5,rounds=32", text, {.backend = backend});
      const size_t size = p.layout.input_size();
      const Bytes inputs = Random(4).bytes(counters.size() * size);
      Bytes expected, digests(counters.size() * 16);
      for (size_t i = 0; i < counters.size(); ++i)
        append(expected, p.digest(counters[i], item(inputs, i, size)));
      p.layout.digest({p.midstate, inputs, counters}, digests);
      CHECK(digests == expected);
    }
  }
}

}  // namespace hashjit::test
