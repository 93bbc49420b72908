// Many states in lanes: raw blocks, and the outputs of streams.
#include "tests/engine/support.hpp"
#include "tests/support/guarded.hpp"

namespace hashjit::test {
namespace {

const std::string stopped = "5: the progress callback cancelled the call";

Bytes compressed_portably(const spec::Spec& spec, Bytes states, View blocks, size_t each) {
  for (size_t i = 0; i * spec.state_size() < states.size(); ++i)
    spec::compress(spec, &states[i * spec.state_size()], blocks.data() + i * each * spec.block_size(), each);
  return states;
}

std::vector<Stream*> pointers_to(std::vector<Stream>& streams) {
  std::vector<Stream*> pointers;
  for (Stream& stream : streams) pointers.push_back(&stream);
  return pointers;
}

// Streams of many lengths, of which two in three are already at some place in their output.
struct Outputs {
  std::vector<Stream> streams;
  std::vector<Bytes> expected;  // what each has still to give

  // `judge` gives the whole output in one call.
  void add(const Hash& hash, const Hash& judge, size_t room) {
    const size_t i = streams.size(), skipped = i % 3 == 0 ? 0 : i * 29 % 200;
    const Bytes message = Random(i).bytes(i % 5 == 4 ? 2049 + i : i * (hash.block_size() - 1) % 400);
    Bytes start(skipped);
    streams.push_back(hash.stream());
    streams.back().update(message);
    if (skipped != 0) streams.back().squeeze(start);
    Bytes whole(skipped + room);
    judge.xof(message, whole);
    expected.push_back(copy_of(View(whole).last(room)));
  }

