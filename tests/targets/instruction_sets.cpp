// Each x86 kernel uses only its target's instructions. asmjit widens an encoding without a word, and a newer
// CPU would run the result, so an independent decoder names the set of every instruction.
#include <Zydis/Zydis.h>
#include <doctest/doctest.h>

#include <set>

#include "tests/support/kernel_cases.hpp"
#include "tests/support/program_cases.hpp"
#include "tests/support/targets.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::codegen;

// The feature that brings an instruction set, or nothing for the general instructions of every x86-64 CPU.
std::optional<Feature> feature_of(std::string_view set) {
  const auto among = [&](std::initializer_list<std::string_view> sets) {
    return std::ranges::count(sets, set) > 0;
  };
  // CET is endbr64, which an older CPU takes for a no-op.
  if (among({"I86", "I186", "I386", "I486REAL", "LONGMODE", "FAT_NOP", "CET"})) return std::nullopt;
  if (among({"BMI1", "BMI2"})) return Feature::bmi;
  if (among({"SSE", "SSE_PREFETCH", "SSE2", "SSE3", "SSSE3"})) return Feature::sse;
  if (set == "AVX") return Feature::avx;
  if (set == "AVX2") return Feature::avx2;
  if (set == "SHA") return Feature::sha_ni;
  if (set.starts_with("AVX512F_") || set.starts_with("AVX512BW_")) return Feature::avx512;
  throw std::runtime_error("no target has the instruction set " + std::string(set));
}

void add_features_used(const Code& code, Features& used) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  std::set<ZydisISASet> sets;
  ZydisDecodedInstruction instruction;
  for (size_t at = 0; at < code.code_size; at += instruction.length) {
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, nullptr, &code.bytes[at], code.code_size - at,
                                                    &instruction)))
      throw std::runtime_error("no instruction starts at byte " + std::to_string(at));
    sets.insert(instruction.meta.isa_set);
  }
  for (const ZydisISASet set : sets) {
    if (const std::optional<Feature> feature = feature_of(ZydisISASetGetString(set))) used.add(*feature);
  }
}

}  // namespace

TEST_CASE("random x86 kernels use only the instruction sets of their target") {
  test::Random random(4);
  std::vector<test::Level> levels = test::levels_of(Arch::x86_64);
  levels.push_back({"everything", full_target(Arch::x86_64).features});
  for (const test::Level& level : levels) {
    Features used;
    for (unsigned i = 0; i < test::scaled(75); ++i) {
      const Target target = {Arch::x86_64, level.features};
      const test::KernelCase kernel = i % 3 == 2 ? test::random_program_case(random, target)
                                                 : test::random_case(random, target, {.max_rounds = 40});
      INFO(level.name, ": ", kernel.text());
      add_features_used(kernel.compile({.wipe = i % 2 == 0}), used);
      REQUIRE((used & level.features) == used);
    }
  }
}

TEST_CASE("the decoder finds each feature in a kernel that needs it") {
  using enum Feature;
  const auto uses = [](Feature feature, const Plan& plan, Features features) {
    Features used;
    add_features_used(compile(spec::parse("sha256"), Shape::blocks(), plan, {Arch::x86_64, features}), used);
    return used.has(feature);
  };
  CHECK(uses(bmi, {}, {bmi}));
  CHECK(uses(sse, {.width = 4}, {sse}));
  CHECK(uses(avx, {.width = 4}, {sse, avx}));
  CHECK(uses(avx2, {.width = 8}, {sse, avx, avx2}));
  CHECK(uses(avx512, {.width = 4}, {sse, avx, avx2, avx512}));
  CHECK(uses(sha_ni, {.units = Units::hardware}, {sse, sha_ni}));
}
