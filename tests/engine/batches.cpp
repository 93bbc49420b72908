// Batches and chains: every size up to twice the lanes plus one, in place, and on threads.
#include "tests/engine/support.hpp"
#include "tests/support/guarded.hpp"

namespace hashjit::test {
namespace {

Guarded::Edge edge_for(size_t number) { return number % 2 == 0 ? Guarded::Edge::back : Guarded::Edge::front; }

Bytes expected_fixed(const Subject& s, View data, size_t size, size_t count) {
  Bytes expected;
  for (size_t i = 0; i < count; ++i) append(expected, s.expected(item(data, i, size)));
  return expected;
}

void check_fixed(const Subject& s, size_t size, size_t count) {
  INFO(count, " messages of ", size, " bytes");
  const Bytes data = Random(size + count).bytes(size * count),
              expected = expected_fixed(s, data, size, count);
  const Guarded in(data, edge_for(count)), out(expected.size(), edge_for(count));
  s.hash.digest_fixed(in.bytes(), size, out.bytes());
  CHECK(copy_of(out.bytes()) == expected);
  if (size < s.hash.digest_size()) return;
  s.hash.digest_fixed(in.bytes(), size, in.bytes().first(expected.size()));
  CHECK(copy_of(in.bytes()) == joined({expected, View(data).subspan(expected.size())}));
}

// Each chain starts one step after the last, so that the slow reference computes only one.
void check_chains(const Subject& s, const std::vector<uint64_t>& iterations) {
  std::vector<Bytes> steps = {Random(iterations.size()).bytes(s.hash.digest_size())};
  Bytes starts, expected;
  for (size_t i = 0; i < iterations.size(); ++i) {
    while (steps.size() <= i + iterations[i]) steps.push_back(s.expected_chain(steps.back(), 1));
    append(starts, steps[i]);
    append(expected, steps[i + iterations[i]]);
  }
  const Guarded values(starts, edge_for(iterations.size()));
  s.hash.chain(values.bytes(), iterations);
  CHECK(copy_of(values.bytes()) == expected);
}

// Hashes enough messages of one size for the engine to compile a kernel for it.
void repay_a_kernel(const Hash& hash, size_t size) {
  constexpr size_t count = 65536;
  Bytes out(count * hash.digest_size());
  hash.digest_fixed(Bytes(count * size), size, out);
}

}  // namespace

TEST_CASE("messages of any lengths") {
  on_every_backend(varied_specs, "blocks", [](const Subject& s) {
    Random random(1);
    for (size_t count = 0; count <= 2 * s.lanes + 1; ++count) {
      std::vector<Guarded> rooms;
      std::vector<View> messages;
      Bytes expected;
      for (size_t i = 0; i < count; ++i) {
        const size_t size = random.one_in(8) ? 0 : random.between(0, 5 * s.hash.block_size());
        rooms.emplace_back(random.bytes(size), edge_for(i));
        messages.push_back(size == 0 ? View() : View(rooms.back().bytes()));
        append(expected, s.expected(messages.back()));
      }
      const Guarded out(expected.size(), edge_for(count));
      s.hash.digest_many(messages, out.bytes());
      CHECK(copy_of(out.bytes()) == expected);
    }
  });
}

TEST_CASE("packed messages") {
  const auto check = [](const Subject& s, size_t count) {
    INFO(count, " messages");
    Random random(count);
    std::vector<uint64_t> offsets = {random.between(0, 9)};
    for (size_t i = 0; i < count; ++i)
      offsets.push_back(offsets.back() + (random.one_in(8) ? 0 : random.between(0, 3 * s.hash.block_size())));
    const Guarded data(random.bytes(offsets.back())), out(count * s.hash.digest_size(), edge_for(count));
    Bytes expected;
    for (size_t i = 0; i < count; ++i)
      append(expected, s.expected(data.bytes().subspan(offsets[i], offsets[i + 1] - offsets[i])));
    s.hash.digest_packed(data.bytes(), offsets, out.bytes());
    CHECK(copy_of(out.bytes()) == expected);
  };
  on_every_backend(varied_specs, "blocks", [&](const Subject& s) {
    for (size_t count = 0; count <= 2 * s.lanes + 1; ++count) check(s, count);
  });
  check(subject("blake3", "blocks"), 100);
  check(subject("sha1,rounds=20", "blocks", {.threads = 2}), 17001);
}

TEST_CASE("packed messages with bad offsets leave the output alone") {
  const Hash hash = compile("md5");
  Bytes out(32, 7);
  const auto refusal = [&](View data, std::vector<uint64_t> offsets) {
    return failure([&] { hash.digest_packed(data, offsets, out); });
  };
  CHECK(refusal("abcd", {0, 3, 2}) == "2: the offsets fall: number 2 is 2, and the one before it is 3");
  CHECK(refusal("abcd", {0, 3, 5}) == "2: the last offset is beyond the data");
  CHECK(refusal("abcd", {0, 3}) == "2: the output must hold one digest for each job");
  CHECK(refusal(out, {0, 3, 4}) == "2: out overlaps the data");
  const std::array<uint64_t, 3> endless = {0, 1, UINT64_MAX}, empty = {};
  CHECK(failure(hashjit_digest_packed(hash.handle(), "a", endless.data(), 2, out.data())) ==
        "2: data has a size that overflows");
  CHECK(failure(hashjit_digest_packed(hash.handle(), "a", nullptr, 2, out.data())) == "2: offsets is null");
  CHECK(out == Bytes(32, 7));
  CHECK(hashjit_digest_packed(hash.handle(), nullptr, nullptr, 0, nullptr) == HASHJIT_OK);
  CHECK(hashjit_digest_packed(hash.handle(), nullptr, empty.data(), 2, out.data()) == HASHJIT_OK);
  CHECK(out == joined({hash(""), hash("")}));
}

TEST_CASE("a batch of every length, with its output at every alignment") {
  const Bytes data = Random(2).bytes(400);
  on_every_backend(varied_specs, "blocks", [&](const Subject& s) {
    std::vector<View> messages;
    Bytes expected;
    for (size_t size = 0; size <= 3 * s.hash.block_size(); ++size) {
      append(expected, s.expected(messages.emplace_back(View(data).last(size))));
    }
    for (size_t offset = 0; offset < 64; ++offset) {
      const size_t count = offset == 0 ? messages.size() : s.lanes + 1, size = count * s.hash.digest_size();
      Bytes out(offset + size + 1, 0xee);
      s.hash.digest_many(std::span(messages).first(count), {&out[offset], size});
      CHECK(out == joined({Bytes(offset, 0xee), View(expected).first(size), "\xee"}));
    }
  });
}

TEST_CASE("equal messages, before a kernel for their size pays") {
  on_every_backend(varied_specs, "blocks", [](const Subject& s) {
    for (size_t count = 0; count <= 2 * s.lanes + 1; ++count) {
      for (const size_t size : {size_t{0}, s.hash.digest_size(), size_t{121}, size_t{257}})
        check_fixed(s, size, count);
    }
    check_fixed(s, s.hash.digest_size(), 1100);  // more than one buffer, in place
  });
}

TEST_CASE("equal messages, on a kernel for their size") {
  on_every_backend({"sha256", "md5", "sha512/224,rounds=20"}, "fixed:65", [](const Subject& s) {
    repay_a_kernel(s.hash, 65);
    for (size_t count = 0; count <= 2 * s.lanes + 1; ++count) check_fixed(s, 65, count);
    check_fixed(s, 65, 1100);
  });
}

TEST_CASE("more sizes than a hash keeps kernels for") {
  const Subject s = subject("md5,rounds=16", "blocks");
  for (size_t size = 1; size <= 18; ++size) check_fixed(s, size, 32768);
}

TEST_CASE("chains of unequal lengths") {
  on_every_backend(varied_specs, "chain", [](const Subject& s) {
    Random random(3);
    for (size_t count = 0; count <= 2 * s.lanes + 1; ++count) {
      std::vector<uint64_t> iterations(count);
      for (uint64_t& n : iterations)
        n = random.between(0, count == s.lanes + 2 ? 300 : 9);  // long ones are sorted
      check_chains(s, iterations);
    }
  });
}

TEST_CASE("long chains take turns, at every count") {
  on_every_backend({"sha256,rounds=16", "md5,rounds=16"}, "chain", [](const Subject& s) {
    Random random(5);
    for (size_t count = 2; count <= 3 * s.lanes + 1; ++count) {
      std::vector<uint64_t> iterations(count, 150 + count);
      check_chains(s, iterations);
      for (uint64_t& n : iterations) n = random.one_in(8) ? random.between(0, 1500) : random.between(0, 150);
      check_chains(s, iterations);
    }
  });
}

TEST_CASE("chains of one short length, or of none") {
  on_every_backend(varied_specs, "chain", [](const Subject& s) {
    Random random(6);
    for (size_t count = 1; count <= 3 * s.lanes; ++count) {
      std::vector<uint64_t> iterations(count);
      for (uint64_t& n : iterations) n = random.one_in(4) ? 0 : count % 10;
      check_chains(s, iterations);
    }
  });
}

TEST_CASE("ragged messages beyond one sorted window, and long ones that take turns") {
  const Bytes data = Random(7).bytes(40000);
  on_every_backend({"sha256", "md5", "sha512/224"}, "blocks", [&](const Subject& s) {
    Random random(8);
    const auto check = [&](size_t count, size_t least, size_t most) {
      std::vector<View> messages;
      std::vector<Stream> streams(count, s.hash.stream());
      std::vector<Stream*> pointers;
      Bytes expected, streamed, out(count * s.hash.digest_size());
      for (Stream& stream : streams) {
        messages.push_back(View(data).subspan(messages.size(), random.between(least, most)));
        append(expected, s.expected(messages.back()));
        pointers.push_back(&stream);
      }
      s.hash.digest_many(messages, out);
      CHECK(out == expected);
      Stream::update_many(pointers, messages);
      for (const Stream& stream : streams) append(streamed, stream.digest());
      CHECK(streamed == expected);
    };
    check(1100, 0, 900);
    for (const size_t count : {s.lanes + 1, s.lanes * 3 / 2, 2 * s.lanes - 1}) {
      check(count, 32768, 32868);
      check(count, 0, 38000);
    }
  });
}

TEST_CASE("a few short messages give the same digests and refusals once their count is known") {
  const Subject s = subject("sha256", "blocks");
  const Bytes data = Random(9).bytes(400);
  for (size_t count = 1; count <= 6; ++count) {
    for (const size_t last_size : {40, 40, 119, 120, 300}) {
      std::vector<const void*> messages(count, data.data());
      std::vector<size_t> sizes(count, 7);
      sizes.back() = last_size;
      Bytes expected, out(32 * count);
      for (const size_t size : sizes) append(expected, s.expected(View(data).first(size)));
      const auto call = [&] {
        return hashjit_digest_many(s.hash.handle(), messages.data(), sizes.data(), count, out.data());
      };
      CHECK(call() == HASHJIT_OK);
      CHECK(out == expected);
      messages.back() = nullptr;
      out.assign(out.size(), 0);
      CHECK(failure(call()) == "2: data[" + std::to_string(count - 1) + "] is null");
      CHECK(out == Bytes(out.size()));
      check_fixed(s, last_size, count);
    }
    Bytes both = data;
    // A lone message is read before its digest is written.
    if (count > 1) {
      CHECK(failure(hashjit_digest_fixed(s.hash.handle(), both.data(), 40, count, &both[1])) ==
            "2: out overlaps the data without starting where it does");
    }
  }
}

TEST_CASE("the lanes option bounds every kernel") {
  for (const unsigned lanes : {1, 2, 3, 8, 1000}) {
    for (const char* spec : {"sha256", "md5"}) {
      const Subject s = subject(spec, "chain", {.lanes = lanes});
      CHECK(s.lanes <= lanes);
      check_chains(s, {5, 0, 7, 1, 2, 9, 9, 3, 4, 8, 6});
    }
  }
}

TEST_CASE("threads give the same results") {
  Random random(4);
  const Bytes data = random.bytes(4000);
  for (const unsigned threads : {0, 3}) {
    const Subject s = subject("sha256,rounds=20", "blocks", {.threads = threads});
    check_fixed(s, 32, 30001);
    check_fixed(s, 300, 7001);

    std::vector<uint64_t> iterations(11);
    for (uint64_t& n : iterations) n = random.between(0, 8000);
    check_chains(s, iterations);
    check_chains(s, std::vector<uint64_t>(5001, 6));

    std::vector<View> messages;
    std::vector<Stream> streams(1001, s.hash.stream());
    std::vector<Stream*> pointers;
    Bytes expected, streamed;
    for (Stream& stream : streams) {
      append(expected, s.expected(messages.emplace_back(View(data).last(random.between(0, 4000)))));
      pointers.push_back(&stream);
    }
    Bytes out(expected.size());
    s.hash.digest_many(messages, out);
    CHECK(out == expected);
    Stream::update_many(pointers, messages);
    for (const Stream& stream : streams) append(streamed, stream.digest());
    CHECK(streamed == expected);
  }
}

}  // namespace hashjit::test
