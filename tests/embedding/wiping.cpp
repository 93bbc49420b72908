// Keyed calls leave no key on the stack or in the registers. tests/windows runs this file too.
#include <doctest/doctest.h>

#include <optional>

#include "tests/embedding/traces.hpp"
#include "tests/support/fresh_spec.hpp"
#include "tests/support/sized_program.hpp"
#include "tests/support/skip.hpp"

namespace hashjit::test {

TEST_CASE("keys are wiped from the stack and the registers") {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  skip("keys on the stack", "a sanitizer moves the stack, and forbids reading another thread's");
  return;
#endif
  for (const char* backend : {"auto", "scalar", "portable"}) {
    // The last program's PBKDF2 is too long for a kernel of its own.
    for (const std::string& name :
         {std::string("sha256"), std::string("sha384"), std::string("sha3-256"), std::string("blake2b"),
          program_of(256, 192, 64), program_of(256, 48, 64)}) {
      const Hash hash = compile(name, {.backend = backend});
      for (const size_t key_size : {48, 200}) {
        if (key_size > hash.block_size() && hash.digest_size() > hash.block_size()) continue;
        INFO(name, " on ", backend, " with a key of ", key_size, " bytes");
        const Bytes key = Random(key_size).bytes(key_size), message(300, 1);
        const std::vector<Bytes> secrets = secrets_of(spec::parse(name), key);
        Bytes out(5 * hash.digest_size());
        std::optional<Stream> stream, copy;
        CHECK(!leaves_traces([&] { (void)hash.hmac(key, message); }, secrets));
        CHECK(!leaves_traces([&] { hash.pbkdf2(key, "salt", 1, out); }, secrets));
        CHECK(!leaves_traces([&] { hash.pbkdf2(key, "salt", 3, out); }, secrets));
        for (const size_t count : {1, 67}) {
          const std::vector<View> messages(count, message);
          Bytes macs(count * hash.digest_size());
          CHECK(!leaves_traces([&] { hash.hmac_many(key, messages, macs); }, secrets));
        }
        // The second is too long for a kernel of its own.
        for (const std::string items : {"midstate=0,input=1", "input=300"}) {
          const Layout bare = hash.layout(items + ",secret=48");
          std::optional<Layout> layout;
          const Bytes state(bare.midstate_size()), inputs(5 * bare.input_size());
          CHECK(!leaves_traces([&] { layout = bare.with_secret({key.data(), 48}); }, secrets));
          CHECK(!leaves_traces([&] { layout->digest({state, inputs}, out); }, secrets));
          const View one_input = View(inputs).first(bare.input_size());
          CHECK(!leaves_traces(
              [&] { layout->digest({state, one_input}, std::span(out).first(hash.digest_size())); },
              secrets));
        }
        CHECK(!leaves_traces([&] { stream = hash.hmac_stream(key); }, secrets));
        CHECK(!leaves_traces([&] { copy = stream; }, secrets));
        CHECK(!leaves_traces([&] { stream->reset(), stream->update(message); }, secrets));
        CHECK(!leaves_traces([&] { (void)copy->digest(); }, secrets));
        CHECK(!leaves_traces(
            [&] {
              stream->reset(), copy->reset(), Stream::update_many({{&*stream, &*copy}}, {{message, message}});
            },
            secrets));
      }
    }
  }
  // The last jobs of a call may compile a narrower kernel while the key is in use.
  for (size_t blocks = 1; blocks <= 20; ++blocks) {
    INFO(blocks, " blocks of PBKDF2");
    const std::string name = fresh_spec(20);
    const Hash hash = compile(name);
    const Bytes key = Random(blocks).bytes(48);
    Bytes out(blocks * hash.digest_size());
    CHECK(!first_run_leaves_traces([&] { hash.pbkdf2(key, "salt", 3, out); },
                                   secrets_of(spec::parse(name), key)));
  }
  // BLAKE3's chunks share lanes, whose kernels are compiled while the key is in use.
  for (const size_t count : {1, 2, 67}) {
    const std::string name = "blake3,rounds=" + std::to_string(count % 60 + 8);
    const Hash hash = compile(name);
    const Bytes key = Random(count).bytes(48), message(5500, 1);
    const spec::Spec spec = spec::parse(name);
    std::vector<Bytes> secrets = secrets_of(spec, key);
    // The first chunk's value lets a forger change the rest of the message.
    Bytes state = secrets[2];
    state.resize(spec.state_size());
    spec::tree::set(spec.mode(), spec::tree::ModeWord::length, 64, state.data());
    spec::compress(spec, state.data(), message.data(), 14);
    spec::tree::end_chunk(spec.mode(), 1024, state.data());
    spec::compress(spec, state.data(), message.data(), 1);
    secrets.emplace_back(state.begin(), state.begin() + 32);
    Bytes macs(count * hash.digest_size());
    Stream stream = hash.hmac_stream(key);
    const std::vector<View> messages(count, message);
    for (int run = 0; run < 2; ++run) {
      INFO("run ", run, " of ", count, " trees");
      CHECK(!first_run_leaves_traces([&] { hash.hmac_many(key, messages, macs); }, secrets));
      CHECK(!first_run_leaves_traces([&] { (void)hash.hmac(key, View(message).first(1100)); }, secrets));
      CHECK(!first_run_leaves_traces([&] { stream.reset(), stream.update(message); }, secrets));
      CHECK(!first_run_leaves_traces([&] { (void)stream.digest(); }, secrets));
    }
  }
  // A keyed stream's output is a secret too, and so is the rest of its state.
  for (const auto& [name, argument] : {std::pair{"blake3", "key"}, {"cshake128", "custom"}}) {
    INFO("squeezes of ", name);
    const Bytes key = Random(5).bytes(32);
    const Hash hash = compile(name).bind({{argument, key}});
    std::vector<Stream> streams(7, hash.stream());
    std::vector<Stream*> all;
    for (Stream& stream : streams) all.push_back(&stream);
    Bytes output(512), out(streams.size() * 500);
    hash.xof("", output);
    const auto squeeze = [&] {
      for (Stream& stream : streams) stream.reset();
      Stream::squeeze_many(all, out);
    };
    CHECK(!leaves_traces(squeeze, {key, output}));
  }
  // Where a mode closes, an empty message's inner hash goes the long way round.
  for (const std::string name : {"blake2b", "blake2s"}) {
    const Hash hash = compile(name);
    const Bytes key = Random(4).bytes(48);
    Bytes padded(hash.block_size(), 0x36), macs(2 * hash.digest_size());
    for (size_t i = 0; i < key.size(); ++i) padded[i] ^= key[i];
    const std::vector<View> messages = {"abcde", ""};
    CHECK(!leaves_traces([&] { hash.hmac_many(key, messages, macs); },
                         {portable_digest(spec::parse(name), padded)}));
  }
  // So many messages of one size compile a kernel for it.
  {
    const std::string name = fresh_spec(20);
    const Hash hash = compile(name);
    const Bytes key = Random(3).bytes(48);
    const std::vector<View> messages(32771, "token");
    Bytes macs(messages.size() * hash.digest_size());
    CHECK(!first_run_leaves_traces([&] { hash.hmac_many(key, messages, macs); },
                                   secrets_of(spec::parse(name), key)));
  }
  // Keyed work compiles at once even in a lazy hash, before the key is in any register.
  for (const size_t size : {300, 1 << 20}) {
    INFO("a lazy HMAC of ", size, " bytes");
    const std::string name = fresh_spec(20);
    const Hash hash = compile(name, {.compile = "lazy"});
    const Bytes key = Random(size).bytes(48), message(size, 1);
    CHECK(
        !first_run_leaves_traces([&] { (void)hash.hmac(key, message); }, secrets_of(spec::parse(name), key)));
  }
  // The search works: a plain digest makes no such promise.
  const Bytes key = Random(1).bytes(48);
  const Hash hash = compile("sha256");
  Digest out(32);
  CHECK(leaves_traces([&] { hashjit_digest(hash.handle(), key.data(), key.size(), out.data()); }, {key}));
}

}  // namespace hashjit::test
