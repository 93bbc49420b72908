// `hashjit vdf prove` and `hashjit vdf verify`.
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/hex.hpp"
#include "cli/input.hpp"
#include "cli/json.hpp"
#include "cli/meter.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"
#include "cli/text.hpp"
#include "engine/api/status.hpp"
#include "engine/uses/explain.hpp"
#include "engine/uses/proof.hpp"
#include "spec/hints.hpp"

namespace hashjit::cli {
namespace {

struct ProveOptions {
  HashOptions hash;
  std::string start;
  bool words = false;
  uint64_t iterations = 0;
  uint64_t segments = 1;
  uint64_t max_iterations = 0;
};

struct VerifyOptions {
  HashOptions hash;
  std::string file;
  uint64_t max_iterations = 0;
  bool json = false;
};

constexpr const char* max_iterations_help = "Refuse more iterations in all (default: 10^13)";

int run(const ProveOptions& options) {
  const Hash hash = compile(options.hash);
  const Bytes start =
      HexNotation(spec_of(hash), options.words).read("--start", options.start, hash.digest_size());
  Meter meter("proving");
  // Checkpoints can be minutes apart, and one that has been written should outlive an interruption.
  const bool flush_each = options.iterations / options.segments > 100'000;
  const auto write = [&](std::string_view line) {
    meter.make_room();
    print(line, flush_each);
  };
  hash.prove_to(write, start, options.iterations, options.segments,
                {options.max_iterations, meter.callback()});
  return 0;
}

int run(const VerifyOptions& options) {
  const Hash hash = compile(options.hash);
  Input input(options.file);
  const engine::Hasher& hasher = engine::hasher_of(hash.handle());
  // This compiles the kernels, so the rate is that of hashing.
  const auto kernels = engine::report(hasher, codegen::Shape::chain());

  Meter meter("verifying");
  const std::function<void()> rewind = [&] { input.rewind(); };
  engine::ProofLimits limits{.progress = meter.callback()};
  if (options.max_iterations != 0) limits.max_iterations = options.max_iterations;
  engine::Verdict result;
  try {
    result = engine::verify_text(
        hasher, [&](std::span<char> buffer) { return input.read(buffer); },
        input.can_rewind() ? rewind : nullptr, limits);
  } catch (const std::invalid_argument& error) {
    const bool lacks_program = std::string_view(error.what()).ends_with(spec::program_hint);
    throw std::invalid_argument(input.name() + ": " + error.what() +
                                (lacks_program ? ": -a FILE.hj[,KEY=VALUE]" : ""));
  }
  const double seconds = meter.seconds();
  meter.clear();

  if (result.bad_segment != 0) {
    if (options.json) {
      Json::object({{"valid", false},
                    {"spec", hasher.text()},
                    {"bad_segment", result.bad_segment},
                    {"bad_line", result.bad_line}})
          .print();
    } else {
      fmt::print("FAILED: segment {} (line {}) doesn't reach its checkpoint\n", result.bad_segment,
                 result.bad_line);
    }
    return exit_check_failed;
  }

  const unsigned threads = result.effort.threads;
  // A device has only one kernel.
  const engine::KernelReport& kernel = result.effort.kernel != nullptr ? *result.effort.kernel : kernels[0];
  const std::string start = to_hex({result.start.data(), hash.digest_size()});
  const std::string end = to_hex({result.end.data(), hash.digest_size()});
  const double rate = static_cast<double>(result.iterations) / seconds;
  if (options.json) {
    Json::object({{"valid", true},
                  {"spec", hasher.text()},
                  {"start", start},
                  {"end", end},
                  {"iterations", result.iterations},
                  {"segments", result.segments},
                  {"backend", to_string(kernel.backend)},
                  {"lanes", kernel.lanes},
                  {"threads", threads},
                  {"plan", kernel.plan},
                  {"seconds", seconds},
                  {"rate", rate}})
        .print();
    return 0;
  }
  fmt::print("spec        {}\nstart       {}\nend         {}\niterations  {}\nsegments    {}\n",
             hasher.text(), start, end, result.iterations, result.segments);
  fmt::print("backend     {}{}\n", to_string(kernel.backend),
             kernel.on_device ? "" : fmt::format(", up to {} x {} lanes", threads, kernel.lanes));
  fmt::print("plan        {}\n", kernel.plan.empty() ? kernel.reason : kernel.plan);
  fmt::print("rate        {} ({:.3f} s)\nOK: every segment reaches its checkpoint\n", hash_rate(rate),
             seconds);
  return 0;
}

}  // namespace

void add_vdf(const Command& program) {
  const Command vdf = program.add("vdf", "Make or verify a proof of sequential work",
                                  "hashjit vdf verify examples/solana-mainnet.proof");

  const Command prove =
      vdf.add("prove", "Hash a chain, and print it as a proof with checkpoints",
              "hashjit vdf prove --start $(printf %064d 0) -n 100000000 --segments 64 > zero.proof");
  ProveOptions& prove_options = prove.runs<ProveOptions>(run);
  prove.text("--start", "HEX", prove_options.start, "The first value, one digest long").required();
  prove.number("-n,--iterations", prove_options.iterations, 1, "Iterations in all").required();
  prove.number("--segments", prove_options.segments, 1,
               "Checkpoints, to be verified in parallel (default: 1)");
  prove.number("--max-iterations", prove_options.max_iterations, 1, max_iterations_help);
  prove.words(prove_options.words);
  prove.hash_options(prove_options.hash);

  const Command verify = vdf.add("verify", "Check every segment of a proof in parallel",
                                 "hashjit vdf verify examples/solana-mainnet.proof");
  VerifyOptions& verify_options = verify.runs<VerifyOptions>(run);
  verify.text("FILE", "", verify_options.file, "The proof; - is standard input").required();
  verify.number("--max-iterations", verify_options.max_iterations, 1, max_iterations_help);
  verify.json(verify_options.json);
  verify.hash_options(verify_options.hash);
}

}  // namespace hashjit::cli
