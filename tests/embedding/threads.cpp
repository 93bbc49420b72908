// Threads and `fork`.
#include <unistd.h>

#include <latch>
#include <optional>
#include <thread>

#include "engine/kernels/providers/native.hpp"
#include "engine/run/call.hpp"
#include "engine/uses/status.hpp"
#include "tests/embedding/host.hpp"

namespace hashjit::test {

TEST_CASE("many threads share one hash while its kernels compile") {
  constexpr size_t thread_count = 8;
  const Bytes data = Random(1).bytes(20000 * 32);
  const auto work = [&](const Hash& hash, size_t thread) {
    const size_t count = 1 + 5 * thread;
    Bytes out(data.size()), values(data.begin(), data.begin() + static_cast<ptrdiff_t>(32 * count)),
        key(32 * count);
    hash.digest_fixed(data, 32, out);
    hash.chain(values, std::vector<uint64_t>(count, 700));
    hash.pbkdf2("password", "salt", 3, key);
    Stream stream = hash.hmac_stream(key);
    stream.update(out).update(values).update(hash.merkle_root(Tree::rfc6962, values));
    return hash.verify(hash.prove(stream.digest(), 20000, 9)).end;
  };

  const std::string spec = fresh_spec(20);
  const Hash shared = compile(spec, {.threads = 2});
  std::vector<Digest> results(thread_count);
  std::latch ready(thread_count);
  std::vector<std::jthread> threads;
  for (size_t i = 0; i < thread_count; ++i) {
    threads.emplace_back([&, i] {
      ready.arrive_and_wait();
      results[i] = work(shared, i);
    });
  }
  threads.clear();
  for (size_t i = 0; i < thread_count; ++i)
    CHECK(results[i] == work(compile(spec, {.backend = "portable"}), i));
}

TEST_CASE("each thread has its own last error") {
  CHECK(hashjit_digest(nullptr, "", 0, nullptr) == HASHJIT_BAD_INPUT);
  std::string before, after;
  std::jthread([&] {
    before = hashjit_last_error();
    hashjit_stream_reset(nullptr);
    after = hashjit_last_error();
  }).join();
  CHECK(before.empty());
  CHECK(after == "stream is null");
  CHECK(std::string(hashjit_last_error()) == "hash is null");
}

TEST_CASE("parent and child both compile, hash and free after fork, while another thread compiles") {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  skip("fork beside a compiling thread", "a sanitizer's own allocator isn't safe across it");
#else
  std::atomic<int> compiled = 0, wrong = 0;
  const std::jthread compiler([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++compiled) wrong += hashes_rightly(fresh_spec(64)) ? 0 : 1;
  });
  for (int i = 0; i < 12; ++i) {
    std::optional<Hash> inherited = compile(fresh_spec());
    const Digest before = (*inherited)("abc");
    for (const int seen = compiled; compiled == seen;) std::this_thread::yield();
    CHECK(in_child([&] {
      alarm(600);  // a child that waits for a lost lock fails, and doesn't hang
      const bool same = (*inherited)("abc") == before;
      inherited.reset();
      // Enough to push the inherited kernels out of the cache, and reuse their pages.
      for (int n = 0; n < (i == 0 ? 80 : 0); ++n) (void)compile(fresh_spec())("abc");
      return same && hashes_rightly(fresh_spec(), {.threads = 2});
    }));
    CHECK((*inherited)("abc") == before);
    CHECK(hashes_rightly(fresh_spec()));
  }
  CHECK(wrong == 0);
#endif
}

TEST_CASE("a call doesn't wait for a thread that gets no core") {
  const Bytes data = Random(1).bytes(4 << 20);
  const Hash two = compile("blake3", {.threads = 2});
  const Digest expected = compile("blake3")(data);
  alarm(600);  // A call that waits fails, and doesn't hang.
  host.only_thread_with_a_core = gettid();
  const Digest found = two(data);
  host.only_thread_with_a_core = 0;
  alarm(0);
  CHECK(found == expected);
}

TEST_CASE("lanes fill before threads start, and a quota counts") {
  const Hash hash = compile("md5");
  const engine::Ladder& ladder = engine::hasher_of(hash.handle()).ladder(engine::Hasher::Use::chain);
  const size_t lanes = ladder.lanes_for(1000);
  const unsigned cores = runtime::core_count(runtime::no_quota);
  const auto threads = [&](engine::ThreadBudget budget, size_t jobs) {
    const spec::Spec md5 = spec::parse("md5");
    engine::Settings settings = engine::settle(md5, "");
    settings.threads = budget;
    return engine::Call({md5, settings}, {.ladder = &ladder, .jobs = jobs, .blocks = 1e12}).threads();
  };
  // Half of the lanes get a core of their own only where they are nearly as efficient as all of them.
  const bool halves_pay = lanes > 1 && ladder.cost_of_each(lanes / 2) <= 1.5 * ladder.cost_of_each(lanes);
  CHECK(threads({.asked = 0, .quota = 2}, lanes) == (halves_pay ? std::min(cores, 2U) : 1));
  CHECK(threads({.asked = 0}, 1) == 1);
  CHECK(threads({.asked = 0, .quota = 2}, 2 * lanes) == std::min(cores, 2U));
  CHECK(threads({.asked = 0, .quota = 1}, 100 * lanes) == 1);
  CHECK(threads({.asked = 64, .quota = 1}, 3 * lanes) == 3);
  CHECK(threads({.asked = 5, .quota = 1}, 100 * lanes) == 5);
}

TEST_CASE("a slow compile holds up only those who need its kernel") {
  static std::latch begun(1), may_end(1);
  const spec::Spec spec = spec::parse(fresh_spec());
  engine::Settings settings = engine::settle(spec, "");
  static const pid_t parent = getpid();
  settings.kernels.provider.generate = [](const auto& of, const auto& shape, const auto& choice,
                                          auto extras) {
    if (getpid() == parent && shape == codegen::Shape::blocks()) begun.count_down(), may_end.wait();
    return engine::generate_native(of, shape, choice, extras);
  };
  const engine::Hasher slow(spec, settings);
  std::array<const engine::Kernel*, 2> found{};
  std::jthread first([&] { found[0] = &slow.single(); });
  begun.wait();
  std::jthread second([&] { found[1] = &slow.single(); });

  alarm(600);  // a call that waits for the compile fails, and doesn't hang
  const Hash other = compile(fresh_spec());
  CHECK(other.verify(other.prove(Bytes(32), 10, 2)).valid());
  CHECK(other.import_state(other.stream().export_state()).digest() == other(""));
  CHECK(!slow.ladder(engine::Hasher::Use::chain).for_jobs(1).portable());
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  skip("fork beside a slow compile", "a sanitizer's own allocator isn't safe across it");
#else
  CHECK(in_child([&] { return alarm(600), !slow.single().portable(); }));
#endif
  alarm(0);
  may_end.count_down();
  first.join(), second.join();
  CHECK(found[0] == found[1]);
}

}  // namespace hashjit::test
