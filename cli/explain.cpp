// `hashjit explain`: the library's own account of its plans.
#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"

namespace hashjit::cli {
namespace {

struct ExplainOptions {
  HashOptions hash;
  std::string shape;
  bool json = false;
};

int run(const ExplainOptions& options) {
  const Hash hash = hashjit::compile(spec_text(options.hash), library_options(options.hash));
  print(hash.explain(options.shape, options.json ? Format::json : Format::text));
  return 0;
}

}  // namespace

void add_explain(const Command& program) {
  const Command command = program.add("explain", "Show a spec's plans on this CPU, and the reasons",
                                      "hashjit explain -a sha256,rounds=90 --shape chain");
  ExplainOptions& options = command.runs<ExplainOptions>(run);
  command.text("--shape", "SHAPE", options.shape, shape_help);
  command.json(options.json);
  command.hash_options(options.hash);
}

}  // namespace hashjit::cli
