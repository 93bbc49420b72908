// Layouts against messages put together by hand.
#include <utility>

#include "codegen/shape.hpp"
#include "spec/text.hpp"
#include "tests/engine/support.hpp"
#include "tests/support/guarded.hpp"

namespace hashjit::test {
namespace {

Bytes little_endian(uint64_t number, size_t size) {
  Bytes bytes;
  for (size_t i = 0; i < size; ++i) bytes.push_back(static_cast<uint8_t>(number >> 8 * i));
  return bytes;
}

Bytes big_endian(uint64_t number, size_t size) {
  const Bytes bytes = little_endian(number, size);
  return {bytes.rbegin(), bytes.rend()};
}

// One iteration of a job: its input, counter and previous digest, and the blocks behind the midstate.
using Iteration =
    std::function<Bytes(const Subject&, View input, uint64_t counter, View digest, View prefix)>;

// Every layout here takes its secret from the start of these bytes.
const Bytes shared_secret = Random(1).bytes(codegen::max_shared_bytes);

void check_layout(const Subject& s, const std::string& text, bool chain, size_t count,
                  const Iteration& iteration) {
  INFO(count, " jobs");
  Random random(count);
  const size_t secret_size = codegen::parse_shape(s.spec, "layout:" + text).secret_size();
  const Layout layout = s.hash.layout(text).with_secret(View(shared_secret).first(secret_size));
  const size_t size = s.hash.digest_size();
  const auto edge = count % 2 == 0 ? Guarded::Edge::back : Guarded::Edge::front;
  const Bytes prefix = random.bytes(128);
  const Bytes midstate = s.hash.stream().update(prefix).midstate();
  const Guarded midstates(View(midstate).first(layout.midstate_size()), edge);
  const Guarded inputs(random.bytes(count * layout.input_size()), edge),
      values(random.bytes(count * size), edge);
  std::vector<uint64_t> counters, iterations;
  Bytes expected;
  for (size_t i = 0; i < count; ++i) {
    counters.push_back(random.one_in(2) ? random.next() : UINT64_MAX - random.between(0, 3));
    iterations.push_back(chain ? random.between(0, 6) : 1);
    Bytes value = copy_of(item(values.bytes(), i, size));
    for (uint64_t n = 0; n < iterations[i]; ++n) {
      value = iteration(s, item(inputs.bytes(), i, layout.input_size()), counters[i] + n, value, prefix);
    }
    append(expected, value);
  }
  const Jobs jobs{midstates.bytes(), inputs.bytes(), counters};
  chain ? layout.chain(jobs, values.bytes(), iterations) : layout.digest(jobs, values.bytes());
  CHECK(copy_of(values.bytes()) == expected);
}

void check_layout(const std::string& text, bool chain, const Iteration& iteration) {
  INFO(text);
  on_every_backend({"sha256", "md5", "sha512/224,rounds=20"}, "layout:" + text, [&](const Subject& s) {
    for (size_t count = 0; count <= 2 * s.lanes + 1; ++count) check_layout(s, text, chain, count, iteration);
  });
  check_layout(subject("sha1,rounds=20", "layout:" + text, {.threads = 2}), text, chain, chain ? 6001 : 17001,
               iteration);
}

// A layout's text, and an Iteration that puts its messages together by hand. It has more than three blocks.
struct RandomLayout {
  struct Item {
    enum Kind : uint8_t { midstate, constant, input, secret, counter, little_counter, digest } kind;
    Bytes bytes;  // of a constant; otherwise only their number counts
  };
  std::vector<std::vector<Item>> messages;
  std::string text;

  RandomLayout(Random& random, bool chain) : messages(random.between(1, 4)) {
    for (size_t i = 0; i < messages.size(); ++i) {
      std::vector<Item>& items = messages[i];
      const bool has_digest = chain || i != 0;
      for (size_t left = random.between(1, random.one_in(5) ? 60 : 4); left != 0; --left) {
        const auto kind = static_cast<Item::Kind>(
            random.between(Item::constant, has_digest ? Item::digest : Item::little_counter));
        const size_t size = kind >= Item::secret ? random.between(1, 8)
                            : random.one_in(3)   ? 64 * random.between(1, 5)
                                                 : random.between(1, 200);
        items.push_back({kind, random.bytes(size)});
      }
      const auto insert = [&](const Item& item) {
        items.insert(items.begin() + random.between(0, items.size()), item);
      };
      if (has_digest) insert({Item::digest, {}});
      if (i == 0) insert({Item::input, Bytes(random.between(400, 700))});
    }
    if (std::vector<Item>& items = messages[random.between(0, messages.size() - 1)]; random.one_in(2))
      items.insert(items.begin(), {Item::midstate, {}});
    for (const std::vector<Item>& items : messages) {
      for (const Item& item : items)
        text += (text.empty() ? "" : &item == items.data() ? "/" : ",") + spelt(item);
    }
  }

