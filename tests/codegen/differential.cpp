// The portable implementation, the IR interpreter and native code all give the same bytes.
#include <doctest/doctest.h>

#include <tuple>

#include "codegen/machine/steps.hpp"
#include "codegen/passes/passes.hpp"
#include "engine/kernels/settings.hpp"
#include "runtime/executable.hpp"
#include "tests/codegen/interpret.hpp"
#include "tests/support/kernel_cases.hpp"
#include "tests/support/program_cases.hpp"
#include "tests/support/skip.hpp"
#include "tests/support/targets.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::codegen;
using test::host_targets;
using test::KernelCase;
using test::scaled;

void check_interpreter(const KernelCase& kernel, uint64_t seed) {
  INFO(kernel.text());
  const uint64_t count = 1 + seed % 3;
  const std::string expected = test::portable_outputs(kernel, count, seed);
  const Program built = lower(kernel.spec, kernel.shape, kernel.plan, kernel.target);
  const Program expanded = expand(built, abilities_of(kernel.target, kernel.plan.words_in_vectors()),
                                  abilities_of(kernel.target, true));
  for (const Program& program : {built, balance(expanded)}) {
    const test::Workload work(kernel, count, seed);
    for (const Lane& lane : work.lanes()) interpret(program, lane, count, work.lanes().size());
    REQUIRE(work.outputs() == expected);
  }
}

void check_native(const KernelCase& kernel, uint64_t seed) {
  INFO(kernel.text());
  const runtime::Executable code(kernel.compile({.wipe = seed % 4 == 0}).bytes);
  for (const uint64_t count : {1, 2, 3}) {
    const test::Workload work(kernel, count, seed);
    engine::call_generated(code.entry<KernelFunction>(), work.lanes().data(), count);
    REQUIRE(work.outputs() == test::portable_outputs(kernel, count, seed));
  }
}

// Every way in which the rounds can end inside a step, a register of the schedule or a stage.
// Gives the count of kernels that the target could compile.
template <class Check>
unsigned each_round_count(const Target& target, Units units, const Check& check) {
  unsigned checked = 0;
  for (const char* base : {"sha256", "sha512", "sha1"}) {
    for (unsigned count = 1; count <= (units == Units::hardware ? 90 : 37); ++count) {
      const KernelCase kernel{spec::parse(base, count),
                              count % 3 == 0 ? Shape::chain() : Shape::blocks(),
                              {.units = units, .lead = 5},
                              target};
      if (!kernel.compiles()) continue;
      check(kernel, count);
      ++checked;
    }
  }
  return checked;
}

// Words of all zeros or all ones, which fold away, or one word repeated, which is shared.
void make_trivial(test::Random& random, std::vector<uint64_t>& words, unsigned word_bits) {
  const uint64_t ones = ~uint64_t{0} >> (64 - word_bits);
  const std::array<uint64_t, 4> choices = {0, ones, words[0], words[0] ^ ones};
  const unsigned first = random.between(0, 3);
  const unsigned last = random.between(first, 3);
  for (uint64_t& word : words) word = choices[random.between(first, last)];
}

// So little is left of such a hash that the loop carries constants, copies and values that it never changes.
KernelCase degenerate_case(test::Random& random, const Target& target) {
  while (true) {
    KernelCase kernel = test::random_case(random, target, {.max_rounds = random.one_in(4) ? 20U : 5U});
    spec::Spec& spec = kernel.spec;
    if (random.one_in(2)) make_trivial(random, spec.iv, spec.word_bits);
    if (random.one_in(2)) make_trivial(random, spec.constants, spec.word_bits);
    if (random.one_in(3)) spec.digest_bits = random.between(1, 72);
    spec = spec::parse(spec::canonical_text(spec));  // The changed fields need code of their own.
    if (random.one_in(3)) {
      const char digit = random.one_in(2) ? '0' : 'f';
      const std::string before(size_t{2} * random.between(1, 20), digit);
      kernel.shape =
          parse_shape(spec, "layout:const=" + before + (random.one_in(2) ? ",digest" : ",digest/digest"));
    }
    kernel.plan.stagger = random.one_in(2);
    if (random.one_in(2)) kernel.plan.registers = min_registers;
    if (kernel.compiles()) return kernel;
  }
}

}  // namespace