  void check_next(size_t size) {
    INFO(streams.size(), " streams give ", size, " bytes");
    Guarded out(streams.size() * size);
    Stream::squeeze_many(pointers_to(streams), out.bytes());
    Bytes wanted;
    for (Bytes& rest : expected) {
      append(wanted, View(rest).first(size));
      rest.erase(rest.begin(), rest.begin() + static_cast<ptrdiff_t>(size));
    }
    CHECK((copy_of(out.bytes()) == wanted));
  }
};

Outputs plain_outputs(const Hash& hash, size_t count, size_t room) {
  const Hash judge = compile(hash.spec(), {.backend = "portable"});
  Outputs outputs;
  for (size_t i = 0; i < count; ++i) outputs.add(hash, judge, room);
  return outputs;
}

}  // namespace

TEST_CASE("many states each take their own blocks") {
  const std::vector<std::string> specs = {"sha256", "md5", "sha3-256,rounds=2", "blake2b,rounds=2"};
  on_every_backend(specs, "blocks", [](const Subject& subject) {
    const size_t lanes = subject.lanes;
    for (const size_t count : {size_t{0}, size_t{1}, size_t{2}, size_t{5}, lanes, 2 * lanes + 3}) {
      for (const size_t each : {0, 1, 3}) {
        INFO(count, " states of ", each, " blocks");
        Guarded states(Random(count).bytes(count * subject.hash.state_size()));
        Guarded blocks(Random(each).bytes(count * each * subject.hash.block_size()));
        const Bytes expected =
            compressed_portably(subject.spec, copy_of(states.bytes()), blocks.bytes(), each);
        subject.hash.compress_many(states.bytes(), blocks.bytes());
        CHECK((copy_of(states.bytes()) == expected));
      }
    }
  });
}

TEST_CASE("many states go on threads and in slices, and a cancelled call changes none") {
  const std::string name = "md5,rounds=8";
  const Bytes blocks = Random(1).bytes(size_t{64} * 99'000);
  for (const size_t count : {1, 3, 33'000}) {
    const Bytes start = Random(count).bytes(16 * count);
    const Bytes expected = compressed_portably(spec::parse(name), start, blocks, 99'000 / count);
    for (const unsigned threads : {1, 3}) {
      INFO(count, " states on ", threads, " threads");
      const Hash hash = compile(name, {.threads = threads});
      const Hash stopping = hash.with_progress([](uint64_t, uint64_t) { return false; });
      Bytes states = start, watched = start;
      CHECK(failure([&] { stopping.compress_many(states, blocks); }) == stopped);
      CHECK((states == start));
      hash.compress_many(states, blocks);
      hash.with_progress([](uint64_t, uint64_t) { return true; }).compress_many(watched, blocks);
      CHECK((states == expected));
      CHECK((watched == expected));
    }
  }
}

TEST_CASE("many states are refused where they can't be read or written") {
  const Hash hash = compile("md5");
  Bytes memory(160);
  uint8_t *const states = memory.data(), *const blocks = &memory[32];
  const auto refusal = [&](auto... all) { return failure(hashjit_compress_many(hash.handle(), all...)); };
  CHECK(refusal(states, 32, blocks, 1, 2) == "2: state_size isn't what hashjit_state_size gives");
  CHECK(refusal(nullptr, 16, blocks, 1, 2) == "2: states is null");
  CHECK(refusal(states, 16, nullptr, 1, 2) == "2: blocks is null");
  CHECK(refusal(states, 16, blocks, SIZE_MAX / 2 + 1, 2) == "2: blocks has a size that overflows");
  CHECK(refusal(states, 16, blocks, 0, SIZE_MAX / 2) == "2: states has a size that overflows");
  CHECK(refusal(states, 16, blocks - 1, 1, 2) == "2: states overlaps the blocks");
  CHECK(memory == Bytes(160));
  CHECK(hashjit_compress_many(hash.handle(), nullptr, 16, nullptr, 1, 0) == HASHJIT_OK);
}

TEST_CASE("streams squeeze together from any place in their outputs") {
  on_every_backend({"shake128,rounds=2", "ascon-xof128", "blake3,rounds=2"}, "blocks", [](const Subject& it) {
    const size_t block = it.hash.block_size();
    for (const size_t count : {size_t{1}, size_t{4}, it.lanes + 3}) {
      for (const size_t first : {size_t{0}, 2 * block}) {
        Outputs outputs = plain_outputs(it.hash, count, 8 * block);
        const Digest digest = outputs.streams[0].digest();
        for (const size_t size : {first, size_t{1}, block - 1, block, size_t{0}, 3 * block + 5})
          outputs.check_next(size);
        CHECK(outputs.streams[0].digest() == digest);
        CHECK(failure([&] {
                outputs.streams[0].update("a");
              }).starts_with("2: the stream has begun its output"));
      }
    }
  });
}

TEST_CASE("streams with different keys squeeze together") {
  for (const auto& [name, argument] : {std::pair{"blake3", "key"}, {"cshake128", "custom"}}) {
    INFO(name);
    Outputs outputs;
    for (size_t i = 0; i < 11; ++i) {
      const Bytes key = Random(i).bytes(32);
      const Hash bound = compile(name).bind({{argument, key}});
      outputs.add(bound, bound, 700);
    }
    for (const size_t size : {200, 3, 497}) outputs.check_next(size);
  }
}

TEST_CASE("streams squeeze on threads, and a cancelled call moves none on") {
  for (const std::string name : {"shake128,rounds=1", "blake3,rounds=1"}) {
    for (const unsigned threads : {1, 3}) {
      INFO(name, " on ", threads, " threads");
      bool goes_on = false;
      const Hash hash =
          compile(name, {.threads = threads}).with_progress([&](uint64_t, uint64_t) { return goes_on; });
      const size_t count = 40, size = 1000 * hash.block_size() + 1;
      Outputs outputs = plain_outputs(hash, count, size + size / 2);
      Bytes out(count * size);
      CHECK(failure([&] { Stream::squeeze_many(pointers_to(outputs.streams), out); }) == stopped);
      CHECK_NOTHROW(outputs.streams[3].update(""));
      goes_on = true;
      outputs.check_next(size);
      outputs.check_next(size / 2);  // This call is too short to be cancelled, and works in place.
    }
  }
}

TEST_CASE("a refused squeeze of many streams changes none") {
  const Hash hash = compile("shake128");
  Stream first = hash.stream(), keyed = hash.hmac_stream("key");
  Stream other = compile("shake256").stream(), md5 = compile("md5").stream();
  Bytes out(16);
  std::array<uint8_t*, 2> outs = {out.data(), &out[8]};
  std::array<hashjit_stream*, 2> streams{};
  for (hashjit_stream*& stream : streams) REQUIRE(hashjit_stream_new(hash.handle(), &stream) == HASHJIT_OK);
  const auto refusal = [&] {
    return failure(hashjit_stream_squeeze_many(streams.data(), outs.data(), 8, 2));
  };
  const auto with = [&](Stream& stream) {
    return failure([&] { Stream::squeeze_many({{&first, &stream}}, out); });
  };
  CHECK(with(first) == "2: streams[1] is listed twice");
  CHECK(with(other) == "2: streams[1] is of another hash function than the first");
  CHECK(with(keyed) == "2: an HMAC stream gives one digest, and no more output");
  CHECK(failure([&] { Stream::squeeze_many({{&md5}}, out); }).starts_with("3: the output of md5 ends"));
  CHECK(failure(hashjit_stream_squeeze_many(nullptr, outs.data(), 8, 2)) == "2: streams is null");
  CHECK(failure(hashjit_stream_squeeze_many(streams.data(), nullptr, 8, 2)) == "2: outs is null");
  for (uint8_t* const second : {&out[0], &out[7]}) {
    outs = {out.data(), second};
    CHECK(refusal() == "2: an output overlaps another");
    std::ranges::reverse(outs);
    CHECK(refusal() == "2: an output overlaps another");
  }
  outs = {out.data(), nullptr};
  CHECK(refusal() == "2: outs[1] is null");
  outs[1] = reinterpret_cast<uint8_t*>(streams.data());
  CHECK(refusal() == "2: an output overlaps the array of streams");
  outs[1] = reinterpret_cast<uint8_t*>(outs.data());
  CHECK(refusal() == "2: an output overlaps the array of outputs");
  hashjit_stream_free(std::exchange(streams[1], nullptr));
  CHECK(refusal() == "2: streams[1] is null");
  CHECK(hashjit_stream_update(streams[0], "a", 1) == HASHJIT_OK);
  hashjit_stream_free(streams[0]);
  CHECK(out == Bytes(16));
  CHECK(first.update("abc").digest() == hash("abc"));
  CHECK(hashjit_stream_squeeze_many(nullptr, nullptr, 8, 0) == HASHJIT_OK);
}

TEST_CASE("outputs that touch may come in any order") {
  const Hash hash = compile("shake128");
  std::array<hashjit_stream*, 3> streams{};
  Bytes out(3 * 8), wanted(3 * 8);
  const std::array<uint8_t*, 3> outs = {&out[8], &out[16], out.data()};
  for (size_t i = 0; i < streams.size(); ++i) {
    REQUIRE(hashjit_stream_new(hash.handle(), &streams[i]) == HASHJIT_OK);
    REQUIRE(hashjit_stream_update(streams[i], "abc", i) == HASHJIT_OK);
    hash.xof(View("abc", i), std::span(wanted).subspan(outs[i] - out.data(), 8));
  }
  CHECK(hashjit_stream_squeeze_many(streams.data(), outs.data(), 8, 3) == HASHJIT_OK);
  CHECK(out == wanted);
  for (hashjit_stream* stream : streams) hashjit_stream_free(stream);
}

}  // namespace hashjit::test
