// What the library allocates, what it keeps, and what it does when there is no more.
#include <malloc.h>
#include <unistd.h>

#include <cstdio>

#include "engine/kernels/cache.hpp"
#include "tests/embedding/host.hpp"

namespace hashjit::test {
namespace {

int64_t peak_bytes_of(const std::function<void()>& work) {
  const int64_t before = host.most_bytes_held = host.bytes_held.load();
  work();
  return host.most_bytes_held - before;
}

void check_memory_stays_flat(int specs) {
  const std::string held_spec = fresh_spec();
  const Hash held = compile(held_spec);
  const Digest expected = held("abc");
  // mallinfo2 also sees what asmjit takes with malloc.
  const auto bytes_after = [](size_t count) {
    for (size_t i = 0; i < count; ++i) (void)compile(fresh_spec())("abc");
    return std::pair(host.bytes_held.load(), static_cast<int64_t>(mallinfo2().uordblks));
  };
  const auto full = bytes_after(2 * engine::cached_ladders), later = bytes_after(specs);
  CHECK(later.first - full.first < 8192);
  CHECK(later.second - full.second < 131072);
  CHECK(held("abc") == expected);
  CHECK(compile(held_spec)("abc") == expected);
}

// Of segments with one iteration, made as it is read.
uint64_t verify_long_proof(const Hash& hash, uint64_t segments) {
  Digest value(32);
  uint64_t made = 0;
  const auto read = [&](std::span<char> buffer) -> size_t {
    if (made++ > segments + 1) return 0;
    std::string line = "end\n";
    if (made == 1) line = "hashjit-proof 1\nspec sha256\nstart " + value.hex() + "\n";
    if (made > 1 && made <= segments + 1) line = "1 " + (value = hash(value)).hex() + "\n";
    return line.copy(buffer.data(), buffer.size());
  };
  return hash.verify_from(read, {}).segments;
}

void check_proof_memory(uint64_t segments) {
  const Hash hash = compile("sha256");
  CHECK(!hash.explain("chain").empty());
  CHECK(verify_long_proof(hash, 10) == 10);
  const int64_t few = peak_bytes_of([&] { CHECK(verify_long_proof(hash, 10000) == 10000); });
  CHECK(peak_bytes_of([&] { CHECK(verify_long_proof(hash, segments) == segments); }) <= few + 4096);
}

// Goes through the C interface alone, and stops at the first failure.
int use_everything(const char* spec, std::array<uint8_t, 32>& result, bool& half_written) {
  constexpr size_t count = 5;
  const std::array<uint64_t, count> iterations = {9000, 9000, 1, 2, 3};
  std::array<uint8_t, count * 32> values{};
  std::array<uint8_t, 32> root{};
  std::array<uint8_t, 256> saved{};
  size_t saved_size = saved.size();
  hashjit_hash* hash = nullptr;
  hashjit_stream* stream = nullptr;
  const hashjit_write discard = [](void*, const char*, size_t) { return 0; };

  int status = hashjit_compile(spec, "threads=2", &hash);
  if (status == HASHJIT_OK) status = hashjit_chain(hash, values.data(), iterations.data(), count);
  half_written = status != HASHJIT_OK && values != decltype(values){};
  if (status == HASHJIT_OK) status = hashjit_stream_new(hash, &stream);
  if (status == HASHJIT_OK) status = hashjit_stream_export(stream, saved.data(), &saved_size);
  if (status == HASHJIT_OK) status = hashjit_prove(hash, values.data(), 4, 2, nullptr, discard, nullptr);
  if (status == HASHJIT_OK)
    status = hashjit_merkle_root(hash, HASHJIT_TREE_SOLANA, values.data(), nullptr, count, root.data());
  if (status == HASHJIT_OK) status = hashjit_pbkdf2(hash, root.data(), 32, "", 0, 2, result.data(), 32);
  hashjit_free(hash);
  hashjit_stream_free(stream);
  return status;
}

}  // namespace

TEST_CASE("after first use, hashing takes no lock and allocates nothing") {
  for (const char* backend : {"auto", "portable"}) {
    const Hash hash = compile("sha224", {.backend = backend});
    Stream stream = hash.stream();
    constexpr size_t count = 50001;
    const Bytes data(count * 28);
    Bytes out(data.size());
    const std::vector<const void*> pointers(1001, data.data());
    const std::vector<size_t> sizes(1001, 300);
    const std::vector<uint64_t> iterations(11, 100);
    const std::vector<uint64_t> offsets = {0, 5, 5, 300, 301, 999};
    const auto work = [&] {
      hash.digest_packed(data, offsets, std::span(out).first(5 * 28));
      stream.update(hash(data)).update(hash.hmac("key", stream.digest()));
      hash.digest_fixed(data, 28, out);
      hash.digest_fixed(out, 28, out);
      hash.chain(std::span(out).first(11 * 28), iterations);
      hash.pbkdf2("password", "salt", 5, std::span(out).first(100));
      return hashjit_digest_many(hash.handle(), pointers.data(), sizes.data(), sizes.size(), out.data()) |
             hashjit_hmac_many(hash.handle(), "key", 3, pointers.data(), sizes.data(), sizes.size(),
                               out.data());
    };
    const int64_t locks_at_first = host.locks;
    work();
    const int64_t allocations = host.allocations, locks = host.locks;
    const int status = work();
    const int64_t new_allocations = host.allocations - allocations, new_locks = host.locks - locks;
    CHECK(status == HASHJIT_OK);
    CHECK(locks > locks_at_first);
    CHECK(new_allocations == 0);
    CHECK(new_locks == 0);
  }
}

TEST_CASE("after one digest, a digest of any size takes no lock and allocates nothing") {
  const Bytes data(300);
  for (const char* name : {"sha256", "md5", "sha512"}) {
    const Hash hash = compile(name);
    Digest out = hash("");
    const int64_t allocations = host.allocations, locks = host.locks;
    for (size_t size = 0; size <= data.size(); ++size) out = hash(View(data).first(size));
    const int64_t new_allocations = host.allocations - allocations, new_locks = host.locks - locks;
    CHECK(out == Digest(portable_digest(spec::parse(name), data)));
    CHECK(new_allocations == 0);
    CHECK(new_locks == 0);
  }
}

TEST_CASE("memory doesn't grow with a threaded batch or a tree") {
  const Hash hash = compile("sha256,rounds=8", {.threads = 2});
  Bytes data(400000 * 32);
  const auto work = [&](size_t count) {
    const std::span<uint8_t> values = std::span(data).first(count * 32);
    hash.digest_fixed(values, 32, values);
    (void)hash.merkle_root(Tree::ssz, values);
  };
  work(100000), work(400000);
  const int64_t small = peak_bytes_of([&] { work(100000); });
  CHECK(peak_bytes_of([&] { work(400000); }) <= small + 4096);
}

TEST_CASE("the cache is bounded, and a held hash stays valid") { check_memory_stays_flat(1000); }
TEST_CASE("a long proof takes no more memory than a short one") { check_proof_memory(50000); }

TEST_SUITE("slow" * doctest::skip()) {
  TEST_CASE("100,000 specs leave memory flat") { check_memory_stays_flat(100000); }
  TEST_CASE("a million segments take no more memory than ten thousand") { check_proof_memory(1000000); }
}

TEST_CASE("streams and layouts outlive their hash") {
  const std::string spec = fresh_spec();
  Stream stream = compile(spec).stream();
  const Layout layout = compile(spec).layout("input=3");
  for (size_t i = 0; i < 2 * engine::cached_ladders; ++i) (void)compile(fresh_spec())("");
  Digest out(32);
  layout.digest({.inputs = "abc"}, out);
  CHECK(out == compile(spec)("abc"));
  CHECK(stream.update("abc").digest() == out);
}

TEST_CASE("running out of memory is a status, wherever it happens, and the library prints nothing") {
  std::FILE* const printed = std::tmpfile();
  std::fflush(nullptr);
  const std::array<int, 2> saved = {dup(STDOUT_FILENO), dup(STDERR_FILENO)};
  dup2(fileno(printed), STDOUT_FILENO), dup2(fileno(printed), STDERR_FILENO);

  std::string faults;
  int failures = 0;
  for (int64_t allowed = 0;; allowed += 1 + allowed / 24) {
    const std::string spec = fresh_spec();
    std::array<uint8_t, 32> result{}, again{};
    bool half_written = false;
    host.allocations_allowed = host.allocations + allowed;
    const int status = use_everything(spec.c_str(), result, half_written);
    host.allocations_allowed = INT64_MAX;
    const std::string place = " after " + std::to_string(allowed) + " allocations; ";
    if (half_written) faults += "half written" + place;
    if (status != HASHJIT_OK && status != HASHJIT_NO_RESOURCES) faults += hashjit_last_error() + place;
    if (use_everything(spec.c_str(), again, half_written) != HASHJIT_OK) faults += "no recovery" + place;
    if (compile(spec).explain("chain").find("fallback") != std::string::npos)
      faults += "a lasting fallback" + place;
    if (status == HASHJIT_OK && result != again) faults += "a wrong result" + place;
    if (status == HASHJIT_OK) break;
    ++failures;
  }

  std::fflush(nullptr);
  dup2(saved[0], STDOUT_FILENO), dup2(saved[1], STDERR_FILENO);
  close(saved[0]), close(saved[1]);
  CHECK(lseek(fileno(printed), 0, SEEK_END) == 0);
  std::fclose(printed);
  CHECK(faults == "");
  CHECK(failures > 20);
}

TEST_CASE("a call that fails leaves its streams as they were") {
  const Bytes data = Random(1).bytes(700 + (2 << 20));
  const View first = View(data).first(700), rest = View(data).subspan(700);
  const Hash plain = compile("blake3");
  for (const char* compiling : {"eager", "lazy"}) {
    const Hash hash = compile("blake3", {.threads = 2, .compile = compiling});
    const auto until_it_succeeds = [](const std::function<void()>& call, const std::function<void()>& check) {
      for (int64_t allowed = 0;; allowed += 1 + allowed / 8) {
        host.allocations_allowed = host.allocations + allowed;
        try {
          call();
          host.allocations_allowed = INT64_MAX;
          return allowed;
        } catch (const std::exception&) {
          host.allocations_allowed = INT64_MAX;
          check();
        }
      }
    };
    Stream one = hash.stream(), keyed = hash.hmac_stream("key");
    one.update(first), keyed.update(first);
    Stream other = one;
    CHECK(until_it_succeeds([&] { one.update(rest); }, [&] { CHECK(one.digest() == plain(first)); }) > 2);
    CHECK(one.digest() == plain(data));

    const auto are_unchanged = [&] {
      CHECK(keyed.digest() == plain.hmac("key", first));
      CHECK(other.digest() == plain(first));
    };
    CHECK(until_it_succeeds([&] { Stream::update_many({{&keyed, &other}}, {{rest, rest}}); }, are_unchanged) >
          2);
    CHECK(keyed.digest() == plain.hmac("key", data));
    CHECK(other.digest() == plain(data));

    const Bytes before(data.begin(), data.begin() + 300 * 2048);
    Bytes in_place = before, digests(300 * 32);
    const std::span<uint8_t> start = std::span(in_place).first(digests.size());
    CHECK(until_it_succeeds([&] { hash.digest_fixed(in_place, 2048, start); },
                            [&] { CHECK(in_place == before); }) > 0);
    plain.digest_fixed(before, 2048, digests);
    CHECK(std::ranges::equal(start, digests));

    Bytes output(1000), expected(1000);
    CHECK(until_it_succeeds([&] { one.squeeze(output); }, [&] { CHECK_NOTHROW(one.update("")); }) > 0);
    plain.xof(data, expected);
    CHECK(output == expected);

    Bytes both(1000), further(1500);
    CHECK(until_it_succeeds([&] { Stream::squeeze_many({{&one, &other}}, both); },
                            [&] { CHECK_NOTHROW(other.update("")); }) > 0);
    plain.xof(data, further);
    CHECK(std::ranges::equal(View(both).first(500), View(further).last(500)));
    CHECK(std::ranges::equal(View(both).last(500), View(further).first(500)));
  }
}

TEST_CASE("what a C callback throws doesn't cross the interface") {
  CHECK(hashjit_backends([](void*, const char*, size_t) -> int { throw 1; }, nullptr) == HASHJIT_CANCELLED);
}

}  // namespace hashjit::test
