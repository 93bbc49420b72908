// The compiler itself: the time that it takes, and what pre-computation gains.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/jobs.hpp"
#include "engine/kernels/providers/native.hpp"
#include "engine/kernels/providers/portable.hpp"
#include "engine/kernels/settings.hpp"
#include "spec/portable.hpp"

namespace hashjit::bench {
namespace {

// The text of a function that is as much work as `text`, and that `serial` tells from every other.
std::string twin_of(const std::string& text, spec::Spec spec, uint32_t serial) {
  if (!spec.program) {
    spec.iv[0] = serial;
    return spec::canonical_text(spec);
  }
  if (spec.program->catalogue_name.empty())
    return std::string(text).insert(text.find('\n') + 1, fmt::format("benchmark_serial = {}\n", serial));
  spec.iv[0] = serial;
  std::string twin = fmt::format("{},iv={:x}", spec.program->catalogue_name, fmt::join(spec.own_iv(), ":"));
  for (const auto& [key, value] : spec.program->parameters) {
    if (key != "iv") twin += fmt::format(",{}={}", key, value);
  }
  return twin;
}

// From the spec's text to the first results. The first call is the one that is compared. Each later one has
// a function that no call has had, so that no cache can answer.
Job from_cold(const std::string& text, const std::string& backend, std::function<Job(const Hash&)> use) {
  static uint32_t serial = 0;
  return [=, spec = spec::parse(text), next = text](uint8_t* out) mutable {
    use(eager(next, {.backend = backend}))(out);
    next = twin_of(text, spec, ++serial);
  };
}

void add_compile_time(Rows& rows, std::string group, std::string name, const std::string& spec, double x) {
  constexpr size_t count = 48;
  const size_t digest_size = portable(spec).digest_size();
  const auto digest = [=](const Hash& hash) -> Job {
    return [=](uint8_t* out) {
      digests(hash, {1})(out);
      std::fill(out + digest_size, out + count * digest_size, 0);
    };
  };
  const auto chain = [](const Hash& hash) { return chains(hash, Counts(count, 1)); };
  const std::string words = backend_without_sha();
  Row row = {.group = std::move(group),
             .name = std::move(name),
             .unit = "compile",
             .x = x,
             .output_size = count * digest_size,
             .expected = from_cold(spec, "portable", digest)};
  row.entries = {
      {"one stream", Role::subject, from_cold(spec, "auto", digest)},
      {"48 chains", Role::aside, from_cold(spec, "auto", chain), from_cold(spec, "portable", chain)},
      {"one stream, " + words, Role::aside, from_cold(spec, words, digest)}};
  rows.push_back(std::move(row));
}

// The one-lane kernel without the SHA instructions, whose adders are not ours to arrange.
void add_precomputation(Rows& rows, const std::string& text) {
  constexpr size_t blocks = 512;
  const engine::Backend backend = codegen::parse_backend(backend_without_sha()).value();
  if (backend == engine::Backend::portable) return;
  const spec::Spec spec = spec::parse(text);
  const codegen::Shape shape = codegen::Shape::blocks();
  const auto job = [&](const std::function<void(const codegen::Lane&)>& compress) -> Job {
    return [=](uint8_t* out) {
      spec::initial_state(spec, out);
      compress({out, input(), nullptr, out});
    };
  };
  const auto generated = [&](bool balance) {
    engine::Choice choice = ladder(spec, shape, engine::target_of(engine::visible_cpu()), backend, 1).back();
    choice.plan.balance = balance;
    return job([code = engine::generate_native(spec, shape, choice, {})](const codegen::Lane& lane) {
      engine::call_generated(code.function, &lane, blocks);
    });
  };
  rows.push_back({.group = "pre-computation",
                  .name = text,
                  .unit = "block",
                  .units = blocks,
                  .bytes = static_cast<double>(blocks * spec.block_size()),
                  .output_size = spec.state_size(),
                  .expected = job([=](const codegen::Lane& lane) {
                    engine::run_portably(spec, shape, &lane, 1, blocks);
                  }),
                  .entries = {{"hashjit", Role::subject, generated(true)},
                              {"pre-computation off", Role::rival, generated(false)}}});
}

}  // namespace

void add_compiler_rows(Rows& rows, const std::string& spec) {
  add_compile_time(rows, "compile", spec, spec, 0);
  add_precomputation(rows, spec);
}

void add_catalogue_compiler_rows(Rows& rows) {
  for (const char* spec : {"sha512", "sha1", "md5", "ripemd160"}) add_compiler_rows(rows, spec);
  for (const unsigned rounds : {16, 64, 128, 256, 512, 1024}) {
    const std::string count = std::to_string(rounds);
    add_compile_time(rows, "compile by rounds", count + " rounds", "sha256,rounds=" + count, rounds);
  }
}

}  // namespace hashjit::bench
