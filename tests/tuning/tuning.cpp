// The file of tuned plans, the ladders made from it, and the contest's check of its candidates.
#include "engine/kernels/plans_file.hpp"

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <hashjit/hashjit.hpp>

#include "cli/contest.hpp"
#include "engine/errors.hpp"
#include "engine/kernels/providers/native.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/skip.hpp"
#include "tests/support/system.hpp"

namespace hashjit::engine {
namespace {

using codegen::Shape;
using doctest::Contains;

TuningKey fixture_key() {
  using enum codegen::Feature;
  return {spec::parse("sha256"),
          Backend::automatic,
          {"Some CPU", codegen::Arch::x86_64, runtime::Core::zen3, {bmi, sse, avx, avx2, sha_ni}, 0xa00f11},
          "0.1.0",
          "0123"};
}

std::vector<TunedPlan> fixture_plans() {
  return {{Shape::chain(),
           false,
           Backend::sha_ni,
           {.units = codegen::Units::hardware, .copies = 5, .lag = 2, .lead = 7}},
          {Shape::chain(), true, Backend::avx2, {.balance = false, .window = 16, .slack = 1}},
          {Shape::fixed(64), false, Backend::avx2, {.width = 8, .lead = 2, .window = 32}}};
}

std::string fixture() { return tuning_text(fixture_key(), fixture_plans()); }

void check_ignored(const TuningKey& key, const std::string& text, const char* cause) {
  CHECK_THROWS_WITH_AS(parse_tuning(key, text), Contains(cause), std::invalid_argument);
}

bool runs_scalar_code() { return std::ranges::count(running_backends(), Backend::scalar) != 0; }

TEST_CASE("saved plans are read back") {
  CHECK((parse_tuning(fixture_key(), fixture()) == fixture_plans()));
  TuningKey arm = fixture_key();
  arm.cpu = {"Some CPU", codegen::Arch::aarch64, runtime::Core::neoverse_v,
             runtime::all_features(codegen::Arch::aarch64)};
  const std::vector<TunedPlan> plain = {{Shape::chain(), false, Backend::neon, {.width = 4, .plain = true}}};
  CHECK((parse_tuning(arm, tuning_text(arm, plain)) == plain));
}

TEST_CASE("a file of the first format, which names no planner, is ignored") {
  check_ignored(
      fixture_key(),
      "hashjit-plans 1\nversion 0.1.0\ncpu Some CPU (zen)\nfeatures x86-64 bmi sse avx avx2 sha-ni\n"
      "spec sha256\nbackend auto\nplan chain many sha-ni rounds=hardware,schedule=hardware,streams=4\n"
      "check 96c3b19092b60904\n",
      "from another version: its format is '1'");
}

TEST_CASE("a file for another version, planner, machine, spec or backend is ignored") {
  const auto check_changed = [](const auto& change, const char* cause) {
    TuningKey key = fixture_key();
    change(key);
    check_ignored(key, fixture(), cause);
  };
  check_changed([](TuningKey& key) { key.version = "0.2.0"; }, "stale: it was tuned for the version '0.1.0'");
  check_changed([](TuningKey& key) { key.planner = "4567"; }, "stale: it was tuned for the planner '0123'");
  for (const runtime::Core core : {runtime::Core::zen2, runtime::Core::zen4, runtime::Core::zen5})
    check_changed([&](TuningKey& key) { key.cpu.core = core; }, "foreign: it was tuned for the core 'zen3 ");
  check_changed([](TuningKey& key) { key.cpu.signature = 0xa20f10; }, "foreign: it was tuned for the core");
  check_changed([](TuningKey& key) { key.cpu.name = "Other"; }, "foreign: it was tuned for the cpu");
  check_changed([](TuningKey& key) { key.cpu.features.remove(codegen::Feature::sha_ni); },
                "foreign: it was tuned for the features");
  check_changed([](TuningKey& key) { key.spec = spec::parse("sha224"); },
                "foreign: it was tuned for the spec");
  check_changed([](TuningKey& key) { key.backend = Backend::avx2; }, "foreign: it was tuned for the backend");
}

TEST_CASE("a file that is cut short or has any byte changed is ignored") {
  const TuningKey key = fixture_key();
  const std::string whole = fixture();
  for (size_t at = 0; at < whole.size(); ++at) {
    check_ignored(key, whole.substr(0, at), "damaged");
    std::string changed = whole;
    changed[at] ^= 0x40;
    check_ignored(key, changed, "damaged");
  }
}

TEST_CASE("a plan that can't run is ignored, though its checksum is right") {
  const TuningKey key = fixture_key();
  for (const TunedPlan& tuned : std::vector<TunedPlan>{
           {Shape::chain(), false, Backend::avx512, {.width = 16}},
           {Shape::chain(), false, Backend::scalar, {.width = 8}},
           {Shape::chain(), false, Backend::avx2, {.width = 3}},
           {Shape::chain(), false, Backend::scalar, {.copies = 0}},
           {Shape::chain(), false, Backend::scalar, {.copies = 1000}},
           {Shape::chain(), true, Backend::avx2, {.width = 8}},
           {Shape::chain(), true, Backend::portable, {}},
           {Shape::chain(), true, Backend::automatic, {}},
       }) {
    check_ignored(key, tuning_text(key, {tuned}), "damaged: line 9");
  }
}

TEST_CASE("a key or a plan that is given twice is refused") {
  for (const char* text : {"width=4,width=8", "width=4,streams=2,width=4"})
    CHECK_THROWS_WITH_AS(codegen::parse_plan(text), "width: is given twice", std::invalid_argument);
  const TuningKey key = fixture_key();
  const TunedPlan plan = fixture_plans().front();
  check_ignored(key, tuning_text(key, {plan, plan}), "damaged: line 10: an earlier line has a plan");
}

TEST_CASE("tuned plans are the first and the last rung of their own shape, within the limit on lanes") {
  const TuningKey key = fixture_key();
  const std::vector<TunedPlan> plans = fixture_plans();
  const auto rungs = [&](const Shape& shape, unsigned most_lanes) {
    return tuned_ladder(plans, key.spec, shape, target_of(key.cpu), Backend::automatic, most_lanes);
  };
  const std::vector<Choice> chain = rungs(Shape::chain(), 0);
  CHECK((chain.front().plan == plans[0].plan && chain.back().plan == plans[1].plan));
  CHECK((chain.back().min_jobs == 1 && !chain.back().target.has(codegen::Feature::sha_ni)));
  for (size_t i = 1; i < chain.size(); ++i) CHECK(chain[i].plan.lanes() < chain[i - 1].plan.lanes());
  CHECK(rungs(Shape::chain(), 4).front().plan.lanes() <= 4);
  CHECK((rungs(Shape::chain(), 1).front().plan == plans[1].plan));
  for (const Choice& choice : rungs(Shape::blocks(), 0)) CHECK(!choice.reason.starts_with("tuned"));
}

TEST_CASE("the library uses saved plans only when asked") {
  if (!runs_scalar_code()) return test::skip("tuned plans in the library", "no generated code runs here");
  const test::Folder folder;
  const std::string cache = folder.path() + "/Zoë";
  test::set_variable("XDG_CACHE_HOME", cache.c_str());
  const TuningKey key = tuning_key(spec::parse("md5"), Backend::scalar);
  const std::string name = tuning_path(key);
  const std::filesystem::path file(std::u8string(name.begin(), name.end()));
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary)
      << tuning_text(key, {{Shape::blocks(), true, Backend::scalar, {.window = 7}}});

