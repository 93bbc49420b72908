// Everything that the compiler makes passes the audit, and stops passing when it is damaged.
#include <doctest/doctest.h>

#include <cstdlib>
#include <cstring>

#include "codegen/planning/planner.hpp"
#include "tests/audit/binutils.hpp"
#include "tests/support/kernel_cases.hpp"
#include "tests/support/program_cases.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::codegen;
using test::KernelCase;

constexpr std::array architectures = {Arch::x86_64, Arch::aarch64};

unsigned scale() {
  const char* text = std::getenv("HASHJIT_TEST_SCALE");
  return text == nullptr ? 1 : std::max(std::atoi(text), 1);
}

void check_passes(const KernelCase& kernel, bool wipe) {
  INFO(to_string(kernel.target.arch), " ", kernel.text(), " wipe=", wipe);
  const Code code = kernel.compile({.wipe = wipe});
  const audit::Report report =
      audit::check(kernel.target.arch, code.bytes, code.code_size, kernel.plan.lanes(), wipe);
  REQUIRE_MESSAGE(report.findings.empty(), to_string(report.findings[0]));
  REQUIRE(report.instructions > code.loop_instructions);
}

std::vector<Shape> every_shape(test::Random& random, const spec::Spec& spec) {
  return {Shape::blocks(), Shape::whole_messages(), Shape::fixed(random.between(0, 2 * spec.block_size())),
          Shape::chain(),  Shape::pbkdf2(spec),     parse_shape(spec, test::random_layout(random, spec))};
}

// Gives whether the backend serves the family.
bool check_family(test::Random& random, const codegen::Target& machine, codegen::Backend backend,
                  std::string_view base) {
  if (!obstacle(machine, backend, spec::parse(base)).empty()) return false;
  spec::Spec spec;
  do {
    spec = spec::parse(test::random_spec(random, {.base = base, .max_rounds = 90}));
  } while (!obstacle(machine, backend, spec).empty());
  for (const Shape& shape : every_shape(random, spec)) {
    for (const codegen::Choice& rung : codegen::ladder(spec, shape, machine, backend, 0))
      check_passes({spec, shape, rung.plan, rung.target}, random.one_in(2));
  }
  return true;
}

}  // namespace

TEST_CASE("every backend, family and shape passes with random specs") {
  test::Random random(scale());
  for (const Arch arch : architectures) {
    for (const codegen::Backend backend : codegen::native_backends(arch)) {
      unsigned served = 0;
      for (const char* base :
           {"sha256", "sha512", "sha1", "md5", "ripemd128", "ripemd160", "ripemd256", "ripemd320"}) {
        for (unsigned i = 0; i < scale(); ++i)
          served += check_family(random, {full_target(arch)}, backend, base);
      }
      const unsigned families = backend == codegen::Backend::sha_ni    ? 2
                                : backend == codegen::Backend::arm_sha ? 3
                                                                       : 8;
      CHECK(served == families * scale());
    }
  }
}

TEST_CASE("plans that tuning could choose pass with random specs") {
  using enum Feature;
  test::Random random(100 + scale());
  for (const Target& target :
       {Target{}, Target{Arch::x86_64, {sse, sha_ni}}, Target{Arch::x86_64, {bmi, sse, avx, avx2}},
        full_target(Arch::x86_64), Target{Arch::aarch64, {neon}}, full_target(Arch::aarch64)}) {
    for (unsigned i = 0; i < 30 * scale(); ++i) check_passes(test::random_case(random, target), i % 2 == 0);
  }
}

TEST_CASE("the planner's plans and random ones pass with random programs") {
  test::Random random(300 + scale());
  for (const Arch arch : architectures) {
    for (const codegen::Backend backend : codegen::native_backends(arch)) {
      for (unsigned served = 0; served < 6 * scale();) {
        KernelCase kernel = test::program_with_shape(random);
        if (!obstacle(full_target(arch), backend, kernel.spec).empty()) continue;
        for (const codegen::Choice& rung :
             codegen::ladder(kernel.spec, kernel.shape, full_target(arch), backend, 0)) {
          kernel.plan = rung.plan;
          kernel.target = rung.target;
          check_passes(kernel, served % 2 == 0);
        }
        ++served;
        check_passes(test::random_program_case(random, kernel.target), served % 2 == 0);
      }
    }
  }
}

TEST_CASE("kernels for whole messages pass in every mode, with random plans") {
  test::Random random(400 + scale());
  for (const Target& target : {Target{}, full_target(Arch::x86_64), full_target(Arch::aarch64)}) {
    for (unsigned i = 0; i < 12 * scale(); ++i)
      check_passes(test::random_messages_case(random, target), i % 2 == 0);
  }
}

