// The drop-ins against published digests and the portable implementation.
#include <doctest/doctest.h>
#include <sha256_90r.h>

#include <hashjit/hashjit.hpp>
#include <map>
#include <rsha256_fast.hpp>
#include <sstream>

#include "tests/support/bytes.hpp"
#include "tests/support/skip.hpp"

namespace test = hashjit::test;
using test::Bytes;

namespace {

std::string options_of_90r = "none yet";

constexpr std::array modes = {SHA256_90R_MODE_SECURE, SHA256_90R_MODE_ACCEL, SHA256_90R_MODE_FAST};
constexpr std::array chains = {rsha256_fast_x1, rsha256_fast_x2, rsha256_fast_x3, rsha256_fast_x4};

// Each function goes on from the row before, through every published row up to `most` iterations.
void check_published_chains(uint64_t most) {
  const auto path = test::vector_path("recursive-sha256.txt");
  if (!path) return;
  std::map<uint64_t, Bytes> rows;  // the four lanes, back to back
  std::ifstream file(*path);
  for (std::string line, value; std::getline(file, line);) {
    uint64_t lane = 0, iterations = 0;
    if (!(std::istringstream(line) >> lane >> iterations >> value) || iterations > most) continue;
    rows[iterations].resize(128);
    std::ranges::copy(test::from_hex(value), &rows[iterations].at(32 * (lane - 1)));
  }
  REQUIRE(rows.contains(most));
  for (size_t lanes = 1; lanes <= chains.size(); ++lanes) {
    Bytes values = rows.at(0);
    uint64_t done = 0;
    for (const auto& [iterations, expected] : rows) {
      chains[lanes - 1](values.data(), iterations - std::exchange(done, iterations));
      CHECK(test::to_hex({values.data(), 32 * lanes}) == test::to_hex({expected.data(), 32 * lanes}));
    }
  }
}

}  // namespace

extern "C" int __real_hashjit_compile(const char* spec, const char* options, hashjit_hash** out);
extern "C" int __wrap_hashjit_compile(const char* spec, const char* options, hashjit_hash** out) {
  if (std::string_view(spec) == "sha256-90r") options_of_90r = options != nullptr ? options : "";
  return __real_hashjit_compile(spec, options, out);
}

TEST_CASE("sha256_90r gives one digest of abc in every mode") {
  const std::string expected = "4109b01465a0497e666f43a5cd87904f54ea34059bf23bc7260c7fc90ccf3230";
  const Bytes abc = test::bytes_of("abc");
  Bytes in_place = abc;
  in_place.resize(32);
  sha256_90r_hash(in_place.data(), 3, in_place.data());
  CHECK(test::to_hex(in_place) == expected);
  for (const sha256_90r_mode_t mode : modes) {
    Bytes whole(32), pieces(32);
    sha256_90r_hash_mode(abc.data(), 3, whole.data(), mode);
    CHECK(test::to_hex(whole) == expected);
    SHA256_90R_CTX* context = sha256_90r_new(mode);
    sha256_90r_update(context, abc.data(), 2);
    sha256_90r_final(context, pieces.data());
    sha256_90r_reset(context);
    sha256_90r_update(context, abc.data(), 1);
    sha256_90r_update(context, nullptr, 0);
    sha256_90r_update(context, &abc[1], 2);
    sha256_90r_final(context, pieces.data());
    sha256_90r_free(context);
    CHECK(test::to_hex(pieces) == expected);
  }
  sha256_90r_free(nullptr);
}

TEST_CASE("sha256_90r_batch writes each digest to its own place") {
  constexpr size_t count = 515;  // two slices and a bit
  const auto spec = hashjit::spec::parse("sha256-90r");
  const Bytes data = test::Random(1).bytes(2 * count);
  std::vector<Bytes> digests(count, Bytes(32));
  std::vector<const uint8_t*> messages;
  std::vector<size_t> lengths;
  std::vector<uint8_t*> outputs;
  for (size_t i = 0; i < count; ++i) {
    messages.push_back(&data[i]);
    lengths.push_back(i);
    outputs.push_back(digests[i].data());
  }
  sha256_90r_batch(nullptr, nullptr, nullptr, 0, SHA256_90R_MODE_FAST);
  sha256_90r_batch(messages.data(), lengths.data(), outputs.data(), count, SHA256_90R_MODE_FAST);
  for (size_t i = 0; i < count; ++i) CHECK(digests[i] == test::portable_digest(spec, {&data[i], i}));
}

