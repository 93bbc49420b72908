// NEON kernels use eor3, bcax, rax1 and xar where the target has them, and nowhere else.
#include <doctest/doctest.h>

#include <cstdint>
#include <cstring>
#include <string>

#include "codegen/compile.hpp"
#include "runtime/executable.hpp"
#include "tests/support/kernel_cases.hpp"
#include "tests/support/program_cases.hpp"
#include "tests/support/skip.hpp"
#include "tests/support/targets.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::codegen;

constexpr Target without_sha3 = {Arch::aarch64, {Feature::neon}};
constexpr Target with_sha3 = {Arch::aarch64, {Feature::neon, Feature::arm_sha3}};

test::KernelCase one_vector_of(const char* name, const Target& target) {
  test::KernelCase kernel{.spec = spec::parse(name), .shape = Shape::blocks(), .target = target};
  kernel.plan.width = 16 / kernel.spec.word_size();
  return kernel;
}

struct Sha3Counts {
  size_t eor3 = 0, bcax = 0, rax1 = 0, xar = 0;

  [[nodiscard]] size_t total() const { return eor3 + bcax + rax1 + xar; }
};

// The bytes are read, since the assembler's listing may differ from them.
Sha3Counts count_sha3(const char* name, const Target& target) {
  const Code code = one_vector_of(name, target).compile();
  Sha3Counts counts;
  for (size_t at = 0; at < code.code_size; at += 4) {
    uint32_t word = 0;
    std::memcpy(&word, &code.bytes[at], sizeof word);
    counts.eor3 += (word & 0xFFE08000) == 0xCE000000 ? 1 : 0;
    counts.bcax += (word & 0xFFE08000) == 0xCE200000 ? 1 : 0;
    counts.rax1 += (word & 0xFFE0FC00) == 0xCE608C00 ? 1 : 0;
    counts.xar += (word & 0xFFE00000) == 0xCE800000 ? 1 : 0;
  }
  return counts;
}

bool host_runs(const Target& target, const std::string& what) {
  if (test::host_target().features.has_all(target.features)) return true;
  test::skip(what, "this CPU lacks their instructions");
  return false;
}

void check_results(const test::KernelCase& kernel, uint64_t seed) {
  INFO(kernel.text());
  constexpr uint64_t count = 2;
  const runtime::Executable executable(kernel.compile().bytes);
  const test::Workload work(kernel, count, seed);
  executable.entry<KernelFunction>()(work.lanes().data(), count);
  CHECK(work.outputs() == test::portable_outputs(kernel, count, seed));
}

}  // namespace

TEST_CASE("two lanes of Keccak take the SHA-3 instructions in every step") {
  constexpr size_t rounds = 24;
  const Sha3Counts counts = count_sha3("sha3-256", with_sha3);
  CHECK(counts.eor3 == rounds * 5 * 2);  // Each of five columns has five words.
  CHECK(counts.rax1 == rounds * 5);
  CHECK(counts.xar == rounds * 24);  // One word isn't rotated.
  CHECK(counts.bcax == rounds * 25);
}

TEST_CASE("other hashes take the SHA-3 instructions that fit their words") {
  // Each of BLAKE2b's 12 rounds mixes eight times, with four rotations of an xor.
  CHECK(count_sha3("blake2b", with_sha3).xar == 12 * 8 * 4);
  // SHA-1 rotates xors too, and by one, but its words have 32 bits.
  const Sha3Counts narrow = count_sha3("sha1", with_sha3);
  CHECK(narrow.eor3 > 0);
  CHECK(narrow.rax1 + narrow.xar == 0);
}

TEST_CASE("without the feature, no kernel has a SHA-3 instruction") {
  Target target = full_target(Arch::aarch64);
  target.features.remove(Feature::arm_sha3);
  for (const char* name : {"sha3-256", "blake2b", "sha1"}) CHECK(count_sha3(name, target).total() == 0);
}

TEST_CASE("a plain plan gives the code of a target without the feature") {
  test::KernelCase plain = one_vector_of("sha3-256", with_sha3);
  plain.plan.plain = true;
  CHECK(plain.compile().bytes == one_vector_of("sha3-256", without_sha3).compile().bytes);
}

TEST_CASE("Keccak and BLAKE2b give right states in NEON, with and without the SHA-3 instructions") {
  for (const Target& target : {without_sha3, with_sha3}) {
    if (!host_runs(target, target == without_sha3 ? "Keccak and BLAKE2b in NEON"
                                                  : "Keccak and BLAKE2b with arm-sha3"))
      continue;
    for (const char* name : {"sha3-256", "blake2b"}) check_results(one_vector_of(name, target), 1);
  }
}

TEST_CASE("random kernels give right results with the SHA-3 instructions") {
  if (!host_runs(with_sha3, "random kernels with arm-sha3")) return;
  test::Random random(5);
  for (unsigned i = 0; i < test::scaled(40); ++i) {
    check_results(i % 2 == 0 ? test::random_program_case(random, with_sha3)
                             : test::random_case(random, with_sha3, {.max_rounds = 40}),
                  i);
  }
}
