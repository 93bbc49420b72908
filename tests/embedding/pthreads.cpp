// What glibc lets a program do to threads: keep them from starting, and unwind them by cancelling.
#include <pthread.h>

#include "tests/embedding/host.hpp"

namespace hashjit::test {

TEST_CASE("where no thread can start, a named count is a status, and every core is this one") {
#ifdef __SANITIZE_THREAD__
  skip("running out of threads", "ThreadSanitizer sets its own stack sizes");
#else
  const Hash two = compile("sha256", {.threads = 2}), all = compile("sha256", {.threads = 0});
  const std::vector<uint64_t> iterations(200, 200);
  Bytes values(200 * 32), carried_on = values;
  pthread_attr_t usual, impossible;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&impossible);
  pthread_attr_setstacksize(&impossible, size_t{1} << 60);
  pthread_setattr_default_np(&impossible);
  const int status = hashjit_chain(two.handle(), values.data(), iterations.data(), 200);
  CHECK(hashjit_chain(all.handle(), carried_on.data(), iterations.data(), 200) == HASHJIT_OK);
  pthread_setattr_default_np(&usual);

  CHECK(status == HASHJIT_NO_RESOURCES);
  CHECK(std::string(hashjit_last_error()).starts_with("can't start a thread: "));
  CHECK(values == Bytes(200 * 32));
  two.chain(values, iterations);
  CHECK(values == carried_on);
#endif
}

TEST_CASE("a thread may be cancelled in any call") {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  skip("pthread_cancel", "a sanitizer loses track of a stack that it unwinds");
#else
  // Each call finds the cancellation waiting, and may act on it at its first system call.
  const auto is_cancelled = [](std::function<void()> call) {
    const auto run = [](void* context) -> void* {
      pthread_cancel(pthread_self());
      (*static_cast<std::function<void()>*>(context))();
      pthread_testcancel();
      return nullptr;
    };
    pthread_t thread{};
    void* result = nullptr;
    return pthread_create(&thread, nullptr, run, &call) == 0 && pthread_join(thread, &result) == 0 &&
           result == PTHREAD_CANCELED;
  };
  const std::vector<uint64_t> iterations(200, 2000);
  Bytes values(200 * 32), expected = values;
  compile("sha256").chain(expected, iterations);
  CHECK(is_cancelled([&] { compile("sha256", {.threads = 2}).chain(values, iterations); }));
  CHECK(values == expected);
  CHECK(is_cancelled([] { (void)compile(fresh_spec(), {.threads = 0, .tuned = true})("abc"); }));
  const ProofOptions cancelling{.progress = [](uint64_t, uint64_t) { return pthread_testcancel(), true; }};
  CHECK(is_cancelled([&] { (void)compile("sha256").prove(Bytes(32), 10, 1, cancelling); }));

  // With helpers at work, a callback acts on it too, and long before this proof could end.
  const ProofOptions cancelling_later{.progress = [](uint64_t done, uint64_t) {
    if (done != 0) pthread_testcancel();
    return true;
  }};
  std::string endless = "hashjit-proof 1\nspec sha256\nstart " + std::string(64, '0') + "\n";
  for (int i = 0; i < 64; ++i) endless += "100000000000 " + std::string(64, '0') + "\n";
  CHECK(is_cancelled(
      [&] { (void)compile("sha256", {.threads = 2}).verify(endless + "end\n", cancelling_later); }));

  // A call that has several steps does them all.
  const Bytes leaves(size_t{32} << 16, 7);
  const std::vector<size_t> sizes(leaves.size() / 32, 32);
  Bytes root(32), expected_root(32);
  const Hash threaded = compile("sha256", {.threads = 2});
  const auto find_root = [&](Bytes& out) {
    hashjit_merkle_root(threaded.handle(), HASHJIT_TREE_RFC6962, leaves.data(), sizes.data(),
                        leaves.size() / 32, out.data());
  };
  find_root(expected_root);
  CHECK(is_cancelled([&] { find_root(root); }));
  CHECK(root == expected_root);
  CHECK(root != Bytes(32));
  CHECK(hashes_rightly(fresh_spec(), {.threads = 2}));
#endif
}

}  // namespace hashjit::test
