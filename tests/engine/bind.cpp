// Bound hashes in every call, against their definitions over plain hashes, and against published answers.
#include <bit>
#include <hashjit/lab.hpp>
#include <numeric>

#include "spec/words.hpp"
#include "tests/engine/support.hpp"

namespace hashjit::test {
namespace {

using Function = std::function<Bytes(View message)>;

Bytes counting(uint8_t first, size_t size) {
  Bytes bytes(size);
  std::iota(bytes.begin(), bytes.end(), first);
  return bytes;
}

Bytes padded(Bytes bytes, size_t multiple) {
  bytes.resize((bytes.size() + multiple - 1) / multiple * multiple);
  return bytes;
}

Function framed(const std::string& text, const Bytes& before, const Bytes& after = {}) {
  return [=, spec = spec::parse(text)](View message) {
    return portable_digest(spec, joined({before, message, after}));
  };
}

// The key `iv` for a hash's own, with these bytes xored in.
std::string iv_with(const std::string& name, View change, bool replaces = false) {
  const spec::Spec spec = spec::parse(name);
  Bytes iv(spec.state_size());
  if (!replaces) spec::initial_state(spec, iv.data());
  for (size_t i = 0; i < change.size(); ++i) iv[i] ^= change[i];
  std::string text = ",iv";
  for (size_t i = 0; i < 8; ++i) {
    Bytes word = copy_of(item(iv, i, spec.word_size()));
    std::ranges::reverse(word);
    text += (i == 0 ? "=" : ":") + spec::to_hex(word);
  }
  return text;
}

std::string listed(const std::string& name) { return spec::catalogue_program(spec::parse(name)); }

Bytes siphash(View key, View message) {
  const auto word = [](View bytes, size_t at) { return spec::load_word<uint64_t>(false, &bytes[at]); };
  uint64_t a = word(key, 0) ^ 0x736f6d6570736575, b = word(key, 8) ^ 0x646f72616e646f6d;
  uint64_t c = word(key, 0) ^ 0x6c7967656e657261, d = word(key, 8) ^ 0x7465646279746573;
  const auto rounds = [&](int count) {
    while (count-- != 0) {
      a += b, b = std::rotl(b, 13) ^ a, a = std::rotl(a, 32);
      c += d, d = std::rotl(d, 16) ^ c;
      a += d, d = std::rotl(d, 21) ^ a;
      c += b, b = std::rotl(b, 17) ^ c, c = std::rotl(c, 32);
    }
  };
  Bytes blocks = padded(joined({message, Bytes(1)}), 8), out(8);
  blocks.back() = static_cast<uint8_t>(message.size());
  for (size_t at = 0; at < blocks.size(); at += 8) d ^= word(blocks, at), rounds(2), a ^= word(blocks, at);
  c ^= 0xff, rounds(4);
  spec::store_word(false, a ^ b ^ c ^ d, out.data());
  return out;
}

struct Case {
  std::string spec;
  std::vector<std::pair<const char*, Bytes>> arguments;
  Function expected;