  const Hash tuned = hashjit::compile("MD5", {.backend = "scalar", .tuned = true});
  CHECK(tuned.explain("blocks", hashjit::Format::json).find("window=7") != std::string::npos);
  CHECK(tuned("abc").hex() == "900150983cd24fb0d6963f7d28e17f72");
  CHECK(hashjit::compile("md5", {.backend = "scalar"})
            .explain("blocks", hashjit::Format::json)
            .find("window=7") == std::string::npos);
  CHECK_THROWS_WITH(settle(key.spec, "tuned=yes"), Contains("tuned: 'yes' is not a number from 0 to 1"));
}

TEST_CASE("a timing counts only if most of its samples lie near the best") {
  CHECK(cli::is_steady({100, 101, 100, 350, 102}));
  CHECK_FALSE(cli::is_steady({100, 130, 128, 101, 131}));
}

HASHJIT_KERNEL_ABI void idle_kernel(const codegen::Lane* /*lanes*/, uint64_t /*count*/) {}

TEST_CASE("a wrong kernel never wins, though it is the fastest") {
  if (!runs_scalar_code()) return test::skip("the contest's check", "no generated code runs here");
  static size_t right_kernels = 0;
  const spec::Spec spec = spec::parse("md5,rounds=8");
  KernelSettings settings = settle(spec, "backend=scalar").kernels;
  settings.provider.generate = [](const spec::Spec& hash, const Shape& shape, const Choice& choice,
                                  codegen::Extras extras) {
    if (right_kernels == 0) return Generated{idle_kernel, nullptr, 1};
    --right_kernels;
    return generate_native(hash, shape, choice, extras);
  };
  right_kernels = 1;
  const cli::Contest contest = cli::hold_contest(spec, Shape::chain(), settings, 1, 0.01);
  CHECK((contest.timed == 1 && contest.candidates > 1 && contest.faults.size() == contest.candidates - 1));
  CHECK((contest.winner.choice.plan == contest.standing.choice.plan));
  CHECK_THROWS_AS(cli::hold_contest(spec, Shape::chain(), settings, 1, 0.01), CheckFailed);
}

}  // namespace
}  // namespace hashjit::engine
