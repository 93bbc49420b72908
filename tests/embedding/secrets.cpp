// Looks for key material in freed memory, and in the frames of signals.
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <optional>

#include "engine/uses/status.hpp"
#include "engine/uses/stream.hpp"
#include "tests/embedding/host.hpp"
#include "tests/embedding/traces.hpp"

namespace hashjit::test {

TEST_CASE("a bound hash leaves its key neither on the stack, nor in registers, nor in freed memory") {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  skip("bound keys on the stack", "a sanitizer moves the stack, and forbids reading another thread's");
  return;
#endif
  const Bytes key = Random(7).bytes(32), data(5500, 1);
  const std::string framed = spec::catalogue_program(spec::parse("sha256")) +
                             R"(frame(argument("key", 0, 32) * 3, argument("key", 0, 32)))";
  static std::array<uint8_t, 8> wanted;
  static std::atomic<int> freed_with_secret;
  for (const auto& [name, argument, size] :
       std::vector<std::tuple<std::string, const char*, size_t>>{{"blake2b", "key", 32},
                                                                 {"blake3", "key", 32},
                                                                 {"kmac128", "key", 32},
                                                                 {"siphash", "key", 16},
                                                                 {"sha256", "hmac_key", 32},
                                                                 {framed, "key", 32}}) {
    for (const std::string backend : {"auto", "portable"}) {
      INFO(name.substr(0, 9), " on ", backend);
      const Hash plain = compile(name, {.backend = backend});
      const std::vector<Argument> arguments = {{argument, View(key).first(size)}};
      std::optional<Hash> hash = plain.bind(arguments);
      const engine::Hasher& hasher = engine::hasher_of(hash->handle());
      const engine::Prefix* const prefix = hasher.binding()->prefix();
      const auto& start = prefix != nullptr ? prefix->state : hasher.iv();
      const Bytes state(start.begin(), start.begin() + 32);
      const auto check = [&](const std::function<void()>& work) {
        CHECK(!leaves_traces(work, {key, state}));
        for (const Bytes* secret : {&key, &state}) {
          std::copy_n(secret->begin(), wanted.size(), wanted.begin());
          freed_with_secret = 0;
          host.before_release = [](View memory) {
            if (memmem(memory.data(), memory.size(), wanted.data(), wanted.size()) != nullptr)
              ++freed_with_secret;
          };
          work();
          host.before_release = nullptr;
          CHECK(freed_with_secret == 0);
        }
      };
      Bytes out(67 * 64);
      const auto results = [&](size_t count) { return std::span(out).first(count * hash->digest_size()); };
      check([&] { hash = plain.bind(arguments); });
      check([&] { (void)hash->with_progress([](uint64_t, uint64_t) { return true; }); });
      for (const size_t length : {0, 9, 5500}) {
        INFO(length, " bytes");
        const View message = View(data).first(length);
        check([&] { (void)(*hash)(message); });
        check([&] { (void)Stream(hash->stream().update(message)).digest(); });
        for (const size_t count : {2, 19})
          check([&] { hash->digest_many(std::vector(count, message), results(count)); });
        if (name != "blake3") continue;
        check([&] { hash->xof(message, out); });
        check([&] {
          Stream stream = hash->stream();
          stream.update(message).squeeze(out);
          Stream(stream).squeeze(out);
        });
      }
      check([&] { hash->layout("input=9").digest({.inputs = View(data).first(27)}, results(3)); });
      check([&] { (void)hash->chain(results(1), 3); });
      check([&] { (void)hash->merkle_root(Tree::rfc6962, results(5)); });
    }
  }
}

TEST_CASE("a new key compiles nothing") {
  for (const std::string name : {"blake2s", "blake3", "kmac128"}) {
    const Hash plain = compile(name);
    const auto use = [&](const Bytes& key) {
      const Hash hash = plain.bind({{"key", key}});
      Bytes out(40 * hash.digest_size());
      hash.digest_many(std::vector<View>(40, "message"), out);
      return hash.chain(hash("abc"), 2);
    };
    const Digest first = use(Bytes(32, 1));
    const int64_t before = host.sealed_mappings;
    CHECK(use(Bytes(name == "blake3" ? 32 : 20, 2)) != first);
    CHECK(host.sealed_mappings == before);
  }
}

TEST_CASE("a signal during keyed work leaves no key on either stack") {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  skip("keys in a signal's frame", "a sanitizer moves the stack, and forbids reading another thread's");
  return;
#endif
  // Reading the message raises the signal, at a moment when the key's state is in the registers.
  constexpr size_t size = 1 << 16;
  static void* const page = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  static std::atomic<int> signals = 0;
  struct sigaction action = {}, before = {};
  action.sa_handler = [](int) { ++signals, mprotect(page, size, PROT_READ); };
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGSEGV, &action, &before);

