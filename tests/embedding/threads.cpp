// Threads and `fork`.
#include <pthread.h>
#include <unistd.h>

#include <latch>
#include <optional>
#include <thread>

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

TEST_CASE("running out of threads is a status, and nothing is written") {
#ifdef __SANITIZE_THREAD__
  skip("running out of threads", "ThreadSanitizer sets its own stack sizes");
#else
  const Hash hash = compile("sha256", {.threads = 2});
  const std::array<uint64_t, 2> iterations = {20000, 20000};
  Bytes values(64);
  pthread_attr_t usual, impossible;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&impossible);
  pthread_attr_setstacksize(&impossible, size_t{1} << 60);
  pthread_setattr_default_np(&impossible);
  const int status = hashjit_chain(hash.handle(), values.data(), iterations.data(), 2);
  pthread_setattr_default_np(&usual);

  CHECK(status == HASHJIT_NO_RESOURCES);
  CHECK(std::string(hashjit_last_error()).starts_with("can't start a thread: "));
  CHECK(values == Bytes(64));
  CHECK(hashjit_chain(hash.handle(), values.data(), iterations.data(), 2) == HASHJIT_OK);
#endif
}

}  // namespace hashjit::test