  [[nodiscard]] Hash bind(const Hash& plain, uint8_t change = 0) const {
    auto changed = arguments;
    changed[0].second[0] ^= change;
    std::vector<Argument> all;
    for (const auto& [name, bytes] : changed) all.push_back({name, bytes});
    return plain.bind(all);
  }
};

std::vector<Case> cases() {
  const Bytes key = counting(1, 32), half = counting(1, 16), salt = counting(9, 7), many = counting(3, 150);
  const std::string any_frame = R"(frame(argument("before", 0, 300), argument("after", 0, 256)))";
  const std::string keyed_blake3 = listed("blake3") + "mode = blake3_tree(flags=16)\n";
  const Bytes kmac_start = joined({padded(joined({Bytes{1, 168, 1, 32}, "KMAC", Bytes{1, 56}, salt}), 168),
                                   padded(joined({Bytes{1, 168, 2, 1, 0}, key}), 168)});
  const auto hmac = [&](const std::string& text, const Bytes& secret) -> Function {
    return [=, plain = Subject{compile("md5"), spec::parse(text), 1}](View message) {
      return plain.expected_hmac(secret, message);
    };
  };
  const std::string salted = iv_with("blake2s", joined({Bytes(16), salt}));
  return {
      {"blake2b",
       {{"key", key}, {"person", salt}},
       framed("blake2b" + iv_with("blake2b", joined({Bytes{0, 32}, Bytes(46), salt})), padded(key, 128))},
      {"blake2s", {{"salt", salt}}, framed("blake2s" + salted, {})},
      {"blake3", {{"key", key}}, framed(keyed_blake3 + iv_with("blake3", key, true), {})},
      {"kmac128,rounds=2",
       {{"key", key}, {"custom", salt}},
       framed("shake128,rounds=2,first_pad=4", kmac_start, {1, 0, 2})},
      {"ascon-cxof128,rounds=2",
       {{"custom", salt}},
       framed("ascon-xof128,rounds=2,algorithm=0000080000cc0004", joined({padded({56}, 8), salt, Bytes{1}}))},
      {"siphash", {{"key", half}}, [=](View message) { return siphash(half, message); }},
      {"sha256", {{"hmac_key", many}}, hmac("sha256", many)},
      {"blake3", {{"hmac_key", key}}, hmac("blake3", key)},
      {"blake3", {{"hmac_key", salt}, {"key", key}}, hmac(keyed_blake3 + iv_with("blake3", key, true), salt)},
      {"blake2s", {{"hmac_key", key}, {"salt", salt}}, hmac("blake2s" + salted, key)},
      {listed("md5") + any_frame, {{"before", many}, {"after", salt}}, framed("md5", many, salt)},
      {listed("blake2s") + any_frame, {{"before", many}}, framed("blake2s", many)},
      {listed("blake2s") + any_frame, {{"before", counting(0, 128)}}, framed("blake2s", counting(0, 128))},
  };
}

void check_messages(const Case& each, const Hash& plain, const Hash& hash) {
  const Bytes data = Random(1).bytes(3000);
  const size_t block = hash.block_size(), size = hash.digest_size();
  std::vector<View> messages;
  Bytes expected;
  for (const size_t length :
       std::vector<size_t>{0, 1, block - 3, block - 1, block, block + 1, 2 * block, 330, 1024, 2900}) {
    messages.emplace_back(View(data).first(length));
    const Bytes digest = each.expected(messages.back());
    CHECK(copy_of(hash(messages.back())) == digest);
    Stream stream = hash.stream();
    stream.update("forgotten").reset();
    stream.update(messages.back().first(length / 3));
    CHECK(copy_of(Stream(stream).update(messages.back().subspan(length / 3)).digest()) == digest);
    append(expected, digest);
  }
  for (const size_t count : {2, 8, 10}) {
    std::vector<View> many;
    for (size_t i = 0; i < (count == 2 ? 2 : 5 * count); ++i) many.push_back(messages[i % count]);
    Bytes out(many.size() * size);
    hash.digest_many(many, out);
    for (size_t i = 0; i < many.size(); ++i)
      CHECK(copy_of(item(out, i, size)) == copy_of(item(expected, i % count, size)));
  }

  const std::array parts = {Part::constant("tag"), Part::fixed(data, 70)};
  std::string hex(2 * 20 * size, ' ');
  hash.batch(parts, 20, {reinterpret_cast<uint8_t*>(hex.data()), 0, 0, 1});
  CHECK(hex.substr(2 * 19 * size) == to_hex(View(each.expected(joined({"tag", item(data, 19, 70)})))));
  Bytes in_place = data;
  hash.digest_fixed(View(in_place).first(20 * size), size, std::span(in_place).first(20 * size));
  CHECK(copy_of(item(in_place, 19, size)) == each.expected(item(data, 19, size)));

  const Hash other = each.bind(plain, 1);
  Stream first = hash.stream(), second = other.stream();
  Stream::update_many({{&first, &second}}, {{data, data}});
  CHECK(copy_of(first.digest()) == each.expected(data));
  CHECK(second.digest() == other(data));
  CHECK(second.digest() != first.digest());
}

void check_layouts(const Function& f, const Hash& hash) {
  const Bytes data = Random(2).bytes(3 * 1100), secret = counting(5, 6);
  const size_t size = hash.digest_size();
  Bytes out(3 * size);
  for (const size_t input : {5, 1000, 1100}) {
    const Layout layout =
        hash.layout("secret=2,input=" + std::to_string(input) + "/digest,secret=4").with_secret(secret);
    CHECK(layout.midstate_size() == 0);
    layout.digest({.inputs = View(data).first(3 * input)}, out);
    const Bytes inner = f(joined({View(secret).first(2), item(data, 2, input)}));
    CHECK(copy_of(item(out, 2, size)) == f(joined({inner, View(secret).last(4)})));
  }
  const View start = item(data, 0, size);
  CHECK(copy_of(hash.chain(start, 2)) == f(f(start)));

  const auto leaf = [&](size_t i) { return f(joined({Bytes{0}, item(data, i, size)})); };
  const auto node = [&](View left, View right) { return f(joined({Bytes{1}, left, right})); };
  const Bytes root = node(node(node(leaf(0), leaf(1)), node(leaf(2), leaf(3))), leaf(4));
  const View leaves = View(data).first(5 * size);
  CHECK(copy_of(hash.merkle_root(Tree::rfc6962, leaves)) == root);
  CHECK(hash.merkle_verify(Tree::rfc6962, root, item(data, 2, size), 2, 5,
                           hash.merkle_tree(Tree::rfc6962, leaves).path(2)));
  CHECK(copy_of(hash.merkle_root(Tree::rfc6962, {})) == f({}));
  CHECK(copy_of(hash.merkle_root(Tree::bitcoin, leaves.first(2 * size))) == f(f(leaves.first(2 * size))));
}

}  // namespace

TEST_CASE("a bound hash works in every call") {
  for (const Case& each : cases()) {
    for (const char* backend : {"auto", "portable"}) {
      INFO(each.spec.substr(0, 40), " with ", std::string(each.arguments[0].first), " on ",
           std::string(backend));
      const Hash plain = compile(each.spec, {.backend = backend});
      const Hash hash = each.bind(plain).with_progress([](uint64_t, uint64_t) { return true; });
      CHECK(hash.spec() == plain.spec());
      check_messages(each, plain, hash);
      check_layouts(each.expected, hash);
    }
  }
}

TEST_CASE("a bound hash works on every backend, on threads and at one size" * doctest::test_suite("slow") *
          doctest::skip()) {
  const Bytes data = Random(3).bytes(1 << 20);
  for (const Case& each : cases()) {
    on_every_backend({each.spec}, "blocks",
                     [&](const Subject& s) { check_messages(each, s.hash, each.bind(s.hash)); });
    const Hash hash = each.bind(compile(each.spec, {.threads = 2}));
    CHECK(copy_of(hash(data)) == each.expected(data));
    const size_t count = data.size() / 8;
    Bytes out(count * hash.digest_size());
    hash.digest_fixed(data, 8, out);
    for (size_t i = 0; i < count; i += 1021)
      CHECK(copy_of(item(out, i, hash.digest_size())) == each.expected(item(data, i, 8)));
  }
}

TEST_CASE("the published answers of keyed and customised hashes") {
  const auto hex = [](const char* spec, const std::vector<Argument>& arguments, View message) {
    return compile(spec).bind(arguments)(message).hex();
  };
  // NIST's first samples for SP 800-185.
  CHECK(hex("kmac128", {{"key", counting(0x40, 32)}}, counting(0, 4)) ==
        "e5780b0d3ea6f7d3a429c5706aa43a00fadbd7d49628839e3187243f456ee14e");
  CHECK(hex("cshake128", {{"custom", "Email Signature"}}, counting(0, 4)) ==
        "c1c36925b6409a04f1b504fcbca9d82b4017277cb5ed2b2065fc1d3814d5aaf5");
  CHECK(hex("cshake256", {{"custom", ""}, {"function", ""}}, "abc") == compile("shake256")("abc").hex());
  // The appendix of SipHash's paper, and the first of BLAKE3's and of Ascon-CXOF128's vectors.
  CHECK(hex("siphash", {{"key", counting(0, 16)}}, counting(0, 15)) == "e545be4961ca29a1");
  CHECK(hex("blake3", {{"key", "whats the Elvish word for friend"}}, "") ==
        "92b2b75604ed3c761f9d6f62392c8a9227ad0ea3f09573e783f1498a4ed60d26");
  CHECK(hex("blake3", {{"context", "BLAKE3 2019-12-27 16:29:52 test vectors context"}}, "") ==
        "2cc39783c223154fea8dfb7c1b1660f2ac2dcbd1c1de8277b0b0dd39b7e50d7d");
  CHECK(hex("ascon-cxof128", {}, "") == "4f50159ef70bb3dad8807e034eaebd44c4fa2cbbc8cf1f05511ab66cdcc52990");
  CHECK(compile("turboshake128,domain=0x0b").spec() == "turboshake128,first_pad=11");
}

TEST_CASE("BLAKE3 derives its key from a context of any length") {
  std::string program = listed("blake3") + "mode = blake3_tree(flags=";
  program.insert(program.find("known("), "# ");
  const Hash plain = compile("blake3");
  for (const size_t size : {0, 1, 64, 65, 1024}) {
    const Bytes context = Random(size).bytes(size), key = framed(program + "32)", {})(context);
    CHECK(copy_of(plain.bind({{"context", context}})("abc")) ==
          framed(program + "64)\n" + iv_with("blake3", key, true), {})("abc"));
  }
}

TEST_CASE("a bound hash gives long output, and serves HMAC where only its IV differs") {
  const Bytes key = counting(1, 32), message = counting(0, 2000);
  const Hash bound = compile("blake3").bind({{"key", key}});
  const Hash same =
      compile(listed("blake3") + "mode = blake3_tree(flags=16)\n" + iv_with("blake3", key, true));
  Bytes ours(400), expected(400);
  const auto both = [&](const std::function<void(const Hash&, Bytes&)>& call) {
    call(bound, ours), call(same, expected);
    CHECK(ours == expected);
  };
  both([&](const Hash& hash, Bytes& out) { hash.xof(message, out); });
  both([&](const Hash& hash, Bytes& out) { hash.xof_many({{message, "abc"}}, out); });
  both([&](const Hash& hash, Bytes& out) { hash.stream().update(message).squeeze(out); });
  both([&](const Hash& hash, Bytes& out) { hash.pbkdf2("password", "salt", 3, out); });
  CHECK(bound.hmac("key", message) == same.hmac("key", message));
  CHECK(bound.hmac_stream("key").update(message).digest() == same.hmac("key", message));
}

TEST_CASE("a parameter's default may follow the arguments") {
  const std::string program = listed("md5") + R"(
last = param("last", 7, 0, 255) if given("key") else param("unused", 0, 0, 1)
frame(argument("key", 0, 9), [last] * last))";
  CHECK(copy_of(compile(program).bind({{"key", "k"}})("abc")) == framed("md5", {'k'}, Bytes(7, 7))("abc"));
}