  const View message(page, 300);
  const Bytes key = Random(1).bytes(48);
  for (const std::string backend : {"auto", "scalar", "portable"}) {
    for (const std::string name : {"sha256", "sha3-256", "blake3"}) {
      const Hash hash = compile(name, {.backend = backend});
      const std::vector<Bytes> secrets = secrets_of(spec::parse(name), key);
      const std::vector<View> messages(67, message);
      const Layout layout = hash.layout("secret=48,input=4").with_secret(key);
      Stream stream = hash.hmac_stream(key);
      Bytes out(messages.size() * hash.digest_size());
      const std::vector<std::function<void()>> works = {
          [&] { (void)hash.hmac(key, message); }, [&] { hash.hmac_many(key, messages, out); },
          [&] { hash.pbkdf2(key, message, 3, out); }, [&] { stream.reset(), stream.update(message); },
          [&] { layout.digest({.inputs = message.first(4 * messages.size())}, out); }};
      for (size_t i = 0; i < works.size(); ++i) {
        for (const int flags : {0, static_cast<int>(SS_DISABLE)}) {
          INFO("call ", i, " of ", name, " on ", backend, "; with a stack for signals: ", flags == 0);
          Bytes other_stack(size);
          const stack_t other = {other_stack.data(), flags, other_stack.size()};
          const auto interrupted = [&] {
            sigaltstack(&other, nullptr);
            mprotect(page, size, PROT_NONE);
            works[i]();
          };
          works[i]();
          signals = 0;
          CHECK(!first_run_leaves_traces(interrupted, secrets));
          CHECK(!holds_any(other_stack, secrets));
          CHECK(signals == 1);
        }
      }
    }
  }
  sigaction(SIGSEGV, &before, nullptr);
}

TEST_CASE("a keyed stream wipes itself") {
  const spec::Spec sha256 = spec::parse("sha256");
  const Bytes key = Random(1).bytes(48);
  const auto hasher = std::make_shared<const engine::Hasher>(sha256, engine::settle(sha256, ""));
  alignas(engine::Stream) std::array<uint8_t, sizeof(engine::Stream)> memory{};
  auto* const stream = new (memory.data()) engine::Stream(hasher, key.data(), key.size());
  CHECK(holds_any(memory, secrets_of(sha256, key)));
  stream->~Stream();
  CHECK(!holds_any(memory, secrets_of(sha256, key)));
}

TEST_CASE("the key that streams share wipes itself") {
  for (const char* name : {"sha256", "sha3-256", "blake2b"}) {
    CAPTURE(name);
    const spec::Spec spec = spec::parse(name);
    const Bytes state = Random(1).bytes(spec.state_size()), block = Random(2).bytes(spec.block_size());
    alignas(engine::WipedFraming) std::array<uint8_t, sizeof(engine::WipedFraming)> memory{};
    auto* const key = new (memory.data()) engine::WipedFraming(spec);
    std::ranges::copy(state, key->inner.state.begin());
    std::ranges::copy(state, key->outer.state.begin());
    if (spec.mode().closes()) {
      std::ranges::copy(block, key->inner.block.begin());
      std::ranges::copy(block, key->outer.block.begin());
    }
    CHECK(holds_any(memory, {state}));
    key->~WipedFraming();
    CHECK(!holds_any(memory, {state, block}));
  }
}

}  // namespace hashjit::test
