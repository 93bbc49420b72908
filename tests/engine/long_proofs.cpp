// Proofs that are made by the clock, stopped, resumed, or verified before they are finished.
#include <cstddef>
#include <limits>
#include <string>
#include <string_view>

#include "tests/engine/support.hpp"

namespace hashjit::test {
namespace {

ProofClaim claim_of(const Hash& hash, std::string_view text) {
  return hash.scan_proof([&](std::span<char> buffer) {
    const size_t size = text.copy(buffer.data(), buffer.size());
    text.remove_prefix(size);
    return size;
  });
}

// The clock has always run so long by the time that it is first read, after one slice.
constexpr double an_instant = 1e-9;
constexpr uint64_t one_slice = 32768;

}  // namespace

TEST_CASE("the clock ends segments and proofs") {
  const Hash hash = compile("md5");
  const Bytes zero(16);
  CHECK(hash.prove(zero, 2 * one_slice, 1, {.segment_seconds = an_instant}) ==
        hash.prove(zero, 2 * one_slice, 2));
  const std::string shortest = hash.prove(zero, one_slice, 1);
  CHECK(hash.prove(zero, 0, 1, {.seconds = an_instant}) == shortest);
  CHECK(hash.prove(zero, 1'000'000'000'000, 2, {.seconds = an_instant}) == shortest);
  CHECK(hash.prove(zero, 0, 1, {.max_iterations = 5, .seconds = 1e6}) == hash.prove(zero, 5, 1));
  CHECK(failure([&] { (void)hash.prove(zero, 0, 2, {.seconds = 1}); }) ==
        "2: segments must be 1 where only the clock ends the proof");
  for (const double seconds : {-1.0, std::numeric_limits<double>::quiet_NaN()}) {
    CHECK(failure([&] { (void)hash.prove(zero, 1, 1, {.seconds = seconds}); }) ==
          "2: the options' seconds must be finite and not negative");
  }
}

TEST_CASE("a cancelled prover keeps its work if asked, and another goes on from it") {
  const Hash hash = compile("md5");
  const Bytes zero(16);
  for (const bool keep : {false, true}) {
    std::string text;
    const ProofOptions impatient{.progress = [](uint64_t done, uint64_t) { return done == 0; },
                                 .keep_work = keep};
    CHECK(failure([&] {
            hash.prove_to([&](std::string_view line) { text += line; }, zero, 1'000'000, 1, impatient);
          }).starts_with("5: "));
    const ProofClaim claim = claim_of(hash, text);
    CHECK(claim.iterations == (keep ? one_slice : 0));
    CHECK(!claim.finished);
    CHECK(claim.resume_at == text.size());
    text += hash.prove(claim.end, one_slice, 1, {.resume = true});
    CHECK(text == hash.prove(zero, claim.iterations + one_slice, claim.segments + 1));
  }
}

TEST_CASE("a partial proof counts its whole lines, wherever it is cut") {
  const Hash hash = compile("md5");
  const std::string proof = hash.prove(Bytes(16), 6, 3);
  const size_t header = proof.find("\n2 ") + 1, line = 35, body = header + 3 * line;
  for (size_t size = 0; size <= proof.size(); ++size) {
    const std::string text = proof.substr(0, size);
    if (size < header + line) {
      CHECK(failure([&] { (void)hash.verify(text, {.partial = true}); }).starts_with("2: "));
      continue;
    }
    const ProofResult result = hash.verify(text, {.partial = true});
    CHECK(result.valid());
    CHECK(result.segments == (size - header) / line);
    CHECK(result.resume_at == header + result.segments * line);
    CHECK(result.finished == (size >= body + 3));
    CHECK(claim_of(hash, text).end == result.end);
  }
  const std::string large = hash.prove(Bytes(16), 5000, 5000);  // more than the reader's buffer holds
  CHECK(claim_of(hash, large).resume_at == large.size() - 4);
}

}  // namespace hashjit::test