TEST_CASE("the IR of random specs for every target means what the portable implementation computes") {
  test::Random random(1);
  for (const Target& target :
       {Target{}, full_target(Arch::x86_64), Target{Arch::x86_64, {Feature::sse, Feature::sha_ni}},
        full_target(Arch::aarch64)}) {
    for (unsigned i = 0; i < scaled(100); ++i) check_interpreter(test::random_case(random, target), i);
  }
}

TEST_CASE("both architectures' SHA units are right at every round count") {
  // Only Arm has instructions for SHA-512.
  CHECK(each_round_count(full_target(Arch::x86_64), Units::hardware, check_interpreter) == 2 * 90);
  CHECK(each_round_count(full_target(Arch::aarch64), Units::hardware, check_interpreter) == 3 * 90);
}

TEST_CASE("random specs, shapes and plans run natively") {
  test::Random random(2);
  for (const Target& target : host_targets()) {
    for (unsigned i = 0; i < scaled(80); ++i) check_native(test::random_case(random, target), i);
  }
}

TEST_CASE("random programs, shapes and plans compile for every target, and run natively") {
  test::Random random(5);
  for (const Arch arch : {Arch::x86_64, Arch::aarch64}) {
    for (const test::Level& level : test::levels_of(arch)) {
      for (unsigned i = 0; i < scaled(12); ++i) {
        const KernelCase kernel = test::random_program_case(random, {arch, level.features});
        check_interpreter(kernel, i);
        INFO(level.name, " ", kernel.text());
        CHECK_NOTHROW(std::ignore = kernel.compile());
      }
    }
  }
  for (const Target& target : host_targets()) {
    for (unsigned i = 0; i < scaled(30); ++i) check_native(test::random_program_case(random, target), i);
  }
}

TEST_CASE("random loops of rounds run natively") {
  test::Random random(6);
  for (const Target& target : host_targets()) {
    for (unsigned i = 0; i < scaled(6); ++i) check_native(test::random_loop_case(random, target), i);
  }
}

TEST_CASE("a loop of rounds runs natively, and its length doesn't grow with their count") {
  for (const Target& target : host_targets()) {
    for (const char* plan : {"loop=1", "loop=2,registers=4", "loop=2,width=2,streams=2,stagger=on,lag=1"}) {
      KernelCase kernel{spec::parse("sha3-256"), Shape::blocks(), parse_plan(plan), target};
      if (!kernel.compiles()) continue;  // The target has no vectors.
      check_native(kernel, 1);
      const size_t usual = kernel.compile().loop_instructions;
      kernel.spec = spec::parse("sha3-256,rounds=48");
      check_native(kernel, 4);
      CHECK(kernel.compile().loop_instructions < usual + usual / 10);
    }
  }
}

TEST_CASE("a message schedule runs in a loop of 16 rounds, whose length doesn't grow with their count") {
  for (const Target& target : host_targets()) {
    for (const std::string name : {"sha256", "sha512", "sm3"}) {
      for (const char* plan :
           {"lead=2", "lead=8,schedule=packed,split=on", "lead=4,width=4,streams=2,unfold=on"}) {
        // The first has a block of padding alone for the 32-bit hashes, and the second a block with some.
        for (const Shape& shape : {Shape::fixed(64), Shape::chain()}) {
          KernelCase kernel{spec::parse(name + ",rounds=96"), shape, parse_plan(plan), target};
          kernel.plan.loop = 16;
          if (!kernel.compiles()) continue;  // The target has no such vectors.
          // SM3's packed words wait for more than an iteration.
          if (name == "sm3" && kernel.plan.schedule_unit() == Unit::packed) continue;
          CAPTURE(name + ' ' + to_string(shape) + ' ' + plan);
          check_native(kernel, 1);
          const size_t usual = kernel.compile().loop_instructions;
          kernel.spec = spec::parse(name + ",rounds=192");
          CHECK(kernel.compile().loop_instructions < usual + usual / 4);
        }
      }
    }
  }
}

TEST_CASE("loops of rounds that would take too much stack stay unrolled") {
  const KernelCase kernel{spec::parse("sha3-512,rounds=8"),
                          Shape::fixed(1000),
                          {.width = 8, .copies = 3, .loop = 2, .registers = min_registers},
                          full_target(Arch::x86_64)};
  CHECK_FALSE(test::has_loop_of_rounds(kernel));
}