TEST_CASE("searches pass with random plans") {
  test::Random random(500 + scale());
  for (const Target& target : {Target{}, full_target(Arch::x86_64), full_target(Arch::aarch64)}) {
    for (unsigned i = 0; i < 20 * scale(); ++i)
      check_passes(test::random_search_case(random, target), i % 2 == 0);
  }
}

TEST_CASE("relays pass, though their streams trade pointers") {
  test::Random random(200 + scale());
  for (unsigned i = 0; i < 30 * scale(); ++i) check_passes(test::random_relay(random), i % 2 == 0);
}

TEST_CASE("loops of rounds pass with random plans") {
  test::Random random(400 + scale());
  for (const Arch arch : architectures) {
    for (unsigned i = 0; i < 12 * scale(); ++i)
      check_passes(test::random_loop_case(random, full_target(arch)), i % 2 == 0);
  }
}

TEST_CASE("a loop of rounds fails once it counts a secret") {
  struct Damage {
    Arch arch;
    uint32_t count_down, mask;  // a subtraction of one from any register
    uint32_t spoilt;            // compares the frame pointer, which may hold anything, with one
  };
  for (const auto& [arch, count_down, mask, spoilt] :
       {Damage{Arch::x86_64, 0x01E88348, 0xFFF8FFFE, 0x01FD8348},
        Damage{Arch::aarch64, 0xF1000400, 0xFFFFFC00, 0xF10007BF}}) {
    const Plan plan = {.width = 2, .loop = 2};
    Code code = KernelCase{spec::parse("sha3-256"), Shape::blocks(), plan, full_target(arch)}.compile();
    std::vector<size_t> offsets;
    for (size_t offset = 0; offset + 4 <= code.code_size; offset += arch == Arch::aarch64 ? 4 : 1) {
      uint32_t word = 0;
      std::memcpy(&word, &code.bytes[offset], sizeof word);
      if ((word & mask) == count_down) offsets.push_back(offset);
    }
    REQUIRE(offsets.size() == 2);  // of the rounds, and then of the blocks
    std::memcpy(&code.bytes[offsets[0]], &spoilt, sizeof spoilt);
    const audit::Report report = audit::check(arch, code.bytes, code.code_size, plan.lanes());
    REQUIRE(report.findings.size() == 1);
    CHECK(report.findings[0].cause == "the branch depends on a secret");
    CHECK(report.findings[0].offset < offsets[1]);
  }
}

TEST_CASE("a kernel that outgrows short branches and offsets passes") {
  for (const Arch arch : architectures) {
    const Plan plan = {.width = 2, .copies = max_copies, .stagger = true};
    check_passes({spec::parse("sha512,rounds=1024"), Shape::blocks(), plan, full_target(arch)}, true);
  }
}

TEST_CASE("a real kernel fails once its loop counts a secret") {
  struct Damage {
    Arch arch;
    std::string_view entry;  // the landing pad's four bytes become an instruction that spoils the count
  };
  for (const auto& [arch, entry] : {Damage{Arch::x86_64, "4801c690"},      // add rsi, rax; nop
                                    Damage{Arch::aarch64, "2100028b"}}) {  // add x1, x1, x2
    Code code = KernelCase{spec::parse("sha256"), Shape::chain(), {.copies = 4}, full_target(arch)}.compile();
    std::ranges::copy(test::from_hex(entry), code.bytes.begin());
    const audit::Report report = audit::check(arch, code.bytes, code.code_size, 4);
    REQUIRE(report.findings.size() == 1);
    CHECK(report.findings[0].cause == "the branch depends on a secret");
  }
}

TEST_CASE("a keyed kernel is held to the makers' lists") {
  struct Unlisted {
    Arch arch;
    std::string_view code;  // the instruction, and a return
  };
  for (const auto& [arch, code] : {Unlisted{Arch::x86_64, "0fc6c1bbc3"},            // shufps xmm0, xmm1, 0xbb
                                   Unlisted{Arch::x86_64, "c5f8c6c1bbc3"},          // vshufps
                                   Unlisted{Arch::aarch64, "4000271ec0035fd6"}}) {  // fmov s0, w2
    const test::Bytes bytes = test::from_hex(code);
    CHECK(audit::check(arch, bytes, bytes.size(), 1).findings.empty());
    const audit::Report report = audit::check(arch, bytes, bytes.size(), 1, true);
    REQUIRE(report.findings.size() == 1);
    CHECK(report.findings[0].cause == "the CPU's maker doesn't list it as taking a fixed time");
  }
  for (const Arch arch : architectures) {
    const Plan plan = {.units = Units::hardware};
    for (const char* name : {"sha256", "sha256,rounds=63", "sha1", "sha1,rounds=77"}) {
      const spec::Spec spec = spec::parse(name);
      for (const Shape& shape : {Shape::blocks(), Shape::pbkdf2(spec)})
        check_passes({spec, shape, plan, full_target(arch)}, true);
    }
  }
}