TEST_CASE("bad arguments are refused by name") {
  const Bytes key(32), huge(4097);
  const auto refusal = [](const char* spec, const std::vector<Argument>& arguments) {
    return failure([&] { (void)compile(spec).bind(arguments); });
  };
  CHECK(refusal("blake2s", {{"salt", key}}) ==
        "2: the argument 'salt' has 32 bytes, and this hash takes from 0 to 8");
  CHECK(refusal("siphash", {{"key", key}}) == "2: the argument 'key' has 32 bytes, and this hash takes 16");
  CHECK(refusal("kmac128", {{"key", huge}}) ==
        "2: the argument 'key' has 4097 bytes, and this hash takes from 1 to 4096");
  CHECK(refusal("kmac128", {{"custom", key}}) == "2: this hash needs the argument 'key'");
  CHECK(refusal("siphash", {{"hmac_key", key}}) == "2: this hash needs the argument 'key': bind it first");
  CHECK(refusal("sha256", {{"key", key}}) ==
        "2: this hash has no use for the argument 'key'; it takes hmac_key");
  CHECK(refusal("blake3", {{"key", key}, {"context", key}})
            .starts_with("2: this hash has no use for the argument 'context' here"));
  CHECK(refusal("blake3", {{"key", key}, {"key", key}}) == "2: the argument 'key' is given twice");
  CHECK(refusal("blake3", {{nullptr, key}}) == "2: an argument's name is null");
  CHECK(refusal("blake2s", {{"key", key}, {"hmac_key", key}})
            .starts_with("2: HMAC can't take a hash whose arguments frame"));
  CHECK(failure([] { compile("turboshake128,domain=128"); }) == "2: domain: '128' is not from 1 to 127");
}