TEST_CASE("a plan's text names its loop only where it has one") {
  CHECK(to_string(Plan{}).find("loop") == std::string::npos);
  CHECK(parse_plan(to_string(Plan{.loop = 2})) == Plan{.loop = 2});
  CHECK(obstacle(spec::parse("sha3-256"), Shape::blocks(), {.loop = 257}, {}) ==
        "a plan's loop has at most 256 rounds");
}

TEST_CASE("hardware rounds, vector rounds and packed schedules run natively at every round count") {
  const Target host = test::host_target();
  if (each_round_count(host, Units::hardware, check_native) == 0) {
    test::skip("hardware rounds at every round count", "this CPU has no SHA instructions");
  }
  if (each_round_count(host, Units::stitched, check_native) == 0) {
    test::skip("packed schedules at every round count", "this CPU has no vectors");
  }
  if (each_round_count(host, Units::vector_stitched, check_native) == 0) {
    test::skip("vector rounds at every round count", "this CPU has no AVX-512");
  }
}

TEST_CASE("relays compute any spec and shape that fits the SHA instructions") {
  const bool runs =
      (test::host_target().features & test::relay_target.features) == test::relay_target.features;
  if (!runs) test::skip("native relays", "this CPU lacks AVX-512 or SHA-NI");
  test::Random random(4);
  for (unsigned i = 0; i < scaled(120); ++i) {
    KernelCase kernel = test::random_relay(random, i % 2 == 0 ? 90 : 6);
    if (i % 4 == 1) {
      make_trivial(random, kernel.spec.iv, 32);
      kernel.spec.digest_bits = random.between(1, 72);
      if (!kernel.compiles()) continue;
    }
    check_interpreter(kernel, i);
    if (runs) check_native(kernel, i);
  }
  for (unsigned i = 0; i < scaled(12); ++i) {
    const KernelCase kernel = test::random_program_relay(random);
    check_interpreter(kernel, i);
    if (runs) check_native(kernel, i);
  }
}

TEST_CASE("hashes that mostly fold away compile for every target, and run natively") {
  test::Random random(3);
  for (const Arch arch : {Arch::x86_64, Arch::aarch64}) {
    for (unsigned i = 0; i < scaled(100); ++i) {
      const KernelCase kernel = degenerate_case(random, full_target(arch));
      check_interpreter(kernel, i);
      INFO(kernel.text());
      CHECK_NOTHROW(std::ignore = kernel.compile());
    }
  }
  for (const Target& target : host_targets()) {
    for (unsigned i = 0; i < scaled(100); ++i) check_native(degenerate_case(random, target), i);
  }
}

TEST_CASE("the most rounds, the most blocks and the furthest distances run natively") {
  const Target host = test::host_target();
  for (const char* form : {"width=1", "schedule=packed", "width=4", "rounds=hardware,schedule=hardware"}) {
    for (const auto& [spec_text, shape, order] : std::initializer_list<std::array<const char*, 3>>{
             {"sha256,rounds=1024", "chain", ""},
             {"sha1,rounds=1023", "blocks", "streams=2,stagger=on,lag=256,lead=256,"},
             {"sha256,rounds=19", "fixed:1015", "window=256,slack=256,"},
             {"sha1,rounds=19", "layout:input=901,digest,counter=3/digest,counter=8le",
              "streams=2,stagger=on,"},
         }) {
      const spec::Spec spec = spec::parse(spec_text);
      const KernelCase kernel{spec, parse_shape(spec, shape), parse_plan(std::string(order) + form), host};
      if (kernel.compiles()) {
        check_native(kernel, 1);
      } else {
        test::skip(kernel.text(), obstacle(spec, kernel.shape, kernel.plan, host));
      }
    }
  }
}

TEST_CASE("a chain with a long schedule that never changes stays within a thread's stack") {
  const Target host = test::host_target();
  const spec::Spec spec = spec::parse("sha256,rounds=400");
  const Shape shape = parse_shape(spec, "layout:digest,input=900");
  CHECK(compile(spec, shape, {.width = 4}, full_target(Arch::aarch64)).frame_size < max_kept_bytes);
  for (const char* plan : {"width=4", "rounds=hardware,schedule=hardware,streams=4,stagger=on"}) {
    const KernelCase kernel{spec, shape, parse_plan(plan), host};
    if (!kernel.compiles()) {
      test::skip(kernel.text(), obstacle(spec, shape, kernel.plan, host));
      continue;
    }
    CHECK(kernel.compile().frame_size < max_kept_bytes);
    check_native(kernel, 1);
  }
}

