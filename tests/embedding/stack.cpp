// The calling thread's stack: how much of it a kernel takes, and how tools walk it.
#include <execinfo.h>
#include <sys/time.h>

#include <csignal>

#include "codegen/compile.hpp"
#include "runtime/process.hpp"
#include "runtime/signal_watch.hpp"
#include "tests/embedding/host.hpp"
#include "tests/support/small_stack.hpp"

namespace hashjit::test {
namespace {

std::atomic<void*> landmark = nullptr;  // an address in the test's caller, while the test is hashing
std::atomic<int> backtraces = 0, complete_backtraces = 0;

void take_backtrace(int /*signal*/) {
  if (landmark == nullptr) return;
  std::array<void*, 64> frames{};
  backtrace(frames.data(), frames.size());
  ++backtraces;
  complete_backtraces += std::ranges::count(frames, landmark.load()) != 0 ? 1 : 0;
}

[[gnu::noinline]] void hash_until_sampled(const Hash& hash, size_t chains) {
  Bytes values(chains * hash.digest_size());
  const std::vector<uint64_t> iterations(chains, 1000);
  hash.chain(values, iterations);
  landmark = __builtin_return_address(0);
  while (backtraces < 10) hash.chain(values, iterations);
  landmark = nullptr;
}

// The work gets a thread of its own, whose records count too. Keyed work that was interrupted also wipes
// where a signal's frame may lie, and those bytes don't count.
size_t stack_taken_by(const std::function<void()>& work, bool is_keyed) {
  constexpr uint8_t paint = 0xa5;
  constexpr size_t handler = 2048;
  Bytes stack(size_t{1} << 18, paint);
  size_t wiped = 0;
  on_stack(stack.data(), stack.size(), [&] {
    const runtime::SignalWatch watch;
    work();
    if (is_keyed && watch.may_have_seen_one()) wiped = runtime::signal_frame_size() + handler;
  });
  const size_t taken = stack.end() - std::ranges::find_if(stack, [](uint8_t byte) { return byte != paint; });
  return taken - std::min(taken, wiped);
}

}  // namespace

TEST_CASE("a backtrace from inside a kernel reaches the program") {
#ifdef __SANITIZE_THREAD__
  skip("backtraces from kernels", "ThreadSanitizer puts signals off until a kernel has returned");
#else
  std::array<void*, 1> first{};
  backtrace(first.data(), 1);  // its first call loads a library, which a signal handler must not do
  std::signal(SIGPROF, take_backtrace);
  const itimerval often = {{0, 1000}, {0, 1000}}, never = {};
  setitimer(ITIMER_PROF, &often, nullptr);
  for (const std::string& backend : backends()) {
    if (backend == "opencl") continue;
    // One chain takes general registers, and many take vectors and a realigned frame.
    for (const size_t chains : {1, 64}) {
      INFO(backend, " with ", chains, " chains");
      backtraces = complete_backtraces = 0;
      hash_until_sampled(compile("sha256", {.backend = backend}), chains);
      CHECK(complete_backtraces == backtraces);
    }
  }
  setitimer(ITIMER_PROF, &never, nullptr);
  std::signal(SIGPROF, SIG_IGN);
#endif
}

TEST_CASE("every call leaves room on a stack of 128 KiB for the largest kernel and a signal") {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  skip("the drivers' stack", "a sanitizer moves the stack");
  return;
#endif
  constexpr size_t for_a_signal = size_t{12} * 1024;
  constexpr size_t room = size_t{128} * 1024 - codegen::max_frame_size - for_a_signal;
  // With so few rounds a kernel's own frame is small. Each hash is new, so it also compiles in mid-call.
  for (const std::string name :
       {"sha256,rounds=5", "shake128,rounds=1", "blake2b,rounds=1", "blake3,rounds=1"}) {
    const Hash hash = compile(name);
    constexpr size_t count = 67, size = 3000;
    Bytes data(count * size), out(data.size());
    std::vector<View> messages;
    for (size_t i = 0; i < count; ++i) messages.push_back(View(data).first(i * size / count));
    const std::span<uint8_t> digests = std::span(out).first(count * hash.digest_size());
    const std::vector<size_t> sizes(count, size);
    const std::vector<uint64_t> iterations(count, 100);
    const std::array parts = {Part::constant("tag"), Part::fixed(data, size)};
    const std::vector<std::function<void()>> plain = {
        [&] { hash.digest_many(messages, digests); },
        [&] { hash.digest_fixed(data, size, std::span(data).first(digests.size())); },
        [&] { hash.batch(parts, count, {out.data(), 0, 0, 1}); },
        [&] { hash.chain(digests, iterations); },
        [&] { (void)hash.merkle_root(Tree::rfc6962, data, sizes); },
        [&] { (void)hash.verify(hash.prove(hash(""), 10000, count)); }};
    const std::vector<std::function<void()>> keyed = {
        [&] { hash.hmac_many("key", messages, digests); },
        [&] { hash.pbkdf2_many(messages, messages, 3, digests); },
        [&] { hash.bind({{"hmac_key", "key"}}).batch(parts, count, {out.data(), 0, 0, 1}); },
        [&] { (void)hash.bind({{"hmac_key", "key"}}).merkle_root(Tree::rfc6962, data, sizes); },
        [&] {
          hash.layout("secret=1,input=900")
              .with_secret("k")
              .digest({.inputs = View(data).first(900 * count)}, digests);
        }};
    for (const bool is_keyed : {false, true}) {
      const auto& calls = is_keyed ? keyed : plain;
      for (size_t i = 0; i < calls.size(); ++i) {
        INFO(std::string(is_keyed ? "keyed" : "plain"), " call ", i, " of ", name);
        CHECK(stack_taken_by(calls[i], is_keyed) <= room);
      }
    }
  }
}

TEST_SUITE("slow" * doctest::skip()) {
  TEST_CASE("a layout of equal blocks with many rounds runs on a thread of 128 KiB") {
    static const auto digests_on = [](const char* backend) {
      const std::string a = "counter=8,const=" + std::string(240, 'a'),
                        b = "counter=8,const=" + std::string(240, 'b');
      const std::vector<uint64_t> counters(16, 7);
      Bytes out(16 * 64);
      compile("sha512,rounds=1024", {.backend = backend})
          .layout(a + "," + b + "," + a + "," + b)
          .digest({.counters = counters}, out);
      return out;
    };
    CHECK(in_child([] {
      Bytes found;
      on_small_stack([&] { found = digests_on("auto"); });
      return found == digests_on("portable");
    }));
  }
}

}  // namespace hashjit::test
