// The other outputs of the IR beside our own machine code: LLVM's kernels, and the emitted C compiled ahead
// of time. Neither has the SHA instructions, so their rival goes without them too.

#include "bench/jobs.hpp"
#include "engine/kernels/providers/llvm.hpp"
#include "engine/kernels/providers/native.hpp"
#include "engine/kernels/providers/portable.hpp"
#include "engine/kernels/settings.hpp"
#include "spec/portable.hpp"

// The build makes these with `hashjit emit --as c`.
extern "C" {
void sha256_digest(const void* data, size_t size, uint8_t* out);
void sha512_digest(const void* data, size_t size, uint8_t* out);
void sha1_digest(const void* data, size_t size, uint8_t* out);
void md5_digest(const void* data, size_t size, uint8_t* out);
void ripemd160_digest(const void* data, size_t size, uint8_t* out);
}

namespace hashjit::bench {
namespace {

constexpr size_t stream_size = 32 << 10;

// Ours, and LLVM's where it is built in.
std::vector<Entry> both_compilers(const std::string& spec, const std::function<Job(const Hash&)>& job) {
  const std::string own = backend_without_sha();
  std::vector<Entry> entries = {{"asmjit, " + own, Role::subject, job(compile(spec, {.backend = own}))}};
  if (engine::llvm_obstacle().empty())
    entries.push_back({"LLVM", Role::rival, job(compile(spec, {.backend = "llvm"}))});
  return entries;
}

void add_stream(Rows& rows, const std::string& spec, const Digester& emitted) {
  Row row = stream_row("outputs", spec + ", one stream", spec, stream_size);
  row.entries = both_compilers(spec, [](const Hash& hash) { return digests(hash, {stream_size}); });
  row.entries.push_back({"emitted C", Role::rival, one_by_one(emitted, row.output_size, {stream_size})});
  rows.push_back(std::move(row));
}

void add_chains(Rows& rows, const std::string& spec) {
  constexpr size_t count = 48, iterations = 32;
  const auto job = [=](const Hash& hash) { return chains(hash, Counts(count, iterations)); };
  rows.push_back({.group = "outputs",
                  .name = spec + ", 48 chains",
                  .unit = "hash",
                  .units = count * iterations,
                  .output_size = count * portable(spec).digest_size(),
                  .expected = job(portable(spec)),
                  .entries = both_compilers(spec, job)});
}

// From a plan to the first result, with no cache in the way.
void add_compile_time(Rows& rows, const std::string& text) {
  const spec::Spec spec = spec::parse(text);
  const codegen::Shape shape = codegen::Shape::blocks();
  const codegen::Target machine = engine::target_of(engine::visible_cpu());
  const auto job = [&](engine::Generator generate, const engine::Choice& choice) -> Job {
    return [=](uint8_t* out) {
      spec::initial_state(spec, out);
      const codegen::Lane lane{out, input(), nullptr, out};
      engine::call_generated(generate(spec, shape, choice, {}).function, &lane, 1);
    };
  };
  const std::string own = backend_without_sha();
  const engine::Choice ours = ladder(spec, shape, machine, codegen::parse_backend(own).value(), 1).back();
  const engine::Choice theirs = engine::llvm_ladder(spec, shape, machine, 1).back();
  rows.push_back({.group = "outputs compile",
                  .name = text,
                  .unit = "compile",
                  .output_size = spec.state_size(),
                  .expected =
                      [spec](uint8_t* out) {
                        spec::initial_state(spec, out);
                        spec::compress(spec, out, input(), 1);
                      },
                  .entries = {{"asmjit, " + own, Role::subject, job(engine::generate_native, ours)},
                              {"LLVM", Role::aside, job(engine::generate_with_llvm, theirs)}}});
}

}  // namespace

void add_output_rows(Rows& rows) {
  if (backend_without_sha() == "portable") return;
  const std::vector<std::pair<std::string, Digester>> emitted = {{"sha256", sha256_digest},
                                                                 {"sha512", sha512_digest},
                                                                 {"sha1", sha1_digest},
                                                                 {"md5", md5_digest},
                                                                 {"ripemd160", ripemd160_digest}};
  for (const auto& [spec, digest] : emitted) add_stream(rows, spec, digest);
  if (!engine::llvm_obstacle().empty()) return;
  for (const auto& [spec, digest] : emitted) add_chains(rows, spec);
  // One spec, since each sample takes as long as hundreds of other rows'.
  add_compile_time(rows, "sha256");
}

}  // namespace hashjit::bench
