// What the planner chooses for each model of a core, and how near its estimates come to published timings.
#include "codegen/planning/planner.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "codegen/compile.hpp"
#include "tests/support/targets.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::codegen;
using runtime::Core;
using enum Feature;

std::vector<Choice> plan(const char* spec, const Shape& shape, const codegen::Target& machine,
                         unsigned max_lanes = 0) {
  return codegen::ladder(spec::parse(spec), shape, machine, Backend::automatic, max_lanes);
}

constexpr Target with_sha = {Arch::x86_64, {bmi, sse, avx, avx2, sha_ni}},
                 everything = full_target(Arch::x86_64);
constexpr Target without_sha = {Arch::x86_64, {bmi, sse, avx, avx2, avx512}};

Target on(Core core, const Target& target) { return {target.arch, target.features, core}; }

struct Row {
  std::string cpu;
  codegen::Target machine;
  std::string one_stream, many_chains;  // the backends for SHA-256, SHA-512, SHA-1 and MD5
  unsigned sha256_chains;               // in flight
};

// clang-format off
std::vector<Row> rows() {
  constexpr Target haswell = {Arch::x86_64, {bmi, sse, avx, avx2}};
  constexpr Target armv8 = {Arch::aarch64, {neon, arm_sha}};
  return {
      {"Zen 3", on(Core::zen3, with_sha),
       "sha-ni avx2 sha-ni scalar", "sha-ni avx2 sha-ni avx2", 4},
      {"Zen 4", on(Core::zen4, everything),
       "sha-ni avx512 sha-ni scalar", "sha-ni avx512 avx512 avx512", 16},
      {"Zen 5", on(Core::zen5, everything),
       "sha-ni avx512 sha-ni scalar", "avx512 avx512 avx512 avx512", 32},
      {"Haswell", on(Core::before_skylake, haswell),
       "avx2 avx2 avx2 scalar", "avx2 avx2 avx2 avx2", 8},
      {"Skylake-SP", on(Core::skylake, without_sha),
       "avx512 avx512 avx512 avx512", "avx512 avx512 avx512 avx512", 16},
      {"Raptor Cove", on(Core::golden_cove, with_sha),
       "sha-ni avx2 sha-ni scalar", "sha-ni avx2 avx2 avx2", 3},
      {"Ice Lake", on(Core::ice_lake, everything),
       "sha-ni avx512 sha-ni avx512", "avx512 avx512 avx512 avx512", 16},
      {"Goldmont", {Arch::x86_64, {sse, sha_ni}, Core::intel_small},
       "sha-ni sse sha-ni scalar", "sha-ni sse sha-ni sse", 4},
      {"Cortex-A76", on(Core::cortex_a, armv8),
       "arm-sha neon arm-sha scalar", "arm-sha neon arm-sha neon", 3},
      {"Cortex-A72 without SHA", {Arch::aarch64, {neon}, Core::cortex_a},
       "neon neon neon scalar", "neon neon neon neon", 8},
      {"Neoverse V1", on(Core::neoverse_v, full_target(Arch::aarch64)),
       "arm-sha arm-sha arm-sha scalar", "arm-sha arm-sha neon neon", 3},
      {"an unknown x86-64", with_sha,
       "sha-ni avx2 sha-ni scalar", "sha-ni avx2 sha-ni avx2", 4},
      {"an unknown AArch64", armv8,
       "arm-sha neon arm-sha scalar", "arm-sha neon arm-sha neon", 3},
  };
}
// clang-format on

void check_ladder(const spec::Spec& spec, const Shape& shape, const codegen::Target& machine) {
  INFO(spec::canonical_text(spec), " ", to_string(shape));
  size_t wider = engine::max_lanes + 1;
  const std::vector<Choice> rungs = codegen::ladder(spec, shape, machine, Backend::automatic, 0);
  CHECK(rungs.back().plan == codegen::ladder(spec, shape, machine, Backend::automatic, 1)[0].plan);
  for (const Choice& rung : rungs) {
    CHECK((rung.target.features & machine.features) == rung.target.features);
    CHECK(obstacle(spec, shape, rung.plan, rung.target) == "");
    CHECK(rung.min_jobs <= rung.plan.lanes());
    CHECK(rung.plan.lanes() < wider);
    wider = rung.plan.lanes();
  }
  CHECK(wider == 1);
}

}  // namespace

