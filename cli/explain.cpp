// `hashjit explain`: the library's own account of its plans.
#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"

namespace hashjit::cli {

int run(const ExplainOptions& options) {
  print(compile(options.hash).explain(options.shape, options.json ? Format::json : Format::text));
  return 0;
}

}  // namespace hashjit::cli
