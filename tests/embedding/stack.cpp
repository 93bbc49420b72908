// The calling thread's stack: how much of it a kernel takes, and how tools walk it.
#include <execinfo.h>
#include <sys/time.h>

#include <csignal>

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
