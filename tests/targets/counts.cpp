// Kernels are held to instruction counts worked out by hand, so that any machine notices a slower kernel
// without timing it. A count is for one block of each lane, in the order that the planner gives it.
//
// SHA-256 has 64 rounds and computes 48 words; SHA-512 has 80 and 64. A round is two big sigmas, Ch, Maj and
// seven additions. A word is two small sigmas and three additions. Every loop ends with the feed-forward, an
// addition for each lane's pointer, a count-down and a branch.
//
// The counts follow from the algorithms. Spills also depend on the order of the instructions, so their
// working takes the number of temporaries, and the fate of the pointers, from the generated code. They catch
// a change in the allocator, and don't show that it spills no more than it must.
#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "codegen/compile.hpp"
#include "codegen/planning/order.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::codegen;

// `spills` counts the instructions that touch the stack, and `work` all others.
void check(const char* name, Plan plan, Target target, size_t work, size_t spills,
           const Shape& shape = Shape::blocks()) {
  const spec::Spec spec = spec::parse(name);
  if (target.arch == Arch::x86_64) target.core = runtime::Core::zen3;
  choose_order(plan, spec, shape, target, profile(spec, shape, plan, target).estimate(plan, spec.word_size()),
               fitted::order_rows);
  INFO(std::string(name), " ", to_string(plan));
  const Code code = compile(spec, shape, plan, target);
  const size_t found_spills = code.loop_stack_references, found_work = code.loop_instructions - found_spills;
  CHECK(10 * found_work >= 9 * work);
  CHECK(10 * found_work <= 11 * work);
  CHECK(10 * found_spills <= 11 * spills);
  // One value that stays in its register saves a store and a load, which is over 10% of a small count.
  CHECK(found_spills + std::max<size_t>(spills / 10, 2) >= spills);
}

constexpr Target neon_only = {Arch::aarch64, {Feature::neon}};

// Where 8 variables and 16 words nearly fill the registers, the old state waits on the stack.
constexpr size_t state_spills = 8 + 8;
// With 32 registers and few temporaries, two of its words stay where they are.
constexpr size_t fewer_state_spills = 6 + 6;

}  // namespace

TEST_CASE("AArch64 scalar counts") {
  // A sigma is a rotation and two xors with shifted operands. Ch and Maj take three each, and K is a load.
  constexpr size_t round = 2 * 3 + 3 + 3 + 7 + 1, word = 2 * 3 + 3;
  constexpr size_t rest = 16 + 16 + 8 + 3;  // loads, byte swaps, the feed-forward, the loop
  // The variables, the words, a ^ b, three temporaries and one that is computed early want 29
  // registers, and there are 26. A word rests for eight rounds, so a store and a load in every eight free one
  // register. The pointer and the count take a store and a load each.
  constexpr size_t lacking = 29 - 26, other_spills = state_spills + 4;
  check("sha256", {}, {Arch::aarch64, {}}, 64 * round + 48 * word + rest,
        lacking * 2 * 48 / 8 + other_spills);
  check("sha512", {}, {Arch::aarch64, {}}, 80 * round + 64 * word + rest,
        lacking * 2 * 64 / 8 + other_spills);
}

TEST_CASE("NEON counts for one stream") {
  // A scalar round takes W + K from a vector in one instruction, and so has one addition less.
  constexpr size_t round = 2 * 3 + 3 + 3 + 6 + 1;
  // Four words are two ext, a sigma of seven, two half sigmas of seven and four additions. Each of four loads
  // has a byte swap, and the sixteen vectors of K stay in registers.
  check("sha256", {.units = Units::stitched}, neon_only, 64 * round + 12 * (2 + 7 + 14 + 4) + 8 + 16 + 8 + 3,
        0);
  // Two words are two ext, two sigmas and three additions; the rotation by 8 is one tbl. K has to be loaded.
  check("sha512", {.units = Units::stitched}, neon_only, 80 * round + 32 * (2 + 6 + 7 + 3) + 16 + 80 + 8 + 3,
        0);
}

