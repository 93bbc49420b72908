// LLVM's kernels give the portable implementation's results, and are still constant-time after its optimiser.
#include "engine/kernels/providers/llvm.hpp"

#include <hashjit/hashjit.hpp>

#include "codegen/audit/audit.hpp"
#include "engine/kernels/check.hpp"
#include "engine/kernels/settings.hpp"
#include "runtime/executable.hpp"
#include "tests/outputs/tools.hpp"
#include "tests/support/kernel_cases.hpp"
#include "tests/support/program_cases.hpp"
#include "tests/support/skip.hpp"
#include "tests/support/targets.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::test;
using codegen::Feature;
using codegen::Shape;

codegen::Target host() { return engine::target_of(engine::visible_cpu()); }

// The host, and each level of its architecture, whether or not the host runs it.
std::vector<codegen::Target> machines() {
  using enum Feature;
  std::vector<codegen::Target> list = {host(), {host().arch, {}}};
  if (host().arch != codegen::Arch::x86_64) return list;
  for (const codegen::Features features : {codegen::Features{sse}, {sse, avx}, {bmi, sse, avx, avx2, avx512}})
    list.push_back({codegen::Arch::x86_64, features});
  return list;
}

void check_kernel(const spec::Spec& spec, const Shape& shape, const engine::Choice& choice) {
  const KernelCase kernel{spec, shape, choice.plan, choice.target};
  INFO(kernel.text(), ": ", choice.reason);
  const codegen::Code code = engine::compile_with_llvm(spec, shape, choice);
  const audit::Report report =
      audit::check(choice.target.arch, code.bytes, code.code_size, choice.plan.lanes());
  CHECK((report.findings.empty() ? "" : to_string(report.findings[0])) == "");
  if ((choice.target.features & host().features) != choice.target.features)
    return skip("running LLVM's kernels for a wider vector", "this CPU lacks it; they are only audited");
  const runtime::Executable pages(code.bytes);
  for (const uint64_t count : {1, 2, 3}) {
    const Workload work(kernel, count, count);
    engine::call_generated(pages.entry<codegen::KernelFunction>(), work.lanes().data(), count);
    REQUIRE(work.outputs() == portable_outputs(kernel, count, count));
  }
}

void check_random_kernels(uint64_t seed, size_t count, unsigned max_rounds) {
  Random random(seed);
  const std::vector<codegen::Target> all = machines();
  for (size_t i = 0; i < count; ++i) {
    const spec::Spec spec = spec::parse(random_spec(random, {.max_rounds = max_rounds}));
    const Shape shape = random_shape(random, spec);
    const std::vector<engine::Choice> rungs = engine::llvm_ladder(spec, shape, all[i % all.size()], 0);
    check_kernel(spec, shape, rungs[random.next() % rungs.size()]);
  }
}

}  // namespace

TEST_CASE("LLVM compiles short random specs and shapes") {
  if (has_llvm("LLVM's kernels")) check_random_kernels(1, 20, 12);
}

TEST_CASE("LLVM compiles a sponge and a BLAKE") {
  if (!has_llvm("LLVM's kernels of other modes")) return;
  for (const char* text : {"ascon-hash256,rounds=2", "blake2s,rounds=1"}) {
    const spec::Spec spec = spec::parse(text);
    for (const Shape& shape : {Shape::blocks(), Shape::fixed(9)})
      check_kernel(spec, shape, engine::llvm_ladder(spec, shape, host(), 0).front());
  }
}

TEST_CASE("LLVM compiles searches and decimal counters") {
  if (!has_llvm("LLVM's searches")) return;
  Random random(4);
  for (const char* text : {"sha256,rounds=9", "sha512,rounds=5", "md5,rounds=17"}) {
    const spec::Spec spec = spec::parse(text);
    const Shape shape = random_search(random, spec);
    const std::vector<engine::Choice> rungs = engine::llvm_ladder(spec, shape, host(), 8);
    for (const engine::Choice& choice : {rungs.front(), rungs.back()}) {
      INFO(text, " ", to_string(shape), " ", choice.reason);
      const engine::Generated code = engine::generate_with_llvm(spec, shape, choice, {});
      CHECK(engine::agrees_with_portable(spec, shape, code.function, choice.plan.lanes()));
    }
  }
}

