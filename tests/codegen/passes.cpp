// What the builder and the passes promise beyond right results.
#include "codegen/passes/passes.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "codegen/analysis/compression.hpp"
#include "codegen/compile.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::codegen;

const Target x86 = {Arch::x86_64, {Feature::bmi, Feature::sse, Feature::avx, Feature::avx2, Feature::sha_ni}};
const Plan hardware = {.units = Units::hardware};

size_t in_body(const Program& program, Op op) {
  return std::ranges::count_if(program.nodes,
                               [&](const Node& node) { return node.op == op && node.phase == Phase::body; });
}

Program program_for(const char* spec_text, const char* shape, const Plan& plan = {}) {
  const spec::Spec spec = spec::parse(spec_text);
  return lower(spec, parse_shape(spec, shape), plan, x86);
}

// The growth of the longest path from `first` rounds to `last`.
double path_a_round(const char* base, unsigned first, unsigned last, bool balanced) {
  const auto longest = [&](unsigned rounds) {
    const Abilities can = abilities_of(x86, false);
    Program program = expand(lower(spec::parse(base, rounds), Shape::blocks()), can, can);
    if (balanced) program = balance(program);
    Arrivals arrivals(program);
    int cycles = 0;
    for (const Carry& carry : program.carries) cycles = std::max(cycles, arrivals(carry.next));
    return cycles;
  };
  return static_cast<double>(longest(last) - longest(first)) / (last - first);
}

}  // namespace

TEST_CASE("a chain swaps no bytes between its hashes") {
  CHECK(in_body(program_for("sha256", "chain"), Op::bswap) == 0);
  CHECK(in_body(program_for("sha256", "blocks"), Op::bswap) == 16);
}

TEST_CASE("the schedule of a padding block folds away") {
  const Program program = program_for("sha256", "fixed:64", hardware);
  CHECK(in_body(program, Op::x86_sha256_rounds) == 2 * 32);
  CHECK(in_body(program, Op::x86_sha256_expand2) == 12);
}

TEST_CASE("rounds that a truncated digest doesn't reach are dead code") {
  // MD5's first word is last written in round 61, and each round has one rotation.
  CHECK(in_body(program_for("md5", "fixed:32"), Op::rotr) == 64);
  CHECK(in_body(program_for("md5,digest_bits=32", "fixed:32"), Op::rotr) == 61);
}

TEST_CASE("rounds that only see a chain's fixed prefix run once, before the loop") {
  // Twenty bytes fill the words of five rounds.
  CHECK(in_body(program_for("md5", "layout:input=20,digest"), Op::rotr) == 64 - 5);
}

TEST_CASE("pre-computation shortens each family's longest path") {
  CHECK(path_a_round("sha1", 24, 36, true) == 2);
  CHECK(path_a_round("sha256", 20, 60, true) == 5);
  CHECK(path_a_round("md5", 4, 12, true) == 5);
  CHECK(path_a_round("md5", 20, 28, true) == 4);  // G as a sum of two terms
  CHECK(path_a_round("md5", 36, 44, true) == 4);  // H as b ^ (c ^ d)
  CHECK(path_a_round("sha1", 24, 36, false) == 4);
  CHECK(path_a_round("sha256", 20, 60, false) == 7);
}

TEST_CASE("rotations of one value that are whole bytes apart share their shifts") {
  const auto by_shifts = [](const Abilities& can) {
    const Program program = expand(program_for("sm3,rounds=12", "blocks", {.width = 8}), can, can);
    return std::ranges::count_if(
        program.nodes, [](const Node& node) { return node.op == Op::rotr && node.imm[0] % 8 != 0; });
  };
  // Each round rotates one value by 9 and by 17.
  CHECK(by_shifts(abilities_of(x86, true)) == by_shifts(abilities_of(x86, false)) - 12);
}

TEST_CASE("chains go side by side only where the registers hold them") {
  const auto suits = [](const char* text, int registers) {
    return compression_of(spec::parse(text))->by_depth.suits(registers);
  };
  CHECK(suits("blake2b", 16));
  CHECK(suits("blake3", 16));
  CHECK(suits("sha3-256", 32));
  CHECK_FALSE(suits("sha3-256", 16));
  CHECK_FALSE(suits("sha256", 32));
}

TEST_CASE("the same request gives the same bytes") {
  const spec::Spec spec = spec::parse("sha512,rounds=33");
  const Plan plan = {.width = 4, .copies = 2, .stagger = true, .window = 24, .slack = 2};
  CHECK(compile(spec, Shape::chain(), plan, x86).bytes == compile(spec, Shape::chain(), plan, x86).bytes);
}

TEST_CASE("a plan's text parses back to it") {
  const Plan plan = {Units::hardware_packed, 1, 3, true, false, 2, 5, 16, 4, 6};
  CHECK(parse_plan(to_string(plan)) == plan);
  CHECK(parse_plan("") == Plan{});
  for (const char* bad : {"lag", "lag=-1", "lag=1x", "speed=2", "stagger=1", "rounds=fast"}) {
    CHECK_THROWS_WITH_AS(parse_plan(bad), doctest::Contains(bad), std::invalid_argument);
  }
  CHECK_THROWS_WITH_AS(parse_plan("lag="), "lag: has no value", std::invalid_argument);
}

TEST_CASE("the changes between two plans name the keys that are turned off too") {
  CHECK(changes_between({.lag = 1, .loop = 16}, {.lag = 2}) == "lag=2,loop=0");
  CHECK(changes_between({.loop = 16}, {.loop = 16}).empty());
}

TEST_CASE("a plan that doesn't fit is refused with the cause") {
  const auto refuses = [](const char* spec, const Shape& shape, const Plan& plan, const char* cause) {
    CHECK_THROWS_WITH_AS(compile(spec::parse(spec), shape, plan, x86), doctest::Contains(cause), Unsupported);
  };
  refuses("sha256", Shape::blocks(), {.copies = 0}, "1 to 8 streams");
  refuses("sha256", Shape::blocks(), {.copies = 9}, "1 to 8 streams");
  refuses("sha256", Shape::blocks(), {.width = 3}, "no vector of 12 bytes");
  refuses("sha256", Shape::blocks(), {.width = 16}, "needs avx512");
  refuses("sha256", Shape::blocks(), {.units = Units::vector_words}, "needs avx512");
  refuses("sha256", Shape::blocks(), {.units = Units::vector_words, .width = 4}, "one lane in each copy");
  CHECK_THROWS_WITH(parse_plan("schedule=vector"), "rounds=word doesn't go with schedule=vector");
  refuses("sha256", Shape::blocks(), {.registers = 3}, "at least 4 registers");
  refuses("sha256", Shape::blocks(), {.window = 1000}, "at most 256");
  refuses("md5", Shape::blocks(), {.units = Units::stitched}, "no message schedule");
  refuses("sha512", Shape::blocks(), hardware, "this spec's rounds");
  refuses("sha256,big_sigma0=1:2:3", Shape::blocks(), hardware, "this spec's rounds");
  refuses("sha256,small_sigma0=1:2:3", Shape::blocks(), hardware, "this spec's schedule");
  refuses("sha256,rounds=1024", Shape::fixed(512), {.copies = 4}, "the limit is 32768");
}