TEST_CASE("NEON counts for lanes") {
  // A rotation is shl and sri, so a big sigma is eight and a small one seven. Ch is a copy and bsl, Maj is an
  // xor and bsl, and K is a load.
  constexpr size_t round = 2 * 8 + 2 + 2 + 7 + 1, word = 2 * 7 + 3;
  // Sixteen loads and byte swaps. A transposition takes two zips a word with four lanes, and one with two.
  check("sha256", {.width = 4}, neon_only, 64 * round + 48 * word + 32 + 32 + 8 + 4 + 2, fewer_state_spills);
  check("sha512", {.width = 2}, neon_only, 80 * round + 64 * (word - 1) + 32 + 16 + 8 + 2 + 2, state_spills);
}

TEST_CASE("Arm SHA counts") {
  const Plan plan = {.units = Units::hardware};
  const Target target = full_target(Arch::aarch64);
  // Four rounds are W + K, a copy, sha256h and sha256h2, with K in registers. Four words are su0 and su1.
  // Each of four loads has a byte swap, and the feed-forward is two additions.
  check("sha256", plan, target, 16 * 4 + 12 * 2 + 8 + 2 + 3, 0);
  // Two rounds are a load of K, three additions, three ext, sha512h and sha512h2. Two words are su0, ext and
  // su1.
  check("sha512", plan, target, 40 * 9 + 32 * 3 + 16 + 4 + 3, 0);
}

TEST_CASE("SHA-NI counts") {
  const Target target = full_target(Arch::x86_64);
  // Four rounds are W + K, a shuffle and two sha256rnds2. Four words are sha256msg1, palignr, an addition and
  // sha256msg2. The feed-forward is two copies and two additions.
  constexpr size_t rounds = 16 * 4, words = 12 * 4, feed_forward = 2 + 2;
  // Each of four loads has a byte swap.
  check("sha256", {.units = Units::hardware}, target, rounds + words + feed_forward + 8 + 3, 0);
  // A chain loads nothing, but two shuffles turn the state into the next message. The padding folds one
  // sha256msg1, one palignr and one addition away. Its rounds load W + K, at the cost of computing it.
  constexpr size_t chain = rounds + words - 3 + feed_forward + 2;
  check("sha256", {.units = Units::hardware, .copies = 2}, target, 2 * chain + 2, 0, Shape::chain());
  // Four copies have no room for their schedules. Fourteen of a copy's vectors are stored, and read back
  // as operands of instructions, which then count as spills and not as work. Four are also loaded.
  check("sha256", {.units = Units::hardware, .copies = 4}, target, 4 * (chain - 14) + 2, 4 * (14 + 14 + 4),
        Shape::chain());
}

TEST_CASE("AVX2 counts") {
  const Target target = {Arch::x86_64, {Feature::bmi, Feature::sse, Feature::avx, Feature::avx2}};
  {
    // In the stitched kernel, a sigma is three rorx and two xors. Ch and Maj take a copy and three each. One
    // of the six additions reads W + K from the stack, and so counts as a spill.
    constexpr size_t round = 2 * 5 + 4 + 4 + 5;
    // Four words are two palignr, a sigma of nine, two half sigmas of seven and four additions.
    constexpr size_t words = 2 + 9 + 2 * 7 + 4;
    // Each of four loads has a byte swap, and each of sixteen vectors has K added and is stored. The old
    // state is stored and read back, and so are twelve temporaries.
    check("sha256", {.units = Units::stitched}, target, 64 * round + 12 * words + 8 + 16 + 3,
          64 + 16 + state_spills + 2 * 12);
  }
  // In eight lanes, a rotation is two shifts and an or, so a big sigma is eleven and a small one nine. Ch and
  // Maj take three each, and K is an operand.
  constexpr size_t round = 2 * 11 + 3 + 3 + 7, word = 2 * 9 + 3;
  constexpr size_t loads = 32 + 32 + 16;  // 16 bytes at a time, the transposition and the byte swaps
  // Sixteen registers hold the variables and only the newest words, so every word is stored. The first 16
  // rounds read theirs back, and each later word reads three. Two of those three reads are operands of
  // additions, as are the feed-forward's, so these count as spills and not as work.
  constexpr size_t spills = 64 + 16 + 3 * 48 + state_spills, additions_from_stack = 2 * 48 + 8;
  check("sha256", {.width = 8}, target, 64 * round + 48 * word + loads + 8 + 8 + 2 - additions_from_stack,
        spills);
}

