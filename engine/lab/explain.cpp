// Lays the kernels' reports out as text and as JSON.
#include "engine/lab/explain.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <span>

#include "codegen/analysis/compression.hpp"
#include "engine/lab/json.hpp"
#include "engine/lab/table.hpp"
#include "engine/uses/status.hpp"
#include "spec/unicode.hpp"

namespace hashjit::engine {
namespace {

using codegen::Shape;

struct Term {
  std::string_view name, meaning;
};

constexpr auto shape_terms = std::to_array<Term>({
    {"blocks", "whole blocks of any message"},
    {"messages", "short messages of any lengths, and the ends of long ones"},
    {"fixed", "messages of this many bytes"},
    {"chain", "a digest, hashed again and again"},
    {"pbkdf2", "PBKDF2's inner loop"},
    {"layout", "messages of this form"},
    {"search", "counters, tried until a digest matches"},
});

constexpr auto kernel_terms = std::to_array<Term>({
    {"lanes", "Hashes that one kernel, a piece of code, computes side by side"},
    {"fewest jobs", "With fewer hashes left to do, a kernel further down takes over"},
});

// Two keys of a plan say which instructions do the work.
constexpr auto unit_terms = std::to_array<Term>({
    {"rounds",
     "What computes the rounds: word is ordinary instructions, hardware is the SHA instructions, and vector "
     "is vector instructions on one lane"},
    {"schedule", "What expands the message: the same, or packed, which is one lane's words in one vector"},
});

// The other keys say how the instructions are arranged.
constexpr auto order_terms = std::to_array<Term>({
    {"width", "Lanes that each copy of the code holds side by side"},
    {"streams", "Interleaved copies of the code; lanes are width times streams"},
    {"stagger", "Whether every second copy runs half a hash behind"},
    {"balance", "Whether a sum adds last the term that is ready last"},
    {"lag", "Rounds that each copy runs behind the one before"},
    {"lead", "Rounds that the message is expanded ahead of its use"},
    {"window", "How many instructions ahead the compiler looks to reorder them"},
    {"slack", "Registers that it may spend on starting instructions early"},
    {"loop", "Rounds in each pass of a loop; without it, all are written out"},
    {"split", "Whether shared sums take one more instruction, for a shorter path"},
    {"unfold", "Whether a block's steady words count as data, so that its rounds fit a loop"},
    {"plain", "Whether NEON does without the SHA-3 instructions that the CPU has"},
});

constexpr auto right_aligned = TableColumn::Align::right;

// A kernel with no plan, or a plan without the key, gets an empty cell.
std::string plan_value(const KernelReport& kernel, std::string_view key) {
  if (!kernel.plan) return "";
  for (const codegen::PlanSetting& setting : settings_of(*kernel.plan)) {
    if (setting.key == key) return setting.value;
  }
  return "";
}

std::string lanes_cell(const KernelReport& kernel) {
  return kernel.on_device ? "" : std::to_string(kernel.lanes);
}

std::string kernel_table(const std::vector<KernelReport>& kernels) {
  std::vector<TableRow> rows;
  for (const KernelReport& kernel : kernels) {
    const bool has_code = kernel.code_size != 0;
    rows.push_back(
        {std::string(to_string(kernel.backend)), lanes_cell(kernel), std::to_string(kernel.min_jobs),
         plan_value(kernel, "rounds"), plan_value(kernel, "schedule"),
         has_code ? std::to_string(kernel.code_size) : "",
         has_code || kernel.on_device ? fmt::format("{:.2f}", kernel.compile_seconds * 1000) : ""});
  }
  return table({{"backend"},
                {"lanes", right_aligned},
                {"fewest jobs", right_aligned},
                {"rounds"},
                {"schedule"},
                {"bytes of code", right_aligned},
                {"compile ms", right_aligned}},
               rows);
}

// A fallback may quote the system's own message, which stays on one line so that it can be searched for.
std::string reason_table(const std::vector<KernelReport>& kernels) {
  std::vector<TableRow> rows;
  std::string fallbacks;
  for (const KernelReport& kernel : kernels) {
    rows.push_back({lanes_cell(kernel), kernel.reason});
    if (kernel.fallback.empty()) continue;
    fallbacks += fmt::format("  fallback to {}, {} {}: {}\n", to_string(kernel.backend), kernel.lanes,
                             kernel.lanes == 1 ? "lane" : "lanes", spec::for_terminal(kernel.fallback));
  }
  return table({{"lanes", right_aligned}, {"reason for the plan"}}, rows) + fallbacks;
}

std::string order_table(const std::vector<KernelReport>& kernels) {
  std::vector<TableColumn> columns = {{"lanes", right_aligned}};
  for (const Term& term : order_terms) columns.push_back({term.name, right_aligned});
  std::vector<TableRow> rows;
  for (const KernelReport& kernel : kernels) {
    if (!kernel.plan) continue;
    TableRow row = {lanes_cell(kernel)};
    for (const Term& term : order_terms) row.push_back(plan_value(kernel, term.name));
    rows.push_back(row);
  }
  return table(columns, rows);
}

std::string shape_heading(const Shape& shape) {
  std::string name = to_string(shape);
  for (const Term& term : shape_terms) {
    if (name.starts_with(term.name)) return fmt::format("{} ({})", name, term.meaning);
  }
  return name;
}

std::string legend(bool with_plans) {
  std::vector<TableRow> rows;
  const auto add = [&](std::span<const Term> terms) {
    for (const Term& term : terms) rows.push_back({std::string(term.name), std::string(term.meaning)});
  };
  add(kernel_terms);
  if (with_plans) {
    add(unit_terms);
    add(order_terms);
  }
  return "\nWhat the headings mean\n" + table({{""}, {""}}, rows);
}

Json unless_empty(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json kernel_json(const KernelReport& kernel) {
  return {{"backend", to_string(kernel.backend)},
          {"lanes", kernel.lanes},
          {"min_jobs", kernel.min_jobs},
          {"plan", kernel.plan ? to_string(*kernel.plan) : ""},
          {"reason", kernel.reason},
          {"code_size", kernel.code_size},
          {"compile_ms", std::round(kernel.compile_seconds * 1e6) / 1000},
          {"fallback", unless_empty(kernel.fallback)}};
}

// The features are those that the hash was compiled with, whatever the environment says now.
runtime::Cpu cpu_of(const Hasher& hasher) {
  runtime::Cpu cpu = runtime::host_cpu();
  cpu.features = hasher.settings().kernels.machine.features;
  return cpu;
}

std::string near_miss(const Hasher& hasher) { return codegen::compression_of(hasher.spec())->near_miss; }

std::string explain_as_json(const Hasher& hasher, const std::vector<Shape>& shapes) {
  const runtime::Cpu cpu = cpu_of(hasher);
  Json all = {{"spec", hasher.text()},
              {"cpu", cpu.name},
              {"core", to_string(cpu.core)},
              {"features", names_of(cpu.features)},
              {"tuning", hasher.settings().tuned ? Json(hasher.settings().tuning) : Json()},
              {"near_miss", unless_empty(near_miss(hasher))}};
  for (const Shape& shape : shapes) {
    Json kernels = Json::array();
    for (const KernelReport& kernel : report(hasher, shape)) kernels.push_back(kernel_json(kernel));
    all["shapes"].push_back({{"shape", to_string(shape)}, {"kernels", kernels}});
  }
  return json_text(all, 2);
}

}  // namespace

std::vector<KernelReport> report(const Hasher& hasher, const Shape& shape) {
  Device* const device = hasher.settings().device;
  const bool suits_a_device = shape.kind == Shape::Kind::chain || shape.kind == Shape::Kind::search ||
                              (shape.kind == Shape::Kind::batch && !shape.has_decimal());
  if (device != nullptr && suits_a_device)
    return {device->report(*hasher.device_kernel(shape), hasher.settings().backend)};
  const bool has_messages = hasher.settings().kernels.provider.is_native;
  if (shape.kind == Shape::Kind::messages && !has_messages) return report(hasher, Shape::blocks());
  // A host that has explained `blocks` may forbid compiling, and then hash any messages.
  if (shape.kind == Shape::Kind::blocks) {
    if (has_messages) (void)hasher.ladder(Hasher::Use::messages).report();
    if (hasher.is_tree()) (void)hasher.ladder(Hasher::Use::root).report();
  }
  return hasher.ladder_for(shape)->report();
}

std::vector<Shape> usual_shapes(const spec::Spec& spec) {
  return {Shape::blocks(), Shape::whole_messages(), Shape::fixed(2 * spec.digest_size()), Shape::chain(),
          Shape::pbkdf2(spec)};
}

std::string explain_as_text(const Hasher& hasher, const std::vector<Shape>& shapes) {
  const runtime::Cpu cpu = cpu_of(hasher);
  std::string text = fmt::format("spec      {}\ncpu       {} ({} core)\nfeatures  {}\n", hasher.text(),
                                 cpu.name, to_string(cpu.core), fmt::join(names_of(cpu.features), " "));
  if (hasher.settings().tuned)
    text += fmt::format("tuning    {}\n", spec::for_terminal(hasher.settings().tuning));
  if (const std::string miss = near_miss(hasher); !miss.empty())
    text += fmt::format("near miss {}, so no SHA instructions fit\n", miss);
  bool has_plans = false;
  for (const Shape& shape : shapes) {
    const std::vector<KernelReport> kernels = report(hasher, shape);
    text += fmt::format("\n{}\n{}\n{}", shape_heading(shape), kernel_table(kernels), reason_table(kernels));
    if (const std::string order = order_table(kernels); !order.empty()) {
      text += "\n" + order;
      has_plans = true;
    }
  }
  return text + legend(has_plans);
}

}  // namespace hashjit::engine

using namespace hashjit;
using namespace hashjit::engine;

int hashjit_explain(const hashjit_hash* hash, const char* shape, hashjit_format format, hashjit_write write,
                    void* context) {
  return guarded([&] {
    const Hasher& hasher = any_hasher_of(hash);
    if (format != HASHJIT_TEXT && format != HASHJIT_JSON) refuse("format", "is no hashjit_format");
    const std::vector<codegen::Shape> shapes = shape != nullptr
                                                   ? std::vector{codegen::parse_shape(hasher.spec(), shape)}
                                                   : usual_shapes(hasher.spec());
    deliver((format == HASHJIT_JSON ? explain_as_json : explain_as_text)(hasher, shapes), write, context);
  });
}