TEST_CASE("a hash that needs a key refuses to run without one") {
  const Hash hash = compile("siphash");
  Bytes out(16);
  for (const std::function<void()>& call : std::vector<std::function<void()>>{
           [&] { (void)hash("abc"); }, [&] { (void)hash.stream(); },
           [&] { hash.digest_many({{"a", "b"}}, out); },
           [&] { hash.digest_many({{"a"}}, std::span(out).first(8)); },
           [&] { (void)hash.hmac("key", "abc"); }, [&] { hash.pbkdf2("a", "b", 1, out); },
           [&] { (void)hash.layout("input=1"); }, [&] { (void)hash.chain(Bytes(8), 1); },
           [&] { (void)hash.merkle_root(Tree::ssz, out); }, [&] { (void)hash.prove(Bytes(8), 1, 1); }}) {
    (void)hash.explain("blocks");
    CHECK(failure(call) == "2: this hash needs the argument 'key': bind it first");
  }
}

TEST_CASE("a bound hash gives out no state") {
  const Bytes key(32);
  const Hash plain = compile("blake2s"), hash = plain.bind({{"salt", "salt"}});
  const auto refuses = [](const std::function<void()>& call, const char* cause) {
    CHECK(failure(call).find(cause) != std::string::npos);
  };
  refuses([&] { (void)hash.stream().midstate(); }, "a keyed stream doesn't give out its state");
  refuses([&] { (void)hash.stream().export_state(); }, "a keyed stream can't be exported");
  refuses([&] { (void)hash.import_state(plain.stream().export_state()); }, "this hash is bound");
  refuses([&] { (void)hash.layout("midstate=64,input=1"); }, "can't have a midstate");
  refuses([&] { (void)hash.prove(key, 1, 1); }, "a proof can't be made with a hash that is bound");
  refuses([&] { (void)hash.bind({{"key", key}}); }, "is bound already");
  CHECK(hashjit_midstate_limit(hash.handle(), nullptr) == 0);
  CHECK(hashjit_trace(hash.handle(), nullptr, hash.state_size(), nullptr, 0, nullptr, nullptr) ==
        HASHJIT_BAD_INPUT);
  Bytes out(100), state(hash.state_size());
  refuses([&] { hash.compress(state, Bytes(64)); }, "a raw compression can't be made");
  refuses([&] { compile("kmac128").bind({{"key", key}}).xof("", out); }, "digest_bits sets its length");
  refuses([&] { compile("shake128").bind({{"hmac_key", key}}).stream().squeeze(out); }, "give one digest");
}

}  // namespace hashjit::test