TEST_CASE("AVX-512 counts") {
  const Target target = full_target(Arch::x86_64);
  // A sigma is three rotations or shifts and vpternlog. Ch and Maj are a copy and vpternlog each, and K is a
  // broadcast operand.
  constexpr size_t round = 2 * 4 + 2 + 2 + 7, word = 2 * 4 + 3;
  constexpr size_t loads = 16 + 16 + 32 + 16;  // whole lines, prefetches, shuffles of parts, and byte swaps
  // Sixteen pointers and the count share 14 registers, of which one serves those on the stack. Three pointers
  // are there, each loaded for a read and an addition, and stored. The count is loaded and stored.
  constexpr size_t pointer_spills = 3 * (2 + 1) + 2;
  check("sha256", {.width = 16}, target, 64 * round + 48 * word + loads + 32 + 8 + 16 + 2,
        state_spills + pointer_spills);
  check("sha512", {.width = 8}, target, 80 * round + 64 * word + loads + 16 + 8 + 8 + 2, state_spills);
}

TEST_CASE("a relay's loop holds one stream's instructions once, evenly merged") {
  const Plan plan = {.units = Units::relay, .width = 8, .copies = 2};
  const Code code =
      compile(spec::parse("sha256"), Shape::chain(), plan, full_target(Arch::x86_64), {.assembly = true});
  const size_t end = code.assembly.find("jnz "), label = end + 4;
  const size_t start =
      code.assembly.find(code.assembly.substr(label, code.assembly.find('\n', label) - label) + ":");
  std::map<std::string, size_t> counts;
  size_t gap = 0, longest_gap = 0;
  std::istringstream loop(code.assembly.substr(start, end - start));
  for (std::string name, operands; loop >> name && std::getline(loop, operands);) {
    ++counts[name];
    gap = name == "sha256rnds2" ? 0 : gap + (name[0] == 'v' ? 1 : 0);  // in vector instructions
    longest_gap = std::max(longest_gap, gap);
  }
  // Eight lanes run 32 steps each, and each step loads its two words.
  CHECK(counts["sha256rnds2"] == 8 * 32);
  CHECK(counts["vmovq"] == 8 * (32 - 4));  // the padding's four steps take constants
  // Of the 96 small sigmas, ten have a constant argument. Each of the others is two xors, not one vpternlog.
  CHECK(counts["vprord"] == 2 * 86);
  CHECK(counts["vpxord"] == 2 * 86);
  CHECK(counts["vpternlogd"] + counts["sha256msg1"] + counts["sha256msg2"] == 0);
  CHECK(code.loop_instructions <= 1330);
  CHECK(longest_gap <= 10);
}

TEST_CASE("only on Zen does a long loop have jumps, which bring the core back to its decoded instructions") {
  const spec::Spec spec = spec::parse("sha512");
  const auto longest_run = [&](runtime::Core core) {
    const Target target = {Arch::x86_64, {Feature::bmi}, core};
    std::istringstream lines(compile(spec, Shape::blocks(), {}, target, {.assembly = true}).assembly);
    size_t run = 0, longest = 0;
    for (std::string line; std::getline(lines, line);) {
      run = line.find("jmp ") != std::string::npos ? 0 : run + 1;
      longest = std::max(longest, run);
    }
    return longest;
  };
  CHECK(longest_run(runtime::Core::zen3) < 300);
  CHECK(longest_run(runtime::Core::zen5) < 300);
  CHECK(longest_run(runtime::Core::skylake) > 80 * 26);  // A round has 26 instructions or more.
}
