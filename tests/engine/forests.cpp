// BLAKE3's chunks, parents and output in shared lanes, against the portable implementation.
#include <utility>

#include "tests/engine/support.hpp"
#include "tests/support/guarded.hpp"

namespace hashjit::test {
namespace {

// Few rounds keep the portable answers quick. The digests are whole, cut inside a byte, and a whole block.
const std::vector<std::string> tree_specs = {"blake3,rounds=2", "blake3,rounds=2,digest_bits=61",
                                             "blake3,rounds=2,digest_bits=512"};

// Around the ends of blocks, of chunks, of a kernel's lanes and of what a forest holds.
std::vector<size_t> tree_sizes(std::initializer_list<size_t> chunk_counts) {
  std::vector<size_t> sizes = {0, 1, 64, 65};
  for (const size_t chunks : chunk_counts) {
    for (const int odd : {-65, -64, -63, -1, 0, 1, 64, 500}) sizes.push_back(1024 * chunks + odd);
  }
  return sizes;
}

Bytes portable_output(const spec::Spec& spec, View message, size_t size) {
  spec::PortableMessage whole(spec);
  whole.add(message);
  Bytes out(size);
  whole.output(out);
  return out;
}

void check_batch_of_trees(const Subject& subject, const std::vector<View>& messages) {
  const size_t size = subject.hash.digest_size();
  const Guarded digests(messages.size() * size), macs(messages.size() * size);
  subject.hash.digest_many(messages, digests.bytes());
  subject.hash.hmac_many("key", messages, macs.bytes());
  for (size_t i = 0; i < messages.size(); ++i) {
    INFO("message ", i, " of ", messages[i].size(), " bytes");
    REQUIRE(copy_of(item(digests.bytes(), i, size)) == subject.expected(messages[i]));
    REQUIRE(copy_of(item(macs.bytes(), i, size)) == subject.expected_hmac(bytes_of("key"), messages[i]));
  }
}

}  // namespace

TEST_CASE("trees of any sizes share lanes, and stay within their bytes") {
  const Guarded data(Random(1).bytes(4096 * 17));
  on_every_backend(tree_specs, "blocks", [&](const Subject& subject) {
    std::vector<View> messages;
    for (const size_t size : tree_sizes({1, 2, 3, 5, 16, 33})) {
      messages.emplace_back(messages.size() % 2 == 0 ? data.bytes().last(size) : data.bytes().first(size));
      REQUIRE(copy_of(subject.hash(messages.back())) == subject.expected(messages.back()));
    }
    Random random(2);
    while (messages.size() < 200) messages.emplace_back(data.bytes().last(random.between(0, 3200)));
    check_batch_of_trees(subject, messages);
    check_batch_of_trees(subject, {messages.end() - 3, messages.end()});
  });
}

TEST_CASE("trees as long as a forest holds, and longer, are right beside short ones") {
  const Guarded data(Random(1).bytes(4096 * 65));
  std::vector<View> messages;
  for (const size_t size : tree_sizes({256})) messages.emplace_back(data.bytes().last(size));
  check_batch_of_trees(subject(tree_specs[0], "blocks"), messages);
}

TEST_CASE("streams of trees share lanes from any place to any other") {
  const Bytes data = Random(1).bytes(20'000);
  const std::vector<size_t> sizes = tree_sizes({1, 2, 4});
  on_every_backend({tree_specs[0]}, "blocks", [&](const Subject& subject) {
    constexpr size_t count = 90;
    Random random(3);
    std::vector<Stream> streams;
    std::vector<Stream*> all;
    streams.reserve(count);
    for (size_t i = 0; i < count; ++i)
      all.push_back(
          &streams.emplace_back(i % 7 == 6 ? subject.hash.hmac_stream("key") : subject.hash.stream()));
    std::vector<size_t> lengths(count);
    for (const size_t working : std::initializer_list<size_t>{count, 6, count, 1}) {
      std::vector<Guarded> pieces;
      std::vector<View> views;
      for (size_t i = 0; i < working; ++i) {
        const View piece = View(data).subspan(lengths[i], sizes[random.next() % sizes.size()]);
        views.emplace_back(pieces.emplace_back(piece).bytes());
        lengths[i] += piece.size();
      }
      Stream::update_many(std::span(all).first(working), views);
      for (size_t i = 0; i < working; ++i) {
        const View so_far = View(data).first(lengths[i]);
        INFO("stream ", i, " at ", lengths[i]);
        REQUIRE(copy_of(streams[i].digest()) ==
                (i % 7 == 6 ? subject.expected_hmac(bytes_of("key"), so_far) : subject.expected(so_far)));
      }
    }
  });
}

TEST_CASE("a stream of a tree takes short and long updates in turn") {
  const Bytes data = Random(1).bytes(70'000);
  const Subject one = subject(tree_specs[0], "blocks");
  Stream stream = one.hash.stream();
  size_t length = 0;
  for (const size_t size : tree_sizes({1, 2, 4})) {
    stream.update(View(data).subspan(std::exchange(length, length + size), size));
    REQUIRE(copy_of(stream.digest()) == one.expected(View(data).first(length)));
  }
}

TEST_CASE("threads take a stream's whole runs, wherever the stream stands") {
  const Bytes data = Random(1).bytes(7 << 18);
  const Subject two = subject(tree_specs[0], "blocks", {.threads = 2});
  const Bytes expected = two.expected(data);
  for (const size_t first : {0, 1, 1024, 5000, 1 << 18, (1 << 18) + 1}) {
    Stream stream = two.hash.stream();
    stream.update(View(data).first(first)), stream.update(View(data).subspan(first));
    CHECK(copy_of(stream.digest()) == expected);
  }
}

TEST_CASE("the long outputs of trees share lanes, and squeezes end anywhere") {
  const Bytes data = Random(1).bytes(3000);
  on_every_backend({tree_specs[0]}, "blocks", [&](const Subject& subject) {
    std::vector<View> messages;
    for (size_t i = 0; i < 70; ++i) messages.push_back(View(data).first(i % 9 == 8 ? 40 * i : i));
    for (const size_t size : {33, 48, 64, 65, 840}) {
      const Guarded out(messages.size() * size);
      subject.hash.xof_many(messages, out.bytes());
      for (size_t i = 0; i < messages.size(); ++i)
        REQUIRE(copy_of(item(out.bytes(), i, size)) == portable_output(subject.spec, messages[i], size));
    }
    for (const size_t size : {64, 1024, 2048}) {
      Bytes replaced = data;
      CHECK(hashjit_xof(subject.hash.handle(), replaced.data(), size, replaced.data(), data.size()) ==
            HASHJIT_OK);
      CHECK(replaced == portable_output(subject.spec, View(data).first(size), data.size()));
    }
    Stream stream = subject.hash.stream();
    stream.update(data);
    Bytes squeezed;
    for (const size_t size : {1, 31, 0, 32, 64, 3, 61, 168, 2048, 24, 2117, 40001}) {
      const Guarded out(size);
      stream.squeeze(out.bytes());
      append(squeezed, out.bytes());
    }
    CHECK(squeezed == portable_output(subject.spec, data, squeezed.size()));
  });
}

}  // namespace hashjit::test