  static std::string spelt(const Item& item) {
    const std::string size = std::to_string(item.bytes.size());
    return std::array<std::string, 7>{"midstate=128",    "const=" + spec::to_hex(item.bytes),
                                      "input=" + size,   "secret=" + size,
                                      "counter=" + size, "counter=" + size + "le",
                                      "digest"}[item.kind];
  }

  Bytes operator()(const Subject& s, View input, uint64_t counter, View previous, View prefix) const {
    Bytes digest = copy_of(previous);
    std::span<const uint8_t> secret = shared_secret;
    for (const std::vector<Item>& items : messages) {
      Bytes message;
      for (const auto& [kind, bytes] : items) {
        switch (kind) {
          case Item::midstate: append(message, prefix); break;
          case Item::constant: append(message, bytes); break;
          case Item::input:
            append(message, std::exchange(input, input.subspan(bytes.size())).first(bytes.size()));
            break;
          case Item::secret:
            append(message, std::exchange(secret, secret.subspan(bytes.size())).first(bytes.size()));
            break;
          case Item::counter: append(message, big_endian(counter, bytes.size())); break;
          case Item::little_counter: append(message, little_endian(counter, bytes.size())); break;
          case Item::digest: append(message, digest); break;
        }
      }
      digest = s.expected(message);
    }
    return digest;
  }
};

}  // namespace

TEST_CASE("a chain like LMS's") {
  check_layout("input=22,counter=1,digest", true,
               [](const Subject& s, View input, uint64_t counter, View digest, View) {
                 return s.expected(joined({input, big_endian(counter, 1), digest}));
               });
}

TEST_CASE("a chain from a midstate, like SLH-DSA's") {
  check_layout("midstate=128,input=18,counter=4,digest", true,
               [](const Subject& s, View input, uint64_t counter, View digest, View prefix) {
                 return s.expected(joined({prefix, input, big_endian(counter, 4), digest}));
               });
}

TEST_CASE("a double hash with a nonce, like Bitcoin's") {
  check_layout("midstate=128,input=12,counter=4le/digest", false,
               [](const Subject& s, View input, uint64_t counter, View, View prefix) {
                 return s.expected(s.expected(joined({prefix, input, little_endian(counter, 4)})));
               });
}

TEST_CASE("every item at an odd offset") {
  check_layout("const=01, input=57, counter=7 / counter=3le, digest, const=0xC0FFEE, input=2", false,
               [](const Subject& s, View input, uint64_t counter, View, View) {
                 const Bytes first = s.expected(joined({"\1", input.first(57), big_endian(counter, 7)}));
                 return s.expected(joined({little_endian(counter, 3), first, "\xc0\xff\xee", input.last(2)}));
               });
}

TEST_CASE("a long layout from a midstate, like SLH-DSA's") {
  check_layout("midstate=128,input=582", false,
               [](const Subject& s, View input, uint64_t, View, View prefix) {
                 return s.expected(joined({prefix, input}));
               });
}

TEST_CASE("a secret that all jobs share, like SLH-DSA's seed") {
  const View secret = shared_secret;
  check_layout("midstate=128,input=22,secret=16", false,
               [&](const Subject& s, View input, uint64_t, View, View prefix) {
                 return s.expected(joined({prefix, input, secret.first(16)}));
               });
  check_layout("secret=3,digest/input=5,secret=9,digest", true,
               [&](const Subject& s, View input, uint64_t, View digest, View) {
                 return s.expected(
                     joined({input, secret.subspan(3, 9), s.expected(joined({secret.first(3), digest}))}));
               });
  check_layout("secret=1024,counter=1,digest", true,
               [&](const Subject& s, View, uint64_t counter, View digest, View) {
                 return s.expected(joined({secret, big_endian(counter, 1), digest}));
               });
}

TEST_CASE("a layout hashes only with a secret of the right size") {
  const Hash hash = compile("sha256");
  const Layout bare = hash.layout("secret=4,input=1");
  Bytes out(32, 7);
  CHECK(failure([&] {
          bare.digest({.inputs = "e"}, out);
        }).starts_with("2: the layout has no bytes for its `secret`"));
  CHECK(failure([&] { (void)bare.with_secret("abc"); }) ==
        "2: the secret has 3 bytes, and the layout's `secret` items have 4");
  CHECK(failure([&] { (void)hash.layout("midstate=64,secret=993"); }) ==
        "2: the layout's secrets and midstates have 1025 bytes, and 1,024 is the most");
  CHECK(out == Bytes(32, 7));
  const Layout first = bare.with_secret("abcd"), second = first.with_secret("wxyz");
  first.digest({.inputs = "e"}, out);
  CHECK(out == copy_of(hash("abcde")));
  second.digest({.inputs = "e"}, out);
  CHECK(out == copy_of(hash("wxyze")));
}

TEST_CASE("a long chain, whose input comes before and after its digest") {
  check_layout(
      "input=700,counter=2,digest,input=200", true,
      [](const Subject& s, View input, uint64_t counter, View digest, View) {
        return s.expected(joined({input.first(700), big_endian(counter, 2), digest, input.last(200)}));
      });
}

TEST_CASE("the longest layout") {
  on_every_backend({"sha256,rounds=16"}, "layout:input=65536", [](const Subject& s) {
    check_layout(s, "input=65536", false, s.lanes + 1,
                 [](const Subject& own, View input, uint64_t, View, View) { return own.expected(input); });
  });
}

TEST_CASE("random long layouts") {
  for (uint64_t seed = 0; seed < 150; ++seed) {
    Random random(seed);
    const std::string& name = varied_specs[seed % varied_specs.size()];
    const RandomLayout layout(random, seed % 2 == 0);
    INFO(name, " ", layout.text);
    for (const char* backend : {"auto", "portable"}) {
      const Subject s = subject(name, "layout:" + layout.text, {.backend = backend});
      for (const size_t count : {size_t{1}, 2 * s.lanes + 3})
        check_layout(s, layout.text, seed % 2 == 0, count, layout);
    }
  }
}

TEST_CASE("a shape's text reads back") {
  const spec::Spec sha256 = spec::parse("sha256");
  for (const char* text : {"blocks", "chain", "pbkdf2", "fixed:0", "fixed:65536", "layout:input=64/digest",
                           "layout:secret=16,input=3",
                           "layout:midstate=64,const=00ff,counter=8le,digest/midstate=0,counter=1,digest"}) {
    CHECK(to_string(codegen::parse_shape(sha256, text)) == text);
  }
  CHECK(to_string(codegen::parse_shape(sha256, "layout: counter=2be , digest")) == "layout:counter=2,digest");
  CHECK(codegen::block_count(sha256, codegen::Shape::fixed(55)) == 1);
  CHECK(codegen::block_count(sha256, codegen::Shape::fixed(56)) == 2);
  CHECK(codegen::block_count(sha256, codegen::Shape::pbkdf2(sha256)) == 2);
}

TEST_CASE("impossible layouts") {
  const Hash hash = compile("sha256");
  const auto refusal = [&](const std::string& text) { return failure([&] { (void)hash.layout(text); }); };
  CHECK(refusal("") == "2: the layout has an empty item");
  CHECK(refusal("input=4,,digest") == "2: the layout has an empty item");
  CHECK(refusal("counter=9") == "2: 'counter=9': expected a number of bytes from 1 to 8");
  CHECK(refusal("input=0") == "2: 'input=0': expected a number of bytes from 1 to 65536");
  CHECK(refusal("input=99999999999999999999").ends_with("from 1 to 65536"));
  CHECK(refusal("input=65505/digest") == "2: the layout's messages have 65537 bytes, and 64 KiB is the most");
  CHECK(refusal("const=abc").starts_with("2: 'const=abc': "));
  CHECK(refusal("const=").starts_with("2: 'const=': "));
  CHECK(refusal("midstate=65,digest") == "2: 'midstate=65': a midstate follows whole blocks of 64 bytes");
  CHECK(refusal("digest,midstate=64") == "2: 'midstate=64': a midstate comes first in its message");
  CHECK(refusal("input=4/input=4").starts_with("2: 'input=4': a later message needs `digest`"));
  CHECK(refusal("nonce=4").starts_with("2: 'nonce=4': expected midstate=BYTES, "));
  CHECK(refusal(std::string(70000, ' ') + "digest") == "2: a layout's text is at most 64 KiB");

  Bytes out(32, 7);
  const std::vector<uint64_t> one = {1};
  CHECK(failure([&] { hash.layout("digest").digest({}, out); }).starts_with("2: the layout is a chain"));
  CHECK(
      failure([&] { hash.layout("const=00").chain({}, out, one); }).starts_with("2: the layout is no chain"));
  CHECK(failure([&] { hash.layout("counter=4").digest({}, out); }) == "2: counters is null");
  CHECK(failure([&] { hash.layout("input=4").digest({.inputs = "abc"}, out); }) ==
        "2: each job needs one input");
  CHECK(failure([&] { hash.layout("input=32").digest({.inputs = out}, out); }) ==
        "2: out overlaps the inputs");
  CHECK(out == Bytes(32, 7));
}

}  // namespace hashjit::test