TEST_CASE("each core chooses the expected backends") {
  for (const Row& row : rows()) {
    INFO(row.cpu);
    const auto backends = [&](const Shape& shape, unsigned max_lanes) {
      std::string names;
      for (const char* spec : {"sha256", "sha512", "sha1", "md5"})
        names.append(names.empty() ? "" : " ")
            .append(to_string(plan(spec, shape, row.machine, max_lanes)[0].backend));
      return names;
    };
    CHECK(backends(Shape::blocks(), 1) == row.one_stream);
    CHECK(backends(Shape::chain(), 0) == row.many_chains);
    CHECK(plan("sha256", Shape::chain(), row.machine)[0].plan.lanes() == row.sha256_chains);
  }
}

TEST_CASE("vector rounds are the default on Skylake, and elsewhere a candidate") {
  const auto rounds = [](const char* spec, Core core) {
    return plan(spec, Shape::chain(), on(core, without_sha), 1)[0].plan.rounds_unit();
  };
  CHECK(rounds("sha256", Core::skylake) == Unit::vector);
  CHECK(rounds("sha512", Core::skylake) == Unit::vector);
  CHECK(rounds("sha256,rounds=256", Core::skylake) == Unit::vector);
  CHECK(rounds("sha256", Core::zen4) == Unit::word);
  const std::vector<Choice> tried = codegen::candidates(spec::parse("md5"), Shape::blocks(),
                                                        on(Core::zen4, without_sha), Backend::automatic, 1);
  CHECK(std::ranges::count(tried, Unit::vector,
                           [](const Choice& choice) { return choice.plan.rounds_unit(); }) == 1);
}

TEST_CASE("Zen 4 gets the plans that won there") {
  const Target zen4 = on(Core::zen4, everything);
  const Plan relay = {.units = Units::relay, .width = 8, .copies = 2};
  CHECK(plan("sha256", Shape::chain(), zen4)[0].plan == relay);
  CHECK(plan("sha256-90r", Shape::chain(), zen4)[0].plan == relay);
  CHECK(plan("sha256", Shape::blocks(), zen4)[0].plan == relay);
  for (const Shape& shape : {Shape::fixed(64), Shape::pbkdf2(spec::parse("sha256"))})
    CHECK(plan("sha256", shape, zen4)[0].plan.is_relay());
  for (const Shape& shape : {Shape::chain(), Shape::fixed(64), Shape::pbkdf2(spec::parse("sha512"))})
    CHECK(plan("sha512", shape, zen4, 1)[0].plan.units == Units::stitched);
  for (const char* spec : {"sha512", "ripemd160"})
    CHECK(plan(spec, Shape::chain(), zen4)[0].plan.copies == 2);
}

TEST_CASE("a core that stalls on a switch to SSE's encoding gets no relay, even as a candidate") {
  const auto is_relay = [](const Choice& choice) { return choice.plan.is_relay(); };
  const spec::Spec sha256 = spec::parse("sha256");
  for (const Core core : {Core::ice_lake, Core::golden_cove, Core::unknown}) {
    for (const auto& [backend, lanes] :
         {std::pair(Backend::sha_ni, 0U), std::pair(Backend::automatic, 12U)}) {
      INFO(to_string(core), " ", to_string(backend));
      const Target machine = on(core, everything);
      CHECK(
          std::ranges::none_of(codegen::ladder(sha256, Shape::blocks(), machine, backend, lanes), is_relay));
      CHECK(std::ranges::none_of(codegen::candidates(sha256, Shape::chain(), machine, backend, lanes),
                                 is_relay));
    }
  }
}

TEST_CASE("Keccak's lanes take the SHA-3 instructions only where enough ports run them") {
  const auto top = [](Core core) {
    return plan("sha3-256", Shape::blocks(), on(core, full_target(Arch::aarch64)))[0].plan;
  };
  CHECK((top(Core::neoverse_v).width == 2 && top(Core::neoverse_v).plain));
  for (const Core core : {Core::neoverse_v3, Core::apple}) CHECK((top(core).width == 2 && !top(core).plain));
}

TEST_CASE("where one stream waits and two outgrow the cache, two run in a loop") {
  for (const char* name : {"sha256", "sha256-90r", "sha512"}) {
    const Shape pbkdf2 = Shape::pbkdf2(spec::parse(name));
    for (const Shape& shape : {Shape::blocks(), Shape::fixed(64), pbkdf2}) {
      CAPTURE(name + (' ' + to_string(shape)));
      const std::vector<Choice> rungs = plan(name, shape, on(Core::zen5, everything));
      CHECK(rungs[0].plan.copies == 2);
      CHECK(rungs[0].plan.loop == 16);
      CHECK(rungs[0].plan.unfold == (shape == pbkdf2));
      CHECK_FALSE(rungs[0].plan.split);
      CHECK(rungs[1].plan.split);
    }
  }
}

