// `hashjit emit`: generated code, for this CPU or another.
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/machine.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"
#include "codegen/compile.hpp"
#include "codegen/outputs/outputs.hpp"
#include "runtime/command/process.hpp"
#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

struct EmitOptions {
  HashOptions hash;
  std::string form;
  std::optional<std::string> after;
  std::string shape = "blocks";
  std::string arch;
  unsigned stages = 0;
  bool no_precompute = false;
  bool multiplier = false;
};

codegen::Shape shape_to_emit(const spec::Spec& spec, const EmitOptions& options) {
  codegen::Shape shape = codegen::parse_shape(spec, options.shape);
  if (shape.has_decimal() && shape.kind != codegen::Shape::Kind::search)
    throw codegen::Unsupported("emitted code takes no decimal counter, but for a search");
  codegen::require_unrollable(spec, shape, "emitted code");
  return shape;
}

// Gives the IR, the assembly or the bytes of one kernel.
std::string kernel_text(const spec::Spec& spec, const codegen::Shape& shape, const engine::Choice& choice,
                        const EmitOptions& options) {
  const std::string heading =
      fmt::format("; spec     {}\n; shape    {}\n; backend  {} on {}\n; lanes    {}\n; plan     {}\n",
                  spec::canonical_text(spec), to_string(shape), to_string(choice.backend),
                  to_string(choice.target.arch), choice.plan.lanes(), to_string(choice.plan));
  if (options.form == "ir") {
    return heading + codegen::emit_ir(spec, shape, choice.plan, choice.target, options.after);
  }
  const bool assembly = options.form == "asm";
  const codegen::Code code =
      codegen::compile(spec, shape, choice.plan, choice.target, {.assembly = assembly});
  return assembly ? heading + code.assembly : std::string(code.bytes.begin(), code.bytes.end());
}

// The widest kernel that does the shape's work by itself, and fits the stack.
std::string native_kernel(const spec::Spec& spec, const EmitOptions& options) {
  const codegen::Shape shape = shape_to_emit(spec, options);
  const std::vector<engine::Choice> ladder = plans_for(spec, shape, options.hash, options.arch);
  for (auto choice = ladder.begin();; ++choice) {
    try {
      return kernel_text(spec, shape, *choice, options);
    } catch (const codegen::FrameTooLarge&) {
      if (choice + 1 == ladder.end()) throw;
    }
  }
}

std::string source_text(const spec::Spec& spec, const EmitOptions& options) {
  const HashOptions& hash = options.hash;
  if (!options.arch.empty() || !hash.backend.empty() || hash.lanes != 0)
    throw std::invalid_argument("--arch, --backend and --lanes are for --as asm, bin and ir");
  const codegen::Shape shape = shape_to_emit(spec, options);
  if (shape.kind == codegen::Shape::Kind::search && options.form != "opencl")
    throw std::invalid_argument("the shape search is for --as asm, bin, ir and opencl");
  if (options.form == "c") return codegen::emit_c(spec, shape);
  if (options.form == "opencl") return codegen::emit_opencl(spec, shape, options.multiplier);
  if (shape != codegen::Shape::blocks())
    throw std::invalid_argument("--as " + options.form + " has only the shape blocks");
  if (options.form == "cnf") return codegen::emit_cnf(spec);
  const unsigned stages = options.stages != 0 ? options.stages : codegen::default_stages(spec);
  return codegen::emit_verilog(spec, stages, !options.no_precompute);
}

std::string generate(const spec::Spec& spec, const EmitOptions& options) {
  if (options.form != "verilog" && (options.stages != 0 || options.no_precompute))
    throw std::invalid_argument("--stages and --no-precompute are for --as verilog");
  if (options.form != "opencl" && options.multiplier)
    throw std::invalid_argument("--multiplier is for --as opencl");
  if (options.form != "ir" && options.after) throw std::invalid_argument("--after is for --as ir");
  if (options.form == "c" || options.form == "cnf" || options.form == "opencl" || options.form == "verilog")
    return source_text(spec, options);
  if (options.form == "bin" && runtime::is_terminal(stdout))
    throw std::invalid_argument("binary code won't be written to a terminal; redirect it to a file");
  if (options.form == "asm" || options.form == "bin" || options.form == "ir")
    return native_kernel(spec, options);
  throw std::invalid_argument("--as is asm, bin, c, cnf, ir, opencl or verilog, not " +
                              spec::quote(options.form));
}

int run(const EmitOptions& options) {
  print(generate(spec::parse(spec_text(options.hash)), options));
  return 0;
}

}  // namespace

void add_emit(const Command& program) {
  const Command command = program.add("emit", "Print generated code, for this CPU or another",
                                      "hashjit emit --as asm --shape chain --backend avx2 --lanes 8");
  EmitOptions& options = command.runs<EmitOptions>(run);
  command.text("--as", "FORM", options.form, "asm, bin, c, cnf, ir, opencl or verilog").required();
  command.text("--after", "PASS", options.after, "For ir: lower, expand, balance or sink (default: sink)");
  command.text("--shape", "SHAPE", options.shape, std::string(shape_help) + " (default: blocks)");
  command.text("--arch", "ARCH", options.arch, "x86-64 or aarch64, with every feature (default: this CPU)");
  command.number("--stages", options.stages, 1, "For verilog: the pipeline's stages (default: rounds + 1)",
                 codegen::max_stages);
  command.flag("--no-precompute", options.no_precompute, "For verilog: add terms in the standard's order");
  command.flag("--multiplier", options.multiplier, "For opencl: add on the GPU's multiplier");
  command.code_options(options.hash);
}

}  // namespace hashjit::cli
