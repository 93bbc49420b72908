// `hashjit vdf verify`: checks a proof's segments and the user's claims, and reports on them.
#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include "cli/hex.hpp"
#include "cli/input.hpp"
#include "cli/meter.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"
#include "cli/text.hpp"
#include "cli/vdf/claims.hpp"
#include "cli/vdf/proof_feed.hpp"
#include "cli/vdf/vdf.hpp"
#include "engine/lab/explain.hpp"
#include "engine/lab/json.hpp"
#include "engine/uses/proofs/verifier.hpp"
#include "engine/uses/status.hpp"
#include "runtime/command/stop_signals.hpp"

namespace hashjit::cli {
namespace {

constexpr const char* stopped_early = ", as far as the check had come";

struct VerifyOptions {
  HashOptions hash;
  std::string file;
  std::optional<std::string> start, end;
  uint64_t min_iterations = 0, max_iterations = 0;
  bool partial = false, follow = false, progress = false, words = false, json = false;
};

Claims read_claims(const VerifyOptions& options, const Hash& hash) {
  HexNotation hex(spec_of(hash), options.words);
  Claims claims;
  if (options.start) claims.start = hex.read("--start", *options.start, hash.digest_size());
  if (options.end) claims.end = hex.read("--end", *options.end, hash.digest_size());
  claims.min_iterations = options.min_iterations;
  return claims;
}

// Each claim is checked as early as it can be, since the hashing may take hours.
engine::Verdict check_proof(const VerifyOptions& options, const engine::Hasher& hasher, const Claims& claims,
                            ProofFeed& feed, Meter& meter) {
  engine::ProofLimits limits{.progress = [&](uint64_t done, uint64_t total) {
    stop_checking_if_asked();
    meter.show(done, total);
  }};
  if (options.max_iterations != 0) limits.max_iterations = options.max_iterations;
  engine::ProofSource source = feed.source(options.follow, options.partial);
  source.check_start = [&](const engine::DigestBytes& start) { claims.check_start(start); };
  try {
    if (claims.any() && source.rewind) {
      claims.check(engine::scan_text(hasher, source.read, options.partial, limits));
      source.rewind();
    }
    engine::Verdict verdict = engine::verify_text(hasher, source, limits);
    feed.require_unchanged();
    if (verdict.bad_segment == 0 && verdict.segments != 0) claims.check(verdict);
    return verdict;
  } catch (const std::invalid_argument& error) {
    refuse_proof(feed.name(), error);
  }
}

int report_failure(const VerifyOptions& options, const engine::Hasher& hasher, const std::string& cause,
                   const Json& details) {
  Json members{{"valid", false}, {"spec", hasher.text()}};
  members.update(details);
  if (options.json) {
    print(json_text(members));
  } else {
    fmt::print("FAILED: {}\n", cause);
  }
  return exit_check_failed;
}

void report_success(const VerifyOptions& options, const engine::Hasher& hasher, const engine::Verdict& result,
                    const engine::KernelReport& kernel, double seconds) {
  const unsigned threads = result.effort.threads;
  const std::string start = to_hex({result.start.data(), hasher.spec().digest_size()});
  const std::string end = to_hex({result.end.data(), hasher.spec().digest_size()});
  const double rate = static_cast<double>(result.iterations) / seconds;
  if (options.json) {
    Json members{{"valid", true},
                 {"spec", hasher.text()},
                 {"start", start},
                 {"end", end},
                 {"iterations", result.iterations},
                 {"segments", result.segments},
                 {"backend", to_string(kernel.backend)},
                 {"lanes", kernel.lanes},
                 {"threads", threads},
                 {"plan", kernel.plan ? to_string(*kernel.plan) : ""},
                 {"seconds", seconds},
                 {"rate", rate}};
    if (options.partial || !result.finished) members["finished"] = result.finished;
    return print(json_text(members));
  }
  fmt::print("spec        {}\nstart       {}\nend         {}\niterations  {}\nsegments    {}\n",
             hasher.text(), start, end, result.iterations, result.segments);
  fmt::print("backend     {}{}\n", to_string(kernel.backend),
             kernel.on_device ? "" : fmt::format(", up to {} x {} lanes", threads, kernel.lanes));
  fmt::print("plan        {}\n", kernel.plan ? to_string(*kernel.plan) : kernel.reason);
  fmt::print("rate        {} ({:.3f} s)\n", hash_rate(rate), seconds);
  const char* const reservation = runtime::stop_requested() ? stopped_early : ", and the proof has no 'end'";
  fmt::print("{}: every segment reaches its checkpoint{}\n", result.finished ? "OK" : "OK so far",
             result.finished ? "" : reservation);
}

int verify_and_report(const VerifyOptions& options) {
  const Hash hash = compile(options.hash);
  const Claims claims = read_claims(options, hash);
  ProofFeed feed(options.file);
  const engine::Hasher& hasher = engine::hasher_of(hash.handle());
  // The report compiles the kernels, so the rate is that of hashing.
  const auto kernels = engine::report(hasher, codegen::Shape::chain());

  if (options.follow) runtime::catch_stop_signals();
  Meter meter("verifying");
  if (options.progress) meter.also_log();
  engine::Verdict result;
  try {
    result = check_proof(options, hasher, claims, feed, meter);
  } catch (const UnmetClaim& claim) {
    meter.clear();
    const std::string reason = std::string(claim.what()) + (runtime::stop_requested() ? stopped_early : "");
    return report_failure(options, hasher, reason, {{"unmet_claim", claim.option}, {"reason", reason}});
  }
  const double seconds = meter.seconds();
  if (result.bad_segment != 0) {
    meter.clear();
    return report_failure(
        options, hasher,
        fmt::format("segment {} (line {}) doesn't reach its checkpoint", result.bad_segment, result.bad_line),
        {{"bad_segment", result.bad_segment}, {"bad_line", result.bad_line}});
  }
  if (result.segments == 0) {
    meter.clear();
    say("stopped before any segment was checked");
    return exit_unusable;
  }
  // The report has the rate too, so only a log needs a last line.
  if (options.progress) meter.finish(result.iterations);
  meter.clear();
  // A device has only one kernel.
  report_success(options, hasher, result,
                 result.effort.kernel != nullptr ? *result.effort.kernel : kernels[0], seconds);
  return 0;
}

int run(const VerifyOptions& options) {
  const int status = verify_and_report(options);
  print("", true);
  runtime::die_of_any_stop_signal();
  return status;
}

}  // namespace

void add_verify(const Command& vdf) {
  const Command command = vdf.add("verify", "Check every segment of a proof in parallel",
                                  "hashjit vdf verify examples/solana-mainnet.proof");
  VerifyOptions& options = command.runs<VerifyOptions>(run);
  command.text("FILE", "", options.file, "The proof; - is standard input").required();
  command.flag("--partial", options.partial, "Check a proof that has no 'end' as far as it goes");
  command.flag("--follow", options.follow, "Keep checking a file as it grows, until its 'end'");
  command.text("--start", "HEX", options.start, "Fail unless the proof starts at this value");
  command.text("--end", "HEX", options.end, "Fail unless the proof ends at this value");
  command.number("--min-iterations", options.min_iterations, 0, "Fail if the proof has fewer iterations");
  command.number("--max-iterations", options.max_iterations, 1, max_iterations_help);
  command.flag("--progress", options.progress, progress_help);
  command.words(options.words);
  command.json(options.json);
  command.hash_options(options.hash);
}

}  // namespace hashjit::cli
