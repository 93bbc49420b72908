// Single digests, raw compression and streams.
#include "tests/engine/support.hpp"
#include "tests/support/guarded.hpp"
#include "tests/support/nist.hpp"
#include "tests/support/random_spec.hpp"

namespace hashjit::test {

TEST_CASE("NIST's messages") {
  for (const std::string bits : {"1", "224", "256", "384", "512"}) {
    std::vector<NistCase> cases = nist_cases("SHA" + bits + "ShortMsg");
    for (const NistCase& long_case : nist_cases("SHA" + bits + "LongMsg")) cases.push_back(long_case);
    std::vector<NistCase> monte = nist_cases("SHA" + bits + "Monte");
    monte.resize(std::min<size_t>(monte.size(), 2));  // the rest are in the slow suite
    on_every_backend({"sha" + bits}, "blocks", [&](const Subject& s) {
      std::vector<View> messages;
      Bytes expected;
      for (const NistCase& known : cases) {
        CHECK(copy_of(s.hash(known.message)) == known.digest);
        messages.emplace_back(known.message);
        append(expected, known.digest);
      }
      Bytes out(expected.size());
      s.hash.digest_many(messages, out);
      CHECK(out == expected);
      for (const NistCase& known : monte) {
        CHECK(monte_carlo(known.message, [&](const Bytes& m) { return copy_of(s.hash(m)); }) == known.digest);
      }
    });
  }
}

TEST_CASE("NIST's Monte Carlo tests" * doctest::test_suite("slow") * doctest::skip()) {
  for (const std::string bits : {"1", "224", "256", "384", "512"}) {
    const std::vector<NistCase> cases = nist_cases("SHA" + bits + "Monte");
    on_every_backend({"sha" + bits}, "blocks", [&](const Subject& s) {
      for (const NistCase& known : cases) {
        CHECK(monte_carlo(known.message, [&](const Bytes& m) { return copy_of(s.hash(m)); }) == known.digest);
      }
    });
  }
}

TEST_CASE("SHA256-90R, and the digests in Gueron, Johnson and Walker's paper") {
  Bytes counting(256);
  for (size_t i = 0; i < counting.size(); ++i) counting[i] = static_cast<uint8_t>(i);
  const auto check = [](const std::string& spec, View message, const std::string& digest) {
    on_every_backend({spec}, "blocks", [&](const Subject& s) { CHECK(s.hash(message).hex() == digest); });
  };
  check("sha256-90r", "abc", "4109b01465a0497e666f43a5cd87904f54ea34059bf23bc7260c7fc90ccf3230");
  check("sha256-90r-v1", "abc", "d2946a449bd98c1c6ba9534c7d440d14e0fae19e55c8ed8cb0f2ef753f87420b");
  check("sha256,rounds=90", "abc", "6186307fc058f80b61f08bc930adf9dbe1d4f1319d46732e3c4bdfb6fdad437a");
  check("sha512/256-primes", counting, "4ff7ecb3e7c23b559974eba17a3d1a620504f18be2e472eac5c5cbf75b3b7550");
  check("sha512/256-gjw", counting, "50a201a0449a061743e22f5c48eff1253ef8380002ae56552b8c57b60cce2f2e");
}

TEST_CASE("every length, against guard pages on both sides and so at every alignment") {
  const Bytes data = Random(1).bytes(400);
  on_every_backend(varied_specs, "blocks", [&](const Subject& s) {
    for (const auto edge : {Guarded::Edge::back, Guarded::Edge::front}) {
      const Guarded room(data, edge), out(s.hash.digest_size(), edge);
      for (size_t size = 0; size <= 3 * s.hash.block_size() + 1; ++size) {
        const View message = edge == Guarded::Edge::back ? room.bytes().last(size) : room.bytes().first(size);
        REQUIRE(hashjit_digest(s.hash.handle(), message.data(), size, out.data()) == HASHJIT_OK);
        REQUIRE(copy_of(out.bytes()) == s.expected(message));
      }
    }
  });
}

TEST_CASE("a digest may replace its message, at any alignment") {
  on_every_backend(varied_specs, "blocks", [](const Subject& s) {
    for (size_t offset = 0; offset < 64; ++offset) {
      const size_t size = s.hash.digest_size() + 5 * offset;
      Bytes buffer = Random(offset).bytes(offset + size + 8), expected = buffer;
      std::ranges::copy(s.expected({&buffer[offset], size}), &expected[offset]);
      REQUIRE(hashjit_digest(s.hash.handle(), &buffer[offset], size, &buffer[offset]) == HASHJIT_OK);
      CHECK(buffer == expected);
    }
  });
}

TEST_CASE("raw compression") {
  on_every_backend(varied_specs, "blocks", [](const Subject& s) {
    Random random(2);
    for (size_t count = 0; count < 4; ++count) {
      Bytes expected = random.bytes(s.hash.state_size());
      const Guarded state(expected), blocks(random.bytes(count * s.hash.block_size()));
      spec::compress(s.spec, expected.data(), blocks.data(), count);
      s.hash.compress(state.bytes(), blocks.bytes());
      CHECK(copy_of(state.bytes()) == expected);
    }
  });
}

TEST_CASE("random specs, through every kind of call") {
  Random random(3);
  for (int i = 0; i < 24; ++i) {
    const std::string text = random_spec(random);
    INFO(text);
    const Subject s = subject(text, "");
    const Bytes message = random.bytes(random.between(0, 500)), value = random.bytes(s.hash.digest_size());
    CHECK(copy_of(s.hash(message)) == s.expected(message));
    CHECK(copy_of(s.hash.chain(value, 3)) == s.expected_chain(value, 3));
    CHECK(copy_of(s.hash.hmac(message, value)) == s.expected_hmac(message, value));
    CHECK(s.hash.verify(s.hash.prove(value, 50, 20)).valid());
    CHECK(s.hash.import_state(s.hash.stream().update(message).export_state()).digest() == s.hash(message));
  }
}

TEST_CASE("a stream at every split point") {
  const Bytes data = Random(4).bytes(300);
  on_every_backend(varied_specs, "blocks", [&](const Subject& s) {
    const View message = View(data).first(2 * s.hash.block_size() + 7);
    const Bytes whole = s.expected(message);
    Stream stream = s.hash.stream();
    for (size_t split = 0; split <= message.size(); ++split) {
      stream.reset();
      stream.update(message.first(split));
      CHECK(copy_of(stream.digest()) == s.expected(message.first(split)));
      Stream copy = stream, resumed = s.hash.import_state(stream.export_state());
      CHECK(copy_of(stream.update(message.subspan(split)).digest()) == whole);
      CHECK(copy_of(copy.update(message.subspan(split)).digest()) == whole);
      CHECK(copy_of(resumed.update(message.subspan(split)).digest()) == whole);
    }
  });
}

TEST_CASE("many streams advance together, plain and keyed") {
  on_every_backend(varied_specs, "blocks", [](const Subject& s) {
    Random random(5);
    for (size_t count = 0; count <= 2 * s.lanes + 1; ++count) {
      const bool some_keyed = count % 3 == 0;
      std::vector<Stream> streams;
      std::vector<Stream*> pointers;
      std::vector<Bytes> wholes(count);
      for (size_t i = 0; i < count; ++i)
        streams.push_back(some_keyed && i % 2 ? s.hash.hmac_stream("key") : s.hash.stream());
      for (Stream& stream : streams) pointers.push_back(&stream);
      for (int turn = 0; turn < 3; ++turn) {
        std::vector<Bytes> pieces;
        for (Bytes& whole : wholes) {
          append(whole, pieces.emplace_back(random.bytes(random.one_in(3) ? 64 * random.between(0, 2)
                                                                          : random.between(0, 400))));
        }
        Stream::update_many(pointers, std::vector<View>(pieces.begin(), pieces.end()));
      }
      for (size_t i = 0; i < count; ++i) {
        CHECK(copy_of(streams[i].digest()) ==
              (some_keyed && i % 2 ? s.expected_hmac("key", wholes[i]) : s.expected(wholes[i])));
      }
    }
  });
}

TEST_CASE("a call for many streams that is refused changes none") {
  const Hash hash = compile("sha256");
  Stream a = hash.stream(), b = compile("SHA-256", {.backend = "portable"}).stream(),
         c = compile("sha1").stream();
  const std::vector<View> data = {"x", "y", "z"};
  CHECK(failure([&] { Stream::update_many({{&a, &b, &a}}, data); }) == "2: streams[2] is listed twice");
  CHECK(failure([&] { Stream::update_many({{&a, &b, nullptr}}, data); }) == "2: streams[2] is null");
  CHECK(failure([&] { Stream::update_many({{&a, &b, &c}}, data); }) ==
        "2: streams[2] is of another hash function than the first");
  Stream::update_many({{&a, &b}}, std::span(data).first(2));
  CHECK(a.digest() == hash("x"));
  CHECK(b.digest() == hash("y"));
}

TEST_CASE("a saved state of version 1") {
  // SHA-256 after 70 times 'a'.
  const Bytes saved = spec::from_hex(
      "484a530195a204bca8ec9519b7c0d921931a66a8b0d6648caec258f1ba03f162181086a84600000000000000df5bb81ce8"
      "1e0626fb45a8944fd40f31b25e6816d6d499c1ab90492900635e666161616161619659dee4afe1929cd557778c088d9b15");
  on_every_backend({"sha256"}, "blocks", [&](const Subject& s) {
    CHECK(s.hash.stream().update(std::string(70, 'a')).export_state() == saved);
    CHECK(s.hash.import_state(saved).update("bc").digest() == s.hash(std::string(70, 'a') + "bc"));
  });

  const Hash hash = compile("sha256");
  const auto refusal = [&](View bytes) { return failure([&] { (void)hash.import_state(bytes); }); };
  for (size_t at = 0; at < saved.size(); ++at) {
    Bytes damaged = saved;
    damaged[at] ^= 1U << at % 8;
    CHECK(refusal(damaged).starts_with("2: the saved state "));
    CHECK(refusal(View(saved).first(at)).starts_with("2: the saved state "));
  }
  CHECK(refusal(joined({"HJS\2", View(saved).subspan(4)})) ==
        "2: the saved state has version 2, and this release reads version 1");
  for (const char* other :
       {"sha224", "sha256,rounds=63", "sha256,digest_bits=255", "sha256,big_sigma0=1:2:3"}) {
    CHECK(failure([&] { (void)compile(other).import_state(saved); }) ==
          "2: the saved state is of another hash function");
  }
  CHECK(compile("sha256,name=mine").import_state(saved).digest() == hash(std::string(70, 'a')));

  // Anyone can mend the checksum, so the length is checked by itself.
  const auto with_length = [&](uint64_t length) {
    Bytes body(saved.begin(), saved.end() - 16);
    for (size_t i = 0; i < 8; ++i) body[36 + i] = static_cast<uint8_t>(length >> 8 * i);
    return joined({body, View(hash(body)).first(16)});
  };
  CHECK(refusal(with_length(71)) == "2: the saved state is damaged: its length doesn't fit its contents");
  CHECK(refusal(with_length((uint64_t{1} << 61) + 6)).starts_with("2: the saved state is damaged"));
  Stream nearly_full = hash.import_state(with_length((uint64_t{1} << 61) - 58));
  CHECK(failure([&] { nearly_full.update(Bytes(58)); }) == "2: the stream would reach 2^61 bytes");
}

TEST_CASE("a message resumes from a midstate") {
  const Bytes message(3000, 7);
  for (const char* spec : {"sha256", "sha3-256", "blake2b", "blake3"}) {
    const Hash hash = compile(spec);
    const size_t block = hash.block_size();
    const Bytes state = hash.stream().update(View(message).first(block)).midstate();
    Digest digest(hash.digest_size());
    const auto resume = [&](uint64_t hashed, size_t size) {
      return hashjit_resume_digest(hash.handle(), state.data(), state.size(), hashed, message.data(), size,
                                   digest.data());
    };
    size_t least_rest = 0;
    const uint64_t limit = hashjit_midstate_limit(hash.handle(), &least_rest);
    for (const size_t size : {least_rest, block, message.size() - block}) {
      CHECK(resume(block, size) == HASHJIT_OK);
      CHECK(digest == hash(View(message).first(block + size)));
    }
    CHECK(failure(resume(block + 1, 1)) == "2: hashed isn't whole blocks");
    CHECK(failure(resume(limit, 1)).starts_with("2: hashed isn't below"));
    if (least_rest != 0) CHECK(failure(resume(block, 0)).starts_with("2: the rest needs a byte"));
  }
}

TEST_CASE("a stream gives out neither a key nor a state inside a block") {
  const Hash hash = compile("sha256");
  CHECK(failure([&] { (void)hash.hmac_stream("k").export_state(); }).starts_with("2: a keyed stream"));
  CHECK(failure([&] { (void)hash.hmac_stream("k").midstate(); }).starts_with("2: a keyed stream"));
  CHECK(failure([&] { (void)hash.stream().update("abc").midstate(); }) ==
        "2: a midstate follows whole blocks, and the stream is 3 bytes into one");
}

}  // namespace hashjit::test
