// `hashjit vdf`, which holds two commands.
#include "cli/vdf/vdf.hpp"

#include <stdexcept>
#include <string_view>

#include "cli/parser.hpp"
#include "spec/hints.hpp"

namespace hashjit::cli {

void refuse_proof(const std::string& name, const std::exception& error) {
  const bool lacks_program = std::string_view(error.what()).ends_with(spec::program_hint);
  throw std::invalid_argument(name + ": " + error.what() + (lacks_program ? ": -a FILE.hj[,KEY=VALUE]" : ""));
}

void add_vdf(const Command& program) {
  const Command vdf = program.add("vdf", "Make or verify a proof of sequential work",
                                  "hashjit vdf verify examples/solana-mainnet.proof");
  add_prove(vdf);
  add_verify(vdf);
}

}  // namespace hashjit::cli