TEST_CASE("equal blocks stop sharing a schedule where it would outgrow the frame") {
  const spec::Spec spec = spec::parse("sha512,rounds=400");
  const std::string a = "counter=8,const=" + std::string(240, 'a'),
                    b = "counter=8,const=" + std::string(240, 'b');
  const Shape shape = parse_shape(spec, "layout:" + a + "," + b + "," + a + "," + b);
  CHECK(compile(spec, shape, {.width = 8, .copies = 2}, full_target(Arch::x86_64)).frame_size < 8192);
  const KernelCase kernel{spec, shape, {.width = 2, .copies = 8}, test::host_target()};
  if (kernel.compiles()) {
    check_native(kernel, 1);
  } else {
    test::skip("running a kernel that shares no schedule", "this CPU has no vectors");
  }
}

TEST_CASE("a plan whose frame can't be bounded is refused") {
  CHECK_THROWS_WITH_AS(compile(spec::parse("sha256,rounds=300"), Shape::blocks(),
                               {.width = 16, .copies = 8, .lead = 256}, full_target(Arch::x86_64)),
                       doctest::Contains("bytes of stack, and the limit is 40960"), Unsupported);
}

TEST_CASE("reordering adds few live words to a program that holds few") {
  const std::array<std::string, 3> bodies = {// Each term of a long sum.
                                             "    for i in range(900):\n"
                                             "        s[1] = rotl(s[1], 1) ^ m[i % 16]\n"
                                             "        s[0] += s[1] + m[i % 16]\n",
                                             // Each message word of one large round.
                                             "    for i in range(900):\n"
                                             "        m = m[1:] + [rotl(m[0] ^ m[13], 1) + m[8]]\n"
                                             "        s[i % 2] = rotl(s[i % 2 - 1], 3) ^ m[15]\n",
                                             // Each word of a checksum that only the last round needs.
                                             "    for i in each_round(900):\n"
                                             "        m[0] = rotl(m[0], 1) + m[2 + i * i % 13]\n"
                                             "        m[1] = rotl(m[1], 3) ^ m[0]\n"
                                             "        s[i % 2] = rotl(s[i % 2 - 1], 5) ^ m[0]\n"
                                             "    s[0] += m[1]\n"};
  for (const std::string& body : bodies) {
    const spec::Spec spec = spec::parse(
        "# hashjit-program 1\nword_bits = 32\nbyte_order = 'little'\niv = [1, 2]\ndigest_bits = 64\n"
        "mode = merkle_damgard(block_words=16, length_words=2)\ndef compress(s, m):\n" +
        body + "    return s\n");
    for (const Plan& plan :
         {Plan{.width = 4}, Plan{.width = 4, .lead = 12}, Plan{.units = Units::stitched, .lead = 8}}) {
      const KernelCase kernel{spec, Shape::blocks(), plan, test::host_target()};
      if (!obstacle(spec, kernel.shape, plan, kernel.target).empty()) continue;  // Not each has a schedule.
      INFO(body, to_string(plan));
      CHECK(kernel.compile().frame_size < 100 * size_t{plan.width} * spec.word_size() + 512);
      check_native(kernel, 1);
    }
  }
}

TEST_CASE("every count of streams runs natively, also with four registers") {
  const Target host = test::host_target();
  for (const Plan& form : {Plan{}, Plan{.width = 4}, Plan{.units = Units::hardware}}) {
    KernelCase kernel{spec::parse("sha256,rounds=21"), Shape::chain(), form, host};
    if (!kernel.compiles()) {
      test::skip(kernel.text(), "this CPU lacks its instructions");
      continue;
    }
    for (; kernel.plan.copies <= max_copies; ++kernel.plan.copies) {
      for (const unsigned registers : {0, 4}) {
        kernel.plan.registers = registers;
        check_native(kernel, kernel.plan.copies);
      }
    }
  }
}
