// What is planned and compiled, and when: for a single job, under `compile=lazy`, and for long layouts.
#include <cstdlib>
#include <thread>

#include "engine/kernels/cache.hpp"
#include "engine/kernels/payback.hpp"
#include "engine/kernels/providers/native.hpp"
#include "engine/kernels/settings.hpp"
#include "engine/run/hasher.hpp"
#include "engine/uses/status.hpp"
#include "tests/embedding/host.hpp"
#include "tests/support/targets.hpp"

namespace hashjit::test {
namespace {

engine::Payback payback(const std::string& text) {
  const spec::Spec spec = spec::parse(text);
  return engine::payback_of(spec, engine::settle(spec, "").kernels.machine);
}

std::vector<unsigned> limits_planned_for;

std::shared_ptr<const engine::Ladder> watched_ladder(const char* options = "",
                                                     const std::string& text = fresh_spec(64)) {
  const spec::Spec spec = spec::parse(text);
  engine::KernelSettings settings = engine::settle(spec, options).kernels;
  settings.provider.plans = [](const auto& of, const auto& shape, const auto& with) {
    limits_planned_for.push_back(with.lanes);
    return engine::native_provider.plans(of, shape, with);
  };
  limits_planned_for.clear();
  return engine::find_ladder({spec, codegen::Shape::chain(), settings});
}

int64_t kernels_compiled_by(const std::function<void()>& work) {
  const int64_t sealed = host.sealed_mappings;
  work();
  return host.sealed_mappings - sealed;
}

// Each kind of call, with about so many compressions. The result is all that the call wrote.
using Work = std::function<Bytes(const Hash&, size_t blocks)>;

Bytes kept(View bytes) { return {bytes.begin(), bytes.end()}; }
Bytes noise(size_t size) { return Random(size).bytes(size); }

Bytes chains_of(const Hash& hash, size_t count, size_t blocks) {
  Bytes values = noise(count * 32);
  hash.chain(values, std::vector<uint64_t>(count, blocks / count));
  return values;
}

Bytes layout_batch(const Hash& hash, size_t size, size_t blocks) {
  const size_t count = blocks / (size / 64 + 1);
  Bytes out(count * 32);
  hash.layout("input=" + std::to_string(size)).digest({.inputs = noise(count * size)}, out);
  return out;
}

const std::vector<std::pair<std::string, Work>> kinds_of_work = {
    {"digest", [](const Hash& hash, size_t blocks) { return kept(hash(noise(64 * blocks))); }},
    {"stream",
     [](const Hash& hash, size_t blocks) { return kept(hash.stream().update(noise(64 * blocks)).digest()); }},
    {"hmac", [](const Hash& hash, size_t blocks) { return kept(hash.hmac("key", noise(64 * blocks))); }},
    {"one chain", [](const Hash& hash, size_t blocks) { return chains_of(hash, 1, blocks); }},
    {"chains", [](const Hash& hash, size_t blocks) { return chains_of(hash, 32, blocks); }},
    {"short layout", [](const Hash& hash, size_t blocks) { return layout_batch(hash, 20, blocks); }},
    {"long layout", [](const Hash& hash, size_t blocks) { return layout_batch(hash, 2000, blocks); }},
    {"equal messages",
     [](const Hash& hash, size_t blocks) {
       Bytes out(blocks / 8 * 32);
       hash.digest_fixed(noise(blocks / 8 * 500), 500, out);
       return out;
     }},
    {"ragged messages",
     [](const Hash& hash, size_t blocks) {
       const Bytes data = noise(600);
       std::vector<View> messages;
       for (size_t i = 0; i < blocks / 8; ++i) messages.push_back(View(data).first(400 + i % 200));
       Bytes out(messages.size() * 32);
       hash.digest_many(messages, out);
       return out;
     }},
    {"tree",
     [](const Hash& hash, size_t blocks) { return kept(hash.merkle_root(Tree::ssz, noise(32 * blocks))); }},
    {"pbkdf2",
     [](const Hash& hash, size_t blocks) {
       Bytes out(4 * 32);
       hash.pbkdf2("password", "salt", blocks / 4, out);
       return out;
     }},
    {"proof", [](const Hash& hash, size_t blocks) {
       const std::string proof = hash.prove(Bytes(32), blocks / 2, 8);
       CHECK(hash.verify(proof).valid());
       return kept(proof);
     }}};

}  // namespace

TEST_CASE("a ladder plans one lane for a single job, and the rest when it has more") {
  if (skips_without_lanes("planning one lane before the rest")) return;
  const auto ladder = watched_ladder();
  CHECK(limits_planned_for.empty());
  const engine::Kernel& single = ladder->for_jobs(1);
  CHECK(limits_planned_for == std::vector<unsigned>{1});
  CHECK(ladder->for_jobs(1000).lanes() > 1);
  CHECK(limits_planned_for == std::vector<unsigned>{1, 0});
  CHECK(ladder->report().back().plan == single.report().plan);
  CHECK(kernels_compiled_by([&] { CHECK(&ladder->for_jobs(1) == &single); }) == 0);
  CHECK(limits_planned_for.size() == 2);

  const auto wide_first = watched_ladder();
  CHECK(wide_first->for_jobs(1000).lanes() > 1);
  CHECK(wide_first->for_jobs(1).lanes() == 1);
  CHECK(wide_first->choice(0).plan.lanes() == wide_first->lanes_for(1000));
  CHECK(wide_first->choice(wide_first->rung_count() - 1).plan.lanes() == 1);
  CHECK(limits_planned_for == std::vector<unsigned>{0});
}

TEST_CASE("a host that warms up with one job and then forbids allocating still gets its batches") {
  const std::string spec = fresh_spec();
  const Hash hash = compile(spec);
  (void)chains_of(hash, 1, 1);
  Bytes values = noise(2 * 32);
  const std::array<uint64_t, 2> iterations = {5, 5};
  host.allocations_allowed = host.allocations.load();
  const int status = hashjit_chain(hash.handle(), values.data(), iterations.data(), 2);
  host.allocations_allowed = INT64_MAX;
  CHECK(status == HASHJIT_OK);
  CHECK(values == chains_of(compile(spec, {.backend = "portable"}), 2, 10));
}

TEST_CASE("the engine's own shapes are the layouts that their texts give") {
  using Use = engine::Hasher::Use;
  const spec::Spec spec = spec::parse("sha256");
  const auto layout = [&](const std::string& text) { return codegen::parse_shape(spec, "layout:" + text); };
  CHECK(shape_for(spec, Use::hmac_outer) == layout("midstate=64,input=32"));
  CHECK(shape_for(spec, Use::bitcoin_nodes) == layout("input=64/digest"));
  CHECK(shape_for(spec, Use::tagged_nodes) == layout("const=01,input=64"));
  CHECK(shape_for(spec, Use::plain_nodes) == layout("input=64"));
  CHECK(engine::hmac_shape(spec, 5) == layout("midstate=64,input=5/midstate=64,digest"));
}

TEST_CASE("a lazy ladder goes from portable code to one lane, and then to all") {
  const std::string spec = fresh_spec(20);
  const auto ladder = watched_ladder("compile=lazy", spec);
  CHECK(ladder->for_jobs(100).portable());
  CHECK(limits_planned_for.empty());
  ladder->expect(payback(spec).one_lane);
  // Only announced work counts, however many jobs ask for a kernel.
  CHECK(!ladder->for_jobs(payback(spec).lanes).portable());
  CHECK(ladder->rung_count() == 0);
  CHECK(limits_planned_for == std::vector<unsigned>{1});
  ladder->expect(payback(spec).lanes);
  const engine::Kernel& wide = ladder->for_jobs(100);
  CHECK(wide.lanes() > 1);
  // The last jobs stay on the wide kernel until its spare lanes have cost enough.
  CHECK(&ladder->narrower(1, wide, 1000) == &wide);
  CHECK(ladder->narrower(1, wide, 4 * payback(spec).lanes).lanes() == 1);
  // An eager ladder shares the kernels.
  const engine::KernelKey& key = ladder->key();
  engine::KernelSettings eager = key.settings;
  eager.lazy = false;
  CHECK(&engine::find_ladder({key.spec, key.shape, eager})->for_jobs(100) == &wide);
}

TEST_CASE("a total that is foreseen counts only where it repays a kernel by itself") {
  const std::string spec = fresh_spec(20);
  const auto ladder = watched_ladder("compile=lazy", spec);
  const auto enough = static_cast<double>(payback(spec).one_lane);
  ladder->foresee(enough - 1);
  ladder->expect(enough - 1);
  CHECK(ladder->for_jobs(1).portable());
  ladder->foresee(enough);
  CHECK(!ladder->for_jobs(1).portable());
}

TEST_CASE("lazy work of every kind is right before, while and after it compiles") {
  for (const auto& kind : kinds_of_work) {
    INFO(kind.first);
    const Work& work = kind.second;
    const std::string spec = fresh_spec(20);
    const Hash lazy = compile(spec, {.compile = "lazy"}), portable = compile(spec, {.backend = "portable"});
    constexpr size_t little = 256;
    const Bytes expected = work(portable, little);
    const auto repeat = [&](size_t times) {
      for (size_t i = 0; i < times; ++i) CHECK(work(lazy, little) == expected);
    };
    // Keyed work compiles at once, and needs no more kernels for as long as its calls stay alike.
    const bool is_keyed = kind.first == "hmac" || kind.first == "pbkdf2";
    CHECK((kernels_compiled_by([&] { repeat(2); }) != 0) == is_keyed);
    CHECK((kernels_compiled_by([&] { repeat(2 * payback(spec).one_lane / little); }) == 0) == is_keyed);
    repeat(2 * payback(spec).lanes / little);
    CHECK(kernels_compiled_by([&] { repeat(2); }) == 0);
  }
}

TEST_CASE("a hash is lazy unless it is told otherwise, or the tests are") {
  const spec::Spec spec = spec::parse("sha256");
  CHECK(!engine::settle(spec, "").kernels.lazy);
  unsetenv("HASHJIT_STRICT");
  const bool is_lazy = engine::settle(spec, "").kernels.lazy;
  const bool is_eager_on_request = !engine::settle(spec, "compile=eager").kernels.lazy;
  const Hash hash = compile(fresh_spec());
  setenv("HASHJIT_STRICT", "1", 1);
  CHECK(is_lazy);
  CHECK(is_eager_on_request);
  CHECK(kernels_compiled_by([&] { (void)hash("abc"); }) == 0);
}

TEST_CASE("small batches of short messages earn their lanes too") {
  const std::string spec = fresh_spec(20);
  const Hash hash = compile(spec, {.compile = "lazy"});
  const std::vector<View> messages = {"a", "b", "c", "d", "e", "f", "g", "h"};
  Bytes out(messages.size() * 32);
  for (size_t i = payback(spec).lanes / messages.size() + 1; i != 0; --i) hash.digest_many(messages, out);
  const engine::Hasher& hasher = engine::hasher_of(hash.handle());
  CHECK(hasher.break_even().too_few_blocks(messages.size()) != 0);
}

TEST_CASE("a large first call compiles at once") {
  for (const auto& kind : kinds_of_work) {
    INFO(kind.first);
    const std::string spec = fresh_spec(20);
    const size_t much = 4 * payback(spec).lanes;
    Bytes found;
    CHECK(kernels_compiled_by([&] { found = kind.second(compile(spec, {.compile = "lazy"}), much); }) >= 1);
    CHECK(kind.second(compile(spec), much) == found);
  }

  // The stand-in doesn't start on a long message: the compiled kernel is the first to see it.
  static std::atomic<uint64_t> longest_call = 0;
  static codegen::KernelFunction compiled = nullptr;
  const spec::Spec spec = spec::parse(fresh_spec());
  engine::KernelSettings settings = engine::settle(spec, "compile=lazy").kernels;
  settings.provider.generate = [](const auto& of, const auto& shape, const auto& choice, auto extras) {
    engine::Generated code = engine::generate_native(of, shape, choice, extras);
    compiled = std::exchange(code.function, [](const codegen::Lane* lanes, uint64_t count) {
      longest_call = count;
      engine::call_generated(compiled, lanes, count);
    });
    return code;
  };
  Bytes value(32);
  const codegen::Lane lane{.output = value.data()};
  engine::find_ladder({spec, codegen::Shape::chain(), settings})->for_jobs(1)(&lane, 100000);
  CHECK(longest_call == 100000);
}

TEST_CASE("a named backend and explain compile in spite of compile=lazy") {
  const Hash named = compile(fresh_spec(), {.backend = "scalar", .compile = "lazy"});
  CHECK(kernels_compiled_by([&] { (void)named("abc"); }) == 1);
  CHECK(kernels_compiled_by([] { (void)compile(fresh_spec(), {.compile = "eager"})("abc"); }) == 1);

  const std::string spec = fresh_spec();
  const Hash lazy = compile(spec, {.compile = "lazy"});
  CHECK(lazy.explain("chain").find("portable") == std::string::npos);
  CHECK(kernels_compiled_by([&] { (void)chains_of(lazy, 37, 2 * payback(spec).lanes); }) == 0);
}

TEST_CASE("threads that share a lazy hash compile its kernel once") {
  const std::string spec = fresh_spec(20);
  const Hash hash = compile(spec, {.compile = "lazy"});
  const Bytes message = noise(100);
  const Digest expected(portable_digest(spec::parse(spec), message));
  std::atomic<int> wrong = 0;
  const auto work = [&] {
    for (size_t i = payback(spec).one_lane; i != 0; --i) wrong += hash(message) != expected;
  };
  CHECK(kernels_compiled_by([&] { const std::jthread a(work), b(work), c(work); }) == 1);
  CHECK(wrong == 0);
}

TEST_CASE("a lazy hash that can't compile goes on with portable code") {
  const std::string spec = fresh_spec();
  const Bytes message = noise(64 * payback(spec).one_lane);
  const Digest expected(portable_digest(spec::parse(spec), message));
  const Hash hash = compile(spec, {.compile = "lazy"});
  Digest out = hash("");
  host.allocations_allowed = host.allocations.load();
  const int status = hashjit_digest(hash.handle(), message.data(), message.size(), out.data());
  host.allocations_allowed = INT64_MAX;
  CHECK(status == HASHJIT_OK);
  CHECK(out == expected);
  host.refuses_execution = true;
  out = hash(message);
  host.refuses_execution = false;
  CHECK(out == expected);
}

TEST_CASE("a tree's long message compiles only lanes, and short ones then earn their own kernel") {
  if (skips_without_lanes("a tree's lanes before its one lane")) return;
  const std::string spec = "blake3,rounds=2";
  const Hash hash = compile(spec, {.compile = "lazy"}), portable = compile(spec, {.backend = "portable"});
  const Bytes message = noise(64 * payback(spec).lanes);
  const Digest expected = portable(message), of_abc = portable("abc");
  CHECK(kernels_compiled_by([&] { CHECK(hash(message) == expected); }) == 1);
  const auto short_messages = [&] {
    for (size_t i = payback(spec).one_lane; i != 0; --i) CHECK(hash("abc") == of_abc);
  };
  CHECK(kernels_compiled_by(short_messages) == 1);
  CHECK(kernels_compiled_by(short_messages) == 0);
}

TEST_CASE("a long BLAKE3 stream compiles one kernel, whatever its last updates") {
  // No other test has a limit of so many lanes, so the kernels are new.
  const Hash hash = compile("blake3", {.lanes = 77, .compile = "lazy"});
  const Bytes piece = noise(size_t{64} << 10);
  const auto digest_by = [&](const Hash& by) {
    Stream stream = by.stream();
    for (size_t size = 0; size < 2 * 64 * payback("blake3").all(); size += piece.size()) stream.update(piece);
    for (const size_t size : {17000, 9000, 3000, 100}) stream.update(View(piece).first(size));
    return stream.digest();
  };
  const Digest expected = digest_by(compile("blake3", {.backend = "portable"}));
  CHECK(kernels_compiled_by([&] { CHECK(digest_by(hash) == expected); }) == 1);
}

TEST_CASE("a BLAKE3 stream of short updates earns the kernel of one lane in the end") {
  const Hash hash = compile("blake3", {.lanes = 78, .compile = "lazy"});
  const Bytes piece = noise(5000);
  const uint64_t due = payback("blake3").all();
  Stream stream = hash.stream();
  for (size_t size = 0; size < 32 * 64 * due; size += piece.size()) stream.update(piece);
  CHECK(kernels_compiled_by([&] {
          for (uint64_t i = 0; i < 2 * due; ++i) (void)hash("abc");
        }) == 0);
}

TEST_CASE("once its blocks are explained, a tree compiles nothing for a long message or a long output") {
  const Hash hash = compile("blake3,rounds=3");
  CHECK(!hash.explain("blocks").empty());
  const Bytes message = noise(70'000);
  Bytes out(5000);
  CHECK(kernels_compiled_by([&] {
          for (const size_t size : {33, 200, 5000}) hash.xof(message, std::span(out).first(size));
        }) == 0);
}

TEST_CASE("a long layout compiles no kernel of its own, and once explained allocates nothing") {
  const Hash hash = compile(fresh_spec());
  CHECK(!hash.explain("blocks").empty());
  const Layout layout = hash.layout("const=01,input=5000");
  CHECK(kernels_compiled_by([&] {
          CHECK(hash.explain("layout:const=01,input=5000").find("a long layout") != std::string::npos);
        }) == 0);
  const Bytes inputs = noise(70 * 5000);
  Bytes out(70 * 32);
  const int64_t allocations = host.allocations, locks = host.locks;
  for (size_t count = 1; count <= 70; ++count)
    layout.digest({.inputs = View(inputs).first(count * 5000)}, std::span(out).first(count * 32));
  const int64_t new_allocations = host.allocations - allocations, new_locks = host.locks - locks;
  CHECK(new_allocations == 0);
  CHECK(new_locks == 0);
}

}  // namespace hashjit::test
