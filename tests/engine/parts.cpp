// Batches whose messages have several parts, and whose results are cut, spaced out or hex.
#include <deque>

#include "tests/engine/support.hpp"
#include "tests/support/guarded.hpp"

namespace hashjit::test {
namespace {

enum class Form : uint8_t { shared, strided, packed, table };

// One part of each message, which ends at a guard page.
class Column {
 public:
  Column(Random& random, Form form, size_t count, unsigned least, unsigned most) {
    const size_t common = random.between(least, most),
                 gap = form == Form::packed ? 0 : random.between(0, 1) * 5;
    const bool is_ragged = form == Form::packed || form == Form::table;
    offsets_.push_back(0);
    for (size_t i = 0; i < count; ++i) {
      sizes_.push_back(is_ragged ? random.between(least, most) : common);
      offsets_.push_back(form == Form::shared ? 0 : offsets_.back() + sizes_.back() + gap);
    }
    bytes_.emplace(random.bytes(offsets_[count - 1] + sizes_.back()));
    for (size_t i = 0; i < count; ++i) pointers_.push_back(bytes_->data() + offsets_[i]);
    part = form == Form::table    ? Part::scattered(pointers_.data(), sizes_.data())
           : form == Form::packed ? Part::packed(bytes_->bytes(), offsets_)
                                  : Part::strided(bytes_->data(), common, offsets_[1]);
  }

  [[nodiscard]] View piece(size_t i) const { return {pointers_[i], sizes_[i]}; }

  Part part{};

 private:
  std::optional<Guarded> bytes_;
  std::vector<uint64_t> offsets_;
  std::vector<size_t> sizes_;
  std::vector<const void*> pointers_;
};

void check_parts(const Hash& hash, Random& random, size_t count, unsigned least, unsigned most,
                 bool may_be_long) {
  std::deque<Column> columns;
  std::vector<Part> parts;
  for (size_t left = random.between(1, 3); left != 0; --left)
    parts.push_back(
        columns.emplace_back(random, static_cast<Form>(random.between(0, 3)), count, least, most).part);
  const size_t digest_size = hash.digest_size(),
               size = random.one_in(2) ? 0 : random.between(1, may_be_long ? 400 : digest_size);
  const int hex = random.one_in(3) ? 1 : 0;
  const size_t width = (size != 0 ? size : digest_size) << hex, stride = random.one_in(3) ? width + 3 : 0;
  INFO(hash.spec(), ": ", count, " messages of ", parts.size(), " parts; size ", size, ", hex ", hex,
       ", stride ", stride);

  Bytes expected;
  for (size_t i = 0; i < count; ++i) {
    Bytes message, result(size);
    for (const Column& column : columns) append(message, column.piece(i));
    size > digest_size ? hash.xof(message, result) : (void)(result = copy_of(hash(message)));
    result.resize(width >> hex);
    expected.resize(i * std::max(stride, width));
    hex != 0 ? append(expected, hashjit::to_hex(result)) : append(expected, result);
  }
  const Guarded out(expected.size());
  hash.batch(parts, count, {out.data(), size, stride, hex});
  CHECK((copy_of(out.bytes()) == expected));
}

}  // namespace

TEST_CASE("a batch of parts gives the results of its joined messages") {
  Random random(1);
  for (const std::string name : {"md5", "sha512,digest_bits=61", "shake128,rounds=2", "blake2s", "blake3"}) {
    for (const unsigned threads : {1, 2}) {
      const Hash hash = compile(name, {.threads = threads});
      const bool may_be_long = name.starts_with("shake") || name == "blake3";
      for (const size_t count : {1, 2, 3, 40, 67, 500}) {
        for (const unsigned most : {0, 20, 150, 700}) check_parts(hash, random, count, 0, most, may_be_long);
      }
      check_parts(hash, random, 9, 50000, 200000, may_be_long);  // Some are too long to be joined.
    }
  }
}

TEST_CASE("parts of one size get a kernel of their own") {
  Random random(2);
  const Hash hash = compile("md5,rounds=16", {.threads = 2});
  for (int i = 0; i < 8; ++i) check_parts(hash, random, 33000, 12, 12, false);
}

TEST_CASE("results may be a field of the records that hold the messages") {
  const Hash hash = compile("sha256");
  struct Record {
    std::array<uint8_t, 10> name;
    std::array<uint8_t, 32> digest;
  };
  std::vector<Record> records(100);
  for (size_t i = 0; i < records.size(); ++i) records[i].name.fill(static_cast<uint8_t>(i));
  Part names = Part::strided(records[0].name.data(), 10, sizeof(Record));
  const Output digests{.data = records[0].digest.data(), .stride = sizeof(Record)};
  hash.batch({&names, 1}, records.size(), digests);
  for (const Record& record : records) CHECK(Digest(record.digest) == hash(record.name));
  ++names.size;
  CHECK(failure([&] { hash.batch({&names, 1}, records.size(), digests); }) == "2: out overlaps the data");
}

TEST_CASE("a batch that can't be meant is refused") {
  const Hash hash = compile("sha256");
  Bytes out(200);
  const std::array<uint64_t, 3> offsets = {0, 1, 2};
  const auto refusal = [&](hashjit_part fields, Output output) {
    const Part part{fields};
    output.data = out.data();
    return failure([&] { hash.batch({&part, 1}, 2, output); });
  };
  const Part plain = Part::fixed("ab", 1);
  CHECK(refusal({.data = "ab", .size = 1, .offsets = offsets.data()}, {})
            .starts_with("2: parts[0] must have just one form"));
  CHECK(refusal({.sizes = offsets.data()}, {}).starts_with("2: parts[0] must have just one form"));
  CHECK(failure([&] { Part::packed("a", offsets); }) == "2: the last offset is beyond the data");
  CHECK(refusal({.size = 1}, {}) == "2: data is null");
  CHECK(refusal({.data = "ab", .size = 1, .stride = SIZE_MAX}, {}) == "2: data has a size that overflows");
  CHECK(refusal(plain, {.stride = 63, .hex = 1}) == "2: out->stride is less than the bytes of a result");
  CHECK(refusal(plain, {.hex = 2}) == "2: out->hex must be 0 or 1");
  CHECK(refusal(plain, {.size = 33}).starts_with("3: the output of sha256 ends with its state"));
  CHECK(failure(hashjit_batch(hash.handle(), &plain, 1, 2, nullptr)) == "2: out is null");
  // Once a kernel is at hand, a few short messages take a short cut, which must refuse as much.
  (void)hash("");
  for (const uint64_t first : {UINT64_MAX, uint64_t{1} << 63}) {
    const std::array<uint64_t, 2> wild = {first, first + 3};
    CHECK(hashjit_digest_packed(hash.handle(), "abc", wild.data(), 1, out.data()) == HASHJIT_BAD_INPUT);
  }
  CHECK(out == Bytes(200));

  hash.batch({}, 2, {.data = out.data()});
  CHECK(Digest(item(out, 1, 32)) == hash(""));
}

}  // namespace hashjit::test