TEST_CASE("sha256_90r takes the backend that its variable names, or auto") {
  std::map<std::string, std::vector<std::string>> wanted = {
      {"scalar", {"scalar"}},
      {"simd", {"avx512", "avx2", "avx", "sse", "neon"}},
      {"sha_ni", {"sha-ni", "arm-sha"}},
      {"gpu", {"opencl"}}};
  std::string expected = "compile=eager";
  if (const char* name = std::getenv("SHA256_90R_BACKEND")) {
    const auto served = std::ranges::find_first_of(wanted[name], hashjit::backends());
    expected = "backend=" + (served != wanted[name].end() ? *served : "auto,compile=eager");
  }
  sha256_90r_free(sha256_90r_new(SHA256_90R_MODE_SECURE));
  CHECK(options_of_90r == expected);
}

// The name keeps this out of the runs for each value of the variable, which these functions don't read.
TEST_CASE("a context of SHA256-90R is served by the backend that it names, or by auto") {
  const auto runs = [](const std::vector<std::string>& names) {
    return std::ranges::find_first_of(names, hashjit::backends()) != names.end();
  };
  const std::vector<std::tuple<sha256_90r_backend_t, std::string, bool>> backends = {
      {SHA256_90R_BACKEND_AUTO, "auto", true},
      {SHA256_90R_BACKEND_SCALAR, "scalar", runs({"scalar"})},
      {SHA256_90R_BACKEND_SIMD, "simd", runs({"avx512", "avx2", "avx", "sse", "neon"})},
      {SHA256_90R_BACKEND_SHA_NI, "sha-ni", runs({"sha-ni", "arm-sha"})},
      {SHA256_90R_BACKEND_FPGA, "fpga", false},
      {SHA256_90R_BACKEND_JIT, "jit", true},
      {static_cast<sha256_90r_backend_t>(7), "none", false}};
  const Bytes data = test::Random(2).bytes(200);
  for (const auto& [backend, name, served] : backends) {
    CHECK((sha256_90r_backend_available(backend) != 0) == served);
    CHECK((sha256_90r_backend_performance(backend) > 0) == served);
    SHA256_90R_CTX* context = sha256_90r_new_backend(backend);
    CHECK(sha256_90r_backend_name(context) == (served ? name : "auto"));
    Bytes digest(SHA256_90R_DIGEST_SIZE);
    sha256_90r_update(context, data.data(), data.size());
    sha256_90r_final(context, digest.data());
    sha256_90r_free(context);
    CHECK(digest == test::portable_digest(hashjit::spec::parse("sha256-90r"), data));
  }
  CHECK(sha256_90r_backend_name(nullptr) == std::string("invalid"));
}

TEST_CASE("sha256_90r starts, tests itself and names its version") {
  CHECK(sha256_90r_init_library() == 0);
  CHECK(sha256_90r_selftest() == 0);
  CHECK(sha256_90r_version() == hashjit::version());
  // No iterations must not mean a division by zero.
  CHECK(sha256_90r_timing_test(SHA256_90R_MODE_SECURE, 0) >= 0);
}

TEST_CASE("rsha256_fast without a suffix hashes one value") {
  Bytes values = test::Random(1).bytes(64), expected = values;
  rsha256_fast(values.data(), 3);
  rsha256_fast_x1(expected.data(), 3);
  CHECK(values == expected);
}

TEST_CASE("rsha256_fast hashes its own lanes and no others") {
  const auto spec = hashjit::spec::parse("sha256");
  for (size_t lanes = 1; lanes <= chains.size(); ++lanes) {
    for (const uint64_t iterations : {0, 1, 100}) {
      Bytes values = test::Random(lanes).bytes(160), expected = values;
      chains[lanes - 1](values.data(), iterations);
      for (size_t step = 0; step < lanes * iterations; ++step) {
        uint8_t* value = &expected[32 * (step % lanes)];
        std::ranges::copy(test::portable_digest(spec, {value, 32}), value);
      }
      CHECK(values == expected);
    }
  }
}

TEST_CASE("rsha256_fast takes the published first step") { check_published_chains(1); }

TEST_CASE("rsha256_fast reaches the published values" * doctest::test_suite("slow") * doctest::skip()) {
  check_published_chains(10'000'000);
}