SLOW_TEST_CASE("LLVM compiles every family and shape, and longer random specs") {
  if (!has_llvm("LLVM's long kernels")) return;
  for (const char* name : {"sha256", "sha512/224", "sha1", "md5", "ripemd160"}) {
    const spec::Spec spec = spec::parse(name);
    for (const Shape& shape : {Shape::blocks(), Shape::fixed(40), Shape::chain(), Shape::pbkdf2(spec)}) {
      const std::vector<engine::Choice> rungs = engine::llvm_ladder(spec, shape, host(), 0);
      check_kernel(spec, shape, rungs.front());
      check_kernel(spec, shape, rungs.back());
    }
  }
  check_random_kernels(2, 100, 40);
}

SLOW_TEST_CASE("LLVM compiles random programs") {
  if (!has_llvm("LLVM's kernels of programs")) return;
  Random random(3);
  const std::vector<codegen::Target> all = machines();
  for (size_t i = 0; i < 15; ++i) {
    const KernelCase kernel = program_with_shape(random);
    INFO(kernel.source);
    const std::vector<engine::Choice> rungs =
        engine::llvm_ladder(kernel.spec, kernel.shape, all[i % all.size()], 0);
    check_kernel(kernel.spec, kernel.shape, rungs[random.next() % rungs.size()]);
  }
}

TEST_CASE("the backend llvm serves the library, within `lanes`") {
  if (!has_llvm("the backend llvm")) {
    CHECK(mentions(failure([] { compile("md5", {.backend = "llvm"}); }), "llvm: it is not built in"));
    return;
  }
  const Hash hash = compile("sha1,rounds=20", {.backend = "llvm", .lanes = 4});
  const Hash judge = compile("sha1,rounds=20", {.backend = "portable"});
  CHECK(hash("abc") == judge("abc"));
  CHECK(hash.hmac("key", "abc") == judge.hmac("key", "abc"));
  test::Bytes key(100), expected(100);
  hash.pbkdf2("password", "salt", 5, key);
  judge.pbkdf2("password", "salt", 5, expected);
  CHECK((key == expected));
  std::string report = hash.explain("chain", Format::json);
  std::erase_if(report, [](char c) { return c == ' ' || c == '\n'; });
  if (!test::skips_without_lanes("LLVM's kernel of four lanes")) {
    CHECK(report.find(R"("llvm","lanes":4,)") == report.find(R"("llvm",)"));
  }
  CHECK(mentions(report, R"("llvm","lanes":1,)"));
  CHECK(!mentions(compile("sha1,rounds=20").explain(), "llvm"));
}

TEST_CASE("the stack that is wiped after a keyed kernel covers all that the kernel writes") {
  if (!has_llvm("the frames of LLVM's kernels")) return;
  const spec::Spec spec = spec::parse("sha256,rounds=24");
  const Shape shape = Shape::pbkdf2(spec);
  const engine::Choice choice = engine::llvm_ladder(spec, shape, host(), 0).front();
  const engine::Generated code = engine::generate_with_llvm(spec, shape, choice, {.wipe = true});
  const Workload work({spec, shape, choice.plan}, 2, 1);

  // The test's frame is at most so far above the kernel's.
  constexpr size_t near = 512, far = 32768;
  constexpr uint8_t paint = 0xA5;
  volatile uint8_t* const top = static_cast<uint8_t*>(alloca(1));
  const codegen::Lane* const lanes = work.lanes().data();
  [top]() __attribute__((no_sanitize("address"))) {
    for (size_t depth = near; depth < far; ++depth) *(top - depth) = paint;
  }();
  engine::call_generated(code.function, lanes, 2);
  const size_t deepest = [top]() __attribute__((no_sanitize("address"))) {
    size_t depth = far - 1;
    while (depth >= near && *(top - depth) == paint) --depth;
    return depth;
  }();
  CHECK(deepest > near);
  CHECK(deepest <= code.stack_size);
}

TEST_CASE("the command audits LLVM's kernels") {
  if (!has_llvm("hashjit audit --backend llvm")) return;
  const std::string report = Folder().run("hashjit audit --backend llvm -a sha256,rounds=18 --shape chain");
  CHECK(mentions(report, "\npassed  llvm"));
  CHECK(!mentions(report, "FAILED"));
}