TEST_CASE("a few messages get narrower vectors, and not two copies of chains in general registers") {
  std::vector<unsigned> widths;
  for (const Choice& rung : plan("blake3", Shape::blocks(), on(Core::zen5, everything), 16)) {
    CHECK(rung.plan.copies == 1);
    widths.push_back(rung.plan.width);
  }
  CHECK(widths == std::vector{16U, 8U, 4U, 1U});
}

TEST_CASE("rounds go into a loop only where they would outgrow the cache of decoded instructions") {
  const auto loop = [](const char* spec, const Shape& shape, const Target& machine) {
    return plan(spec, shape, machine)[0].plan.loop;
  };
  for (const Core core : {Core::zen3, Core::zen4, Core::skylake}) {
    INFO(to_string(core));
    CHECK(loop("shake128", Shape::blocks(), on(core, with_sha)) == 2);
    CHECK(loop("shake256", Shape::fixed(64), on(core, with_sha)) == 2);
    CHECK(loop("shake256", Shape::fixed(1000), on(core, with_sha)) == 2);
    CHECK(loop("sha3-256,rounds=4", Shape::blocks(), on(core, with_sha)) == 0);
    CHECK(loop("ascon-hash256", Shape::blocks(), on(core, with_sha)) == 0);
    CHECK(loop("sha512,rounds=32", Shape::blocks(), on(core, with_sha)) == 0);
    CHECK(loop("sha512,rounds=256", Shape::blocks(), on(core, with_sha)) == 16);
  }
  CHECK(loop("shake128", Shape::blocks(), on(Core::zen4, everything)) == 0);
}

TEST_CASE("estimates are within a fifth of what was measured on Zen 3, Zen 4 and Skylake-SP") {
  struct Measured {
    Target machine;
    const char* spec;
    const char* shape;
    unsigned max_lanes;
    double cycles;  // for each lane
  };
  const Target zen3 = on(Core::zen3, with_sha), zen4 = on(Core::zen4, everything),
               skylake = on(Core::skylake, without_sha);
  for (const Measured& row :
       std::vector<Measured>{{zen3, "sha256", "blocks", 1, 130},    {zen3, "sha256", "chain", 0, 51.4},
                             {zen3, "sha256", "fixed:64", 0, 76.2}, {zen3, "sha256", "pbkdf2", 0, 109},
                             {zen3, "sha512", "blocks", 1, 503},    {zen3, "sha512", "chain", 0, 307},
                             {zen3, "sha1", "blocks", 1, 122},      {zen3, "md5", "blocks", 1, 293},
                             {zen3, "ripemd160", "blocks", 1, 379}, {zen3, "ripemd160", "chain", 0, 66.5},
                             {zen4, "sha256", "chain", 0, 35},      {zen4, "sha256", "chain", 4, 48.5},
                             {zen4, "sha256", "pbkdf2", 0, 78},     {zen4, "sha512", "chain", 1, 485},
                             {zen4, "md5", "blocks", 0, 16.5},      {zen4, "sha1", "blocks", 0, 28.7},
                             {skylake, "sha256", "blocks", 1, 478}, {skylake, "sha512", "blocks", 1, 665},
                             {skylake, "sha256", "chain", 0, 49.2}, {skylake, "md5", "blocks", 1, 255}}) {
    INFO(to_string(row.machine.core), " ", std::string(row.spec), " ", std::string(row.shape));
    const Choice top =
        plan(row.spec, parse_shape(spec::parse(row.spec), row.shape), row.machine, row.max_lanes)[0];
    CHECK(std::abs(top.cost / top.plan.lanes() / row.cycles - 1) < 0.2);
  }
}

TEST_CASE("on any core with any features, a ladder narrows to one lane and stays within the features") {
  // Every pair of a core and a level gets one of the specs and one of the shapes, in turn.
  const std::array specs = {"sha256-90r", "sha512", "sha1,rounds=33", "md5", "ripemd160"};
  size_t turn = 0;
  for (auto number = static_cast<unsigned>(Core::unknown); number <= static_cast<unsigned>(Core::apple);
       ++number) {
    const auto core = static_cast<Core>(number);
    for (const Arch arch : {Arch::x86_64, Arch::aarch64}) {
      if (core != Core::unknown && (core >= Core::cortex_a) != (arch == Arch::aarch64)) continue;
      for (const test::Level& level : test::levels_of(arch)) {
        INFO(level.name, " on ", model_of({arch, {}, core}).name);
        const spec::Spec spec = spec::parse(specs[++turn % specs.size()]);
        const std::array shapes = {Shape::blocks(), Shape::fixed(64), Shape::chain()};
        check_ladder(spec, turn % 7 == 0 ? Shape::pbkdf2(spec) : shapes[turn % shapes.size()],
                     {arch, level.features, core});
      }
    }
  }
}
