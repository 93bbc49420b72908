// `hashjit emit`: generated code, for this CPU or another.
#include <fmt/core.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/machine.hpp"
#include "cli/output.hpp"
#include "codegen/compile.hpp"
#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

// The widest kernel that the engine would use for the shape.
std::string machine_code(const spec::Spec& spec, const EmitOptions& options, bool assembly) {
  const codegen::Shape shape = codegen::parse_shape(spec, options.shape);
  const engine::Choice choice = plans_for(spec, shape, options.hash, options.arch).front();
  const codegen::Code code =
      codegen::compile(spec, shape, choice.plan, choice.target, {.assembly = assembly});
  if (!assembly) return {code.bytes.begin(), code.bytes.end()};
  return fmt::format("; spec     {}\n; shape    {}\n; backend  {} on {}\n; lanes    {}\n; plan     {}\n{}",
                     spec::canonical_text(spec), to_string(shape), to_string(choice.backend),
                     to_string(choice.target.arch), choice.plan.lanes(), to_string(choice.plan),
                     code.assembly);
}

std::string generate(const spec::Spec& spec, const EmitOptions& options) {
  if (options.form == "asm") return machine_code(spec, options, true);
  if (options.form == "bin") {
    if (isatty(STDOUT_FILENO) != 0)
      throw std::invalid_argument("binary code won't be written to a terminal; redirect it to a file");
    return machine_code(spec, options, false);
  }
  throw std::invalid_argument("--as is asm or bin, not " + spec::quote(options.form));
}

}  // namespace

int run(const EmitOptions& options) {
  print(generate(spec::parse(spec_text(options.hash)), options));
  return 0;
}

}  // namespace hashjit::cli
