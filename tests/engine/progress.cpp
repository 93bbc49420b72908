// Following and cancelling long calls.
#include <thread>

#include "tests/engine/support.hpp"

namespace hashjit::test {
namespace {

const std::string cancelled = "5: the progress callback cancelled the call";

// Each call leaves its result in `out`, and is several slices long.
std::vector<std::function<void(const Hash&, Bytes&)>> long_calls(const Bytes& data) {
  const auto pieces = [&](size_t size) {
    std::vector<View> views;
    for (size_t at = 0; at + size <= data.size(); at += size) views.emplace_back(&data[at], size - at % 3);
    return views;
  };
  const auto room = [](const Hash& hash, Bytes& out, size_t count) -> Bytes& {
    return out = Bytes(count * hash.digest_size());
  };
  return {[&](const Hash& hash, Bytes& out) { out = copy_of(hash(data)); },
          [&](const Hash& hash, Bytes& out) { out = copy_of(hash.hmac("key", data)); },
          [&](const Hash& hash, Bytes& out) { out = copy_of(hash.hmac_stream(data).digest()); },
          [&](const Hash& hash, Bytes& out) { out = copy_of(hash.stream().update(data).digest()); },
          [&](const Hash& hash, Bytes& out) { out = copy_of(hash.merkle_root(Tree::ssz, data)); },
          [&](const Hash& hash, Bytes& out) { out = copy_of(hash.merkle_tree(Tree::rfc6962, data).root()); },
          [&](const Hash& hash, Bytes& out) { out = copy_of(hash.chain(hash(""), 100000)); },
          [&](const Hash& hash, Bytes& out) { out = copy_of(hash.prove(hash(""), 100000, 2)); },
          [=](const Hash& hash, Bytes& out) { hash.pbkdf2("a", "b", 70000, room(hash, out, 2)); },
          [=](const Hash& hash, Bytes& out) { hash.pbkdf2("a", "b", 1, room(hash, out, 50000)); },
          [=, &data](const Hash& hash, Bytes& out) {
            hash.digest_fixed(data, 64, room(hash, out, data.size() / 64));
          },
          [=, &data](const Hash& hash, Bytes& out) {
            hash.layout("input=64").digest({.inputs = data}, room(hash, out, data.size() / 64));
          },
          [=, views = pieces(100)](const Hash& hash, Bytes& out) {
            hash.digest_many(views, room(hash, out, views.size()));
          },
          [=, views = pieces(1 << 18)](const Hash& hash, Bytes& out) {
            hash.digest_many(views, room(hash, out, views.size()));
          },
          [=, views = pieces(700)](const Hash& hash, Bytes& out) {
            hash.hmac_many("key", views, room(hash, out, views.size()));
          },
          [=, views = pieces(40)](const Hash& hash, Bytes& out) {
            std::vector<uint64_t> offsets = {0};
            for (const View& view : views) offsets.push_back(offsets.back() + view.size());
            const Part column{views[0].data(), 0, 0, offsets.data(), nullptr, nullptr};
            hash.batch({{column, column}}, views.size(), {room(hash, out, 2 * views.size()).data(), 0, 0, 1});
          },
          [&](const Hash& hash, Bytes& out) { hash.compress(out = Bytes(hash.state_size()), data); }};
}

}  // namespace

TEST_CASE("every long call reports on its own thread, gives the same result, and can be cancelled") {
  const Bytes data = Random(1).bytes(6 << 20);
  const auto calls = long_calls(data);
  for (const std::string name : {"md5,rounds=16", "blake3,rounds=1"}) {
    const Hash plain = compile(name);
    const Hash stopping = plain.with_progress([](uint64_t done, uint64_t) { return done == 0; });
    for (size_t i = 0; i < calls.size(); ++i) {
      INFO("call ", i, " of ", name);
      Bytes expected, found;
      calls[i](plain, expected);
      CHECK(failure([&] { calls[i](stopping, found); }) == cancelled);
      for (const unsigned threads : {1, 2}) {
        const auto check = [caller = std::this_thread::get_id()](uint64_t done, uint64_t total) {
          return std::this_thread::get_id() == caller && done <= total;
        };
        calls[i](compile(name, {.threads = threads}).with_progress(check), found);
        CHECK((found == expected));
      }
    }
  }
}

TEST_CASE("a cancelled call changes no stream, value or message") {
  const Bytes data = Random(1).bytes(12 << 20);
  for (const std::string name : {"shake128,rounds=1", "blake3,rounds=1"}) {
    INFO(name);
    const Hash plain = compile(name);
    const auto stop = [](uint64_t, uint64_t) { return false; };
    const Hash hash = plain.with_progress(stop), threaded = compile(name, {.threads = 2}).with_progress(stop);
    Stream stream = hash.stream(), keyed = hash.hmac_stream("key");
    stream.update(View(data).first(3000)), keyed.update("abc");
    CHECK(failure([&] { stream.update(data); }) == cancelled);
    CHECK(failure([&] { Stream::update_many({{&stream, &keyed}}, {{data, data}}); }) == cancelled);
    CHECK(keyed.digest() == plain.hmac("key", "abc"));

    Bytes output(data.size()), expected(20);
    const std::span<uint8_t> start = std::span(output).first(20);
    stream.squeeze(start.first(10));
    CHECK(failure([&] { stream.squeeze(std::span(output).subspan(20)); }) == cancelled);
    stream.squeeze(start.last(10));
    plain.xof(View(data).first(3000), expected);
    CHECK(copy_of(start) == expected);

    Bytes changing = data;
    const std::vector<uint64_t> endless(100, uint64_t{1} << 40);
    CHECK(failure([&] { threaded.chain(std::span(changing).first(100 * 32), endless); }) == cancelled);
    CHECK(failure([&] { hash.digest_fixed(changing, 32, changing); }) == cancelled);
    // So long a message is less than a slice, so the first report comes in the midst of its output.
    const size_t size = 24000 * hash.block_size();
    const Part whole{changing.data(), size, size, nullptr, nullptr, nullptr};
    CHECK(failure([&] { hash.batch({&whole, 1}, 1, {changing.data(), size, 0, 0}); }) == cancelled);
    CHECK((changing == data));
  }
}

TEST_CASE("a progress callback lives as long as all that is made from its hash") {
  const auto token = std::make_shared<int>();
  std::optional<Stream> stream =
      compile("md5").with_progress([token](uint64_t, uint64_t) { return true; }).stream();
  for (int i = 0; i < 3000; ++i) stream = Stream(*stream);  // Any other hash with so many would be kept.
  CHECK(token.use_count() == 2);
  stream.reset();
  CHECK(token.use_count() == 1);

  hashjit_hash* out = nullptr;
  int releases = 0;
  const auto release = [](void* context) { ++*static_cast<int*>(context); };
  CHECK(failure(hashjit_with_progress(compile("md5").handle(), nullptr, &releases, release, &out)) ==
        "2: progress is null");
  CHECK(releases == 1);
}

}  // namespace hashjit::test
