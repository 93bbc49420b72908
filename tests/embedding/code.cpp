// Generated code: where it may not run, where it is wrong, and how tools see it.
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <utility>

#include "engine/errors.hpp"
#include "engine/kernels/providers/native.hpp"
#include "engine/lab/explain.hpp"
#include "engine/run/chains.hpp"
#include "runtime/executable.hpp"
#include "tests/embedding/host.hpp"
#include "tests/support/targets.hpp"

namespace hashjit::test {
namespace {

std::string contents(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

codegen::KernelFunction right_kernel = nullptr;
size_t right_lanes = 0;
int wrong_calls = 0;

// One bit wrong, in the last lane alone.
void wrong_kernel(const codegen::Lane* lanes, uint64_t count) {
  ++wrong_calls;
  engine::call_generated(right_kernel, lanes, count);
  lanes[right_lanes - 1].output[31] ^= 1;
}

template <size_t narrowest_wrong>
engine::Generated generate_wrongly(const spec::Spec& spec, const codegen::Shape& shape,
                                   const engine::Choice& choice, codegen::Extras extras) {
  engine::Generated code = engine::generate_native(spec, shape, choice, extras);
  if (choice.plan.lanes() < narrowest_wrong) return code;
  right_kernel = std::exchange(code.function, wrong_kernel);
  right_lanes = choice.plan.lanes();
  return code;
}

engine::Hasher hasher_with(engine::Generator generator, const char* options, bool strict = false) {
  const spec::Spec sha256 = spec::parse("sha256");
  engine::Settings settings = engine::settle(sha256, options);
  settings.kernels.provider.generate = generator;
  settings.kernels.strict &= strict;
  return {sha256, settings};
}

}  // namespace

TEST_CASE("where executable memory is refused, auto is portable and says why") {
  const std::string spec = fresh_spec();
  host.refuses_execution = true;
  CHECK(hashes_rightly(spec));
  const std::string report = compile(spec).explain("blocks");
  const std::vector<std::string> running = backends();
  hashjit_hash* named = nullptr;
  const int status = hashjit_compile(spec.c_str(), "backend=scalar", &named);
  host.refuses_execution = false;

  INFO(report);
  CHECK(report.find("\n  portable  ") != std::string::npos);
  CHECK(report.find("the system refuses executable memory (mprotect: Permission denied)") !=
        std::string::npos);
  CHECK(std::ranges::count(running, "scalar") == 0);
  CHECK(status == HASHJIT_UNSUPPORTED);
  CHECK(std::string(hashjit_last_error())
            .starts_with("can't use the backend scalar: the system refuses executable memory"));
}

TEST_CASE("no page is ever shared, or writable and executable") {
  const int64_t sealed = host.sealed_mappings;
  const Hash hash = compile(fresh_spec());
  CHECK(!hash.explain().empty());
  CHECK(host.sealed_mappings >= sealed + 4);
  CHECK(host.writable_and_executable == 0);
  CHECK(host.shared_mappings == 0);
  CHECK(contents("/proc/self/maps").find(" rwx") == std::string::npos);
}

TEST_CASE("a first digest compiles one kernel, and an equal function compiles none") {
  const std::string spec = fresh_spec();
  const int64_t sealed = host.sealed_mappings;
  const Digest first = compile(spec)(Bytes(1000));
  CHECK(host.sealed_mappings == sealed + 1);
  CHECK(compile(spec + ",name=other", {.threads = 2})(Bytes(1000)) == first);
  CHECK(host.sealed_mappings == sealed + 1);
}

TEST_CASE("a kernel for one size is compiled only once it pays") {
  const Hash hash = compile(fresh_spec());
  Bytes data(960 * 64), out(960 * 32);
  const auto compiled_by = [&](int batches) {
    const int64_t sealed = host.sealed_mappings;
    for (int i = 0; i < batches; ++i) hash.digest_fixed(data, 64, out);
    return host.sealed_mappings - sealed;
  };
  compiled_by(1);
  CHECK(compiled_by(10) == 0);
  CHECK(compiled_by(100) == 1);
  CHECK(compiled_by(100) == 0);
}

TEST_CASE("a layout's inputs and midstate compile nothing") {
  const Layout layout = compile(fresh_spec()).layout("midstate=64,input=7");
  Bytes first(32), second(32);
  layout.digest({Bytes(32, 1), "monday "}, first);
  const int64_t sealed = host.sealed_mappings;
  layout.digest({Bytes(32, 2), "tuesday"}, second);
  CHECK(host.sealed_mappings == sealed);
  CHECK(first != second);
}

TEST_CASE("a kernel that fails its check is never used") {
  constexpr size_t count = 40;
  const Bytes start = Random(1).bytes(count * 32);
  const std::vector<uint64_t> iterations(count, 3);
  Bytes expected = start;
  compile("sha256", {.backend = "portable"}).chain(expected, iterations);
  const auto chain = [&](const engine::Hasher& hasher, Bytes& values) {
    run_chains(hasher, hasher.ladder(engine::Hasher::Use::chain), {values.data(), iterations.data(), count});
  };

  for (const bool all_wrong : {false, true}) {
    if (!all_wrong && skips_without_lanes("a wrong kernel of several lanes")) continue;
    const engine::Hasher hasher =
        hasher_with(all_wrong ? generate_wrongly<1> : generate_wrongly<2>, "backend=auto");
    const std::string report = explain_as_text(hasher, {codegen::Shape::chain()});
    INFO(report);
    CHECK(report.find("it disagrees with the portable implementation") != std::string::npos);
    CHECK((report.find("\n  portable  ") != std::string::npos) == all_wrong);
    wrong_calls = 0;
    Bytes values = start;
    chain(hasher, values);
    CHECK(values == expected);
    CHECK(wrong_calls == 0);
  }

  Bytes values = start;
  CHECK_THROWS_AS(chain(hasher_with(generate_wrongly<1>, "backend=scalar"), values), codegen::Unsupported);
  CHECK(values == start);
}

TEST_CASE("in a test, a kernel that falls back ends the process") {
  const auto survives = [](engine::Generator generator) {
    return in_child([&] {
      std::signal(SIGABRT, [](int) { _exit(1); });
      close(STDERR_FILENO);
      return hasher_with(generator, "backend=auto", true).single().lanes() == 1;
    });
  };
  CHECK(survives(engine::generate_native));
  CHECK(!survives(generate_wrongly<1>));
  CHECK(!survives([](const auto&, const auto&, const auto&, auto) -> engine::Generated {
    throw std::logic_error("a fault in the compiler");
  }));
}

TEST_CASE("code that comes and goes takes few mappings, and gives them back") {
  const auto mappings = [] { return std::ranges::count(contents("/proc/self/maps"), '\n'); };
  std::vector<std::optional<runtime::Executable>> kernels(12000);  // more than two chunks' worth
  const auto fill = [&] {
    for (auto& kernel : kernels) {
      if (!kernel) kernel.emplace(Bytes(100));
    }
  };
  const auto before = mappings();
  const int64_t held = host.bytes_held;
  fill();
  for (size_t i = 0; i < kernels.size(); i += 2) kernels[i].reset();
  CHECK(mappings() < before + 50);
  fill();
  CHECK(mappings() < before + 50);
  for (auto& kernel : kernels) kernel.reset();
  CHECK(host.bytes_held < held + 65536);
}

TEST_CASE("HASHJIT_PERF_MAP names kernels for perf") {
  const std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  std::filesystem::remove(path);
  CHECK(hashes_rightly(fresh_spec()));
  CHECK(!std::filesystem::exists(path));

  setenv("HASHJIT_PERF_MAP", "1", 1);
  const Hash hash = compile("md5,rounds=7", {.backend = "scalar"});
  CHECK(hash("abc").size() == 16);
  unsetenv("HASHJIT_PERF_MAP");
  std::istringstream map(contents(path));
  std::filesystem::remove(path);
  std::string address, name;
  size_t size = 0;
  std::getline(map >> address >> std::hex >> size, name);
  CHECK(name == " hashjit md5,rounds=7 blocks scalar x1");
  CHECK(size > 7);
  // Neighbouring kernels may share a line of the process's map.
  bool executable = false;
  std::istringstream mappings(contents("/proc/self/maps"));
  for (std::string range, rights, rest; std::getline(mappings >> range >> rights, rest);) {
    const auto number = [](const std::string& hex) { return std::stoull(hex, nullptr, 16); };
    if (number(range) <= number(address) &&
        number(address) + size <= number(range.substr(range.find('-') + 1))) {
      executable = rights == "r-xp";
    }
  }
  CHECK(executable);
}

}  // namespace hashjit::test
