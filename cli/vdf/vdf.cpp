// `hashjit vdf`, which holds two commands.
#include "cli/vdf/vdf.hpp"

#include <stdexcept>
#include <string_view>

#include "cli/parser.hpp"
#include "engine/uses/proofs/verifier.hpp"
#include "runtime/command/stop_signals.hpp"
#include "spec/hints.hpp"

namespace hashjit::cli {
namespace {

// The library knows nothing of the command's options.
const char* advice_on(std::string_view refusal) {
  if (refusal.ends_with(spec::program_hint)) return ": -a FILE.hj[,KEY=VALUE]";
  if (refusal.ends_with(engine::no_end_cause))
    return "; --partial checks it as far as it goes, and --follow waits for more";
  if (refusal.find(engine::other_spec_cause) != std::string_view::npos)
    return "; give -a the spec that you expect";
  return "";
}

}  // namespace

void stop_checking_if_asked() {
  if (runtime::stop_requested()) throw engine::StopChecking();
}

void refuse_proof(const std::string& name, const std::exception& error) {
  throw std::invalid_argument(name + ": " + error.what() + advice_on(error.what()));
}

void add_vdf(const Command& program) {
  const Command vdf = program.add("vdf", "Make or verify a proof of sequential work",
                                  "hashjit vdf verify examples/solana-mainnet.proof");
  add_prove(vdf);
  add_verify(vdf);
}

}  // namespace hashjit::cli
