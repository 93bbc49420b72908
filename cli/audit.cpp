// `hashjit audit`: checks that a spec's kernels are constant-time, by reading them and, if asked, by timing
// them.
#include "codegen/audit/audit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/machine.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"
#include "cli/text.hpp"
#include "codegen/audit/timing.hpp"
#include "codegen/compile.hpp"
#include "engine/kernels/settings.hpp"
#include "engine/lab/json.hpp"
#include "engine/lab/table.hpp"
#include "engine/run/hasher.hpp"
#include "runtime/executable.hpp"

namespace hashjit::cli {
namespace {

struct AuditOptions {
  HashOptions hash;
  std::string shape;
  std::string arch;
  bool timing = false;
  uint32_t samples = 50000;
  bool json = false;
};

using codegen::Shape;

struct Result {
  Shape shape;
  engine::Choice choice;
  bool wipe = false;
  std::string second;  // names a tree's long output or a finishing step, whose block function is its own
  audit::Report report = {};
  std::optional<double> t = {};

  [[nodiscard]] std::string job() const { return second.empty() ? to_string(shape) : second; }
  [[nodiscard]] bool leaks_time() const { return t > audit::leak_threshold; }
  [[nodiscard]] bool passed() const { return report.findings.empty() && !leaks_time(); }
};

// The library runs a long layout on the kernels for blocks. `emit` unrolls it, where it can.
std::vector<Shape> shapes_behind(const spec::Spec& spec, const Shape& shape) {
  if (!codegen::is_long(spec, shape)) return {shape};
  if (codegen::block_count(spec, shape) > codegen::max_shape_blocks) return {Shape::blocks()};
  return {shape, Shape::blocks()};
}

// The one that is named; or each kind, and the layouts of HMAC and Merkle trees.
std::vector<Shape> shapes_to_audit(const spec::Spec& spec, const std::string& named) {
  if (!named.empty()) return shapes_behind(spec, codegen::parse_shape(spec, named));
  using Use = engine::Hasher::Use;
  std::vector<Shape> shapes = {Shape::blocks(), Shape::fixed(spec.digest_size()),
                               Shape::fixed(2 * spec.digest_size())};
  for (const Use use : {Use::chain, Use::pbkdf2, Use::bitcoin_nodes, Use::tagged_nodes, Use::hmac_outer})
    shapes.push_back(engine::shape_for(spec, use));
  shapes.push_back(engine::hmac_shape(spec, spec.digest_size()));
  shapes.push_back(codegen::parse_shape(spec, "search:0+1:counter=4,input=2,counter=6dec"));
  // Small blocks make some of these long, and those run on the first.
  std::erase_if(shapes, [&](const Shape& shape) { return codegen::is_long(spec, shape); });
  return shapes;
}

// The default plans, which the library takes unless it is asked for tuned ones, and then those.
std::vector<engine::Choice> plans_to_audit(const spec::Spec& spec, const Shape& shape,
                                           const engine::KernelSettings& settings) {
  engine::KernelSettings untuned = settings;
  untuned.tuned_plans.clear();
  std::vector<engine::Choice> plans = settings.provider.plans(spec, shape, untuned);
  for (const engine::Choice& tuned : settings.provider.plans(spec, shape, settings)) {
    const auto is_same = [&](const engine::Choice& other) {
      return other.plan == tuned.plan && other.target == tuned.target;
    };
    if (std::ranges::none_of(plans, is_same)) plans.push_back(tuned);
  }
  return plans;
}

void require_runs_here(const codegen::Target& target) {
  if (!engine::runs_here(target))
    throw std::invalid_argument("--timing runs the code, and this CPU lacks instructions that it may use");
}

double time_code(const codegen::Code& code, const spec::Spec& spec, const Result& result, size_t calls) {
  const codegen::Regions regions = codegen::regions_of(spec, result.shape);
  const audit::LaneSizes sizes = {regions.state.size, regions.input.size, regions.output.size,
                                  regions.end_marker.has_value()};
  const runtime::Executable pages(code.bytes);
  return audit::time_kernel(pages.entry<codegen::KernelFunction>(), result.choice.plan.lanes(), sizes, calls);
}

Result audit_kernel(const spec::Spec& spec, Result result, const AuditOptions& options) {
  const engine::Choice& choice = result.choice;
  const codegen::Code code =
      engine::provider_of(choice.backend).compile(spec, result.shape, choice, {.wipe = result.wipe});
  result.report =
      audit::check(choice.target.arch, code.bytes, code.code_size, choice.plan.lanes(), result.wipe);
  if (options.timing && result.report.findings.empty())
    result.t = time_code(code, spec, result, options.samples);
  return result;
}

// Rows are printed as they finish, so the columns have fixed widths. `t` is empty without --timing.
std::string audit_row(std::string_view verdict, std::string_view backend, std::string_view lanes,
                      std::string_view keyed, std::string_view instructions, std::string_view t,
                      std::string_view job) {
  return fmt::format("{:<6}  {:<7}  {:>5}  {:<5}  {:>12}  {}{}\n", verdict, backend, lanes, keyed,
                     instructions, t.empty() ? "" : fmt::format("{:>6}  ", t), job);
}

std::string audit_headings(bool timing) {
  return audit_row("result", "backend", "lanes", "keyed", "instructions", timing ? "|t|" : "", "job");
}

std::string audit_legend(bool timing) {
  std::vector<engine::TableRow> terms = {
      {"passed",
       "No branch or address depends on the data, and every instruction is on the list of fixed-time ones"},
      {"lanes", "Hashes that one kernel, a piece of code, computes side by side"},
      {"keyed", "The form for keys and secrets, which also wipes its stack and registers"}};
  if (timing) {
    terms.push_back({"|t|", fmt::format("How far times on zeros and on random data differ; above {} fails",
                                        audit::leak_threshold)});
  }
  return "\nWhat the words mean\n" + engine::table({{""}, {""}}, terms) + "\n";
}

std::string as_text(const Result& result, bool timing) {
  const std::string untimed = timing ? "-" : "";
  std::string text = audit_row(result.passed() ? "passed" : "FAILED", to_string(result.choice.backend),
                               std::to_string(result.choice.plan.lanes()), result.wipe ? "yes" : "no",
                               with_commas(result.report.instructions),
                               result.t ? fmt::format("{:.1f}", *result.t) : untimed, result.job());
  for (const audit::Finding& finding : result.report.findings) text += "  " + to_string(finding) + "\n";
  if (result.leaks_time()) text += "  it takes a different time on zeros than on random data\n";
  return text;
}

Json as_json(const Result& result) {
  std::vector<Json> findings;
  for (const auto& [offset, instruction, cause] : result.report.findings)
    findings.push_back({{"offset", offset}, {"instruction", instruction}, {"cause", cause}});
  return {{"shape", result.job()},
          {"backend", to_string(result.choice.backend)},
          {"lanes", result.choice.plan.lanes()},
          {"plan", to_string(result.choice.plan)},
          {"wipe", result.wipe},
          {"instructions", result.report.instructions},
          {"findings", findings},
          {"t", or_null(result.t)},
          {"passed", result.passed()}};
}

std::string control_text(double t) {
  return fmt::format("control: a planted leak gives |t| {:.1f}, and is {}\n", t,
                     t > audit::leak_threshold ? "caught" : "MISSED; use more --samples or an idle machine");
}

int run(const AuditOptions& options) {
  constexpr size_t max_samples = 10'000'000;  // each is kept until its kernel's test
  if (options.samples > max_samples)
    throw std::invalid_argument("--samples is at most " + with_commas(max_samples));
  const spec::Spec spec = spec::parse(spec_text(options.hash));
  const engine::KernelSettings settings = inspected_settings(spec, options.hash, options.arch);
  const codegen::Arch arch = settings.machine.arch;
  std::vector<Result> results;
  const spec::Spec* const other = spec.finish    ? spec.finish.get()
                                  : spec.program ? spec.program->root_output.get()
                                                 : nullptr;
  const auto add_kernels = [&](const Shape& shape, const std::string& second) {
    const engine::KernelSettings own =
        spec.finish && !second.empty() ? settings.for_finishing_step() : settings;
    for (const engine::Choice& choice : plans_to_audit(second.empty() ? spec : *other, shape, own)) {
      if (options.timing) require_runs_here(choice.target);
      results.push_back({shape, choice, false, second});
      // Only our own code wipes its traces. The engine wipes after any other.
      if (settings.provider.is_native) results.push_back({shape, choice, true, second});
    }
  };
  for (const Shape& shape : shapes_to_audit(spec, options.shape)) add_kernels(shape, "");
  if (settings.provider.is_native && options.shape.empty()) add_kernels(Shape::whole_messages(), "");
  if (other != nullptr && options.shape.empty())
    spec.finish ? add_kernels(Shape::blocks(), "finishing step")
                : add_kernels({.kind = Shape::Kind::outputs, .messages = {}}, "root output");

  std::vector<Json> kernels;
  size_t good = 0;
  for (Result& result : results) {
    try {
      result = audit_kernel(result.second.empty() ? spec : *other, result, options);
    } catch (const codegen::FrameTooLarge&) {
      if (result.choice.plan.lanes() == 1) throw;
      continue;  // The library takes a narrower kernel too.
    }
    good += result.passed() ? 1 : 0;
    kernels.push_back(as_json(result));
    if (options.json) continue;
    // The headings wait for the first row, so that a refusal leaves standard output empty.
    if (kernels.size() == 1) print(audit_headings(options.timing));
    print(as_text(result, options.timing), true);
  }
  const double control = options.timing ? audit::time_planted_leak(options.samples) : 0;
  const bool passed = good == kernels.size() && (!options.timing || control > audit::leak_threshold);

  if (options.json) {
    print(json_text({{"spec", spec::canonical_text(spec)},
                     {"arch", to_string(arch)},
                     {"kernels", kernels},
                     {"control_t", options.timing ? Json(control) : Json()},
                     {"passed", passed}}));
  } else {
    print(audit_legend(options.timing));
    print(fmt::format("{} of {} kernels passed for {} on {}\n{}", good, kernels.size(),
                      spec::canonical_text(spec), to_string(arch),
                      options.timing ? control_text(control) : ""));
  }
  return passed ? 0 : exit_check_failed;
}

}  // namespace

void add_audit(const Command& program) {
  const Command command = program.add("audit", "Check that the generated code is constant-time",
                                      "hashjit audit -a sha512 --arch aarch64");
  AuditOptions& options = command.runs<AuditOptions>(run);
  command.text("--shape", "SHAPE", options.shape, std::string(shape_help) + " (default: each kind)");
  command.text("--arch", "ARCH", options.arch, "x86-64 or aarch64, with every feature (default: this CPU)");
  const Option timing = command.flag("--timing", options.timing, "Also time zeros against random data");
  command.number("--samples", options.samples, 1, "Timed calls of each kernel (default: 50000)")
      .needs(timing);
  command.json(options.json);
  command.code_options(options.hash);
}

}  // namespace hashjit::cli
