// Looks for key material on the stack and in the registers of a thread that has just used a key.
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <optional>
#include <set>

#include "engine/uses/status.hpp"
#include "engine/uses/stream.hpp"
#include "runtime/traces.hpp"
#include "tests/embedding/host.hpp"
#include "tests/support/sized_program.hpp"

namespace hashjit::test {
namespace {

// The key, the padded keys and the states after them.
std::vector<Bytes> secrets_of(const spec::Spec& spec, const Bytes& key) {
  std::vector<Bytes> secrets = {key};
  if (key.size() > spec.block_size()) secrets.push_back(portable_digest(spec, key));
  const Bytes used = secrets.back();
  for (const uint8_t pad : {0x36, 0x5c}) {
    Bytes block(spec.block_size(), pad), state(spec.state_size());
    for (size_t i = 0; i < used.size(); ++i) block[i] ^= used[i];
    spec::initial_state(spec, state.data());
    spec::compress(spec, state.data(), block.data(), 1);
    block.resize(used.size());
    state.resize(state.size() - spec.mode().mode_bytes());
    secrets.insert(secrets.end(), {block, state});
  }
  return secrets;
}

// Any four aligned bytes of a secret, in either order, since kernels swap and transpose words.
bool holds_any(View memory, const std::vector<Bytes>& secrets) {
  const auto word_at = [](const uint8_t* bytes) {
    uint32_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  };
  std::set<uint32_t> words;
  for (const Bytes& secret : secrets) {
    for (size_t at = 0; at + 4 <= secret.size(); at += 4) {
      words.insert({word_at(&secret[at]), __builtin_bswap32(word_at(&secret[at]))});
    }
  }
  const uint8_t* const last = memory.data() + memory.size() - 4;
  for (const uint8_t* at = memory.data(); at <= last; ++at) {
    if (*at != 0 && words.contains(word_at(at))) return true;
  }
  return false;
}

enum class Stage : uint8_t { working, idle, interrupted, dismissed };
std::atomic<Stage> stage;

// The thread spins once its work is done, so that nothing covers the traces. A signal then makes the kernel
// write its registers to its stack.
bool first_run_leaves_traces(std::function<void()> work, const std::vector<Bytes>& secrets) {
  Bytes stack(size_t{1} << 18);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  std::signal(SIGUSR1, [](int) { stage = Stage::interrupted; });
  stage = Stage::working;
  // A new thread inherits its maker's registers.
  runtime::wipe_traces(0);
  pthread_t thread{};
  const auto body = [](void* argument) -> void* {
    (*static_cast<std::function<void()>*>(argument))();
    for (stage = Stage::idle; stage != Stage::dismissed;) {
    }
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, body, &work) == 0);
  while (stage != Stage::idle) usleep(100);
  const bool on_stack = holds_any(stack, secrets);
  pthread_kill(thread, SIGUSR1);
  while (stage != Stage::interrupted) usleep(100);
  const bool in_registers = holds_any(stack, secrets);
  stage = Stage::dismissed;
  pthread_join(thread, nullptr);
  return on_stack || in_registers;
}

bool leaves_traces(const std::function<void()>& work, const std::vector<Bytes>& secrets) {
  work();  // compiles the kernels
  return first_run_leaves_traces(work, secrets);
}

}  // namespace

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
