// The same report as text and as JSON.
#include "engine/lab/explain.hpp"

#include <fmt/format.h>

#include <array>
#include <span>

#include "codegen/analysis/analyse.hpp"
#include "engine/kernels/cache.hpp"
#include "engine/lab/json_string.hpp"
#include "engine/lab/table.hpp"
#include "engine/uses/status.hpp"
#include "spec/text.hpp"
#include "spec/unicode.hpp"

namespace hashjit::engine {
namespace {

using codegen::Shape;

template <class Items, class Write>
std::string joined(const Items& items, std::string_view separator, const Write& write) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : separator).append(write(item));
  return text;
}

struct Term {
  std::string_view name, meaning;
};

constexpr auto shape_terms = std::to_array<Term>({
    {"blocks", "whole blocks of any message"},
    {"fixed", "messages of this many bytes"},
    {"chain", "a digest, hashed again and again"},
    {"pbkdf2", "PBKDF2's inner loop"},
    {"layout", "messages of this form"},
});

constexpr auto kernel_terms = std::to_array<Term>({
    {"lanes", "Hashes that one kernel, a piece of code, computes side by side"},
    {"fewest jobs", "With fewer hashes left to do, a kernel further down takes over"},
});

// These two keys of a plan say which instructions do the work.
constexpr auto unit_terms = std::to_array<Term>({
    {"rounds",
     "What computes the rounds: word is ordinary instructions, hardware is the SHA instructions, and vector "
     "is "
     "vector instructions on one lane"},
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
    {"plain", "Whether NEON does without the SHA-3 instructions that the CPU has"},
});

constexpr auto right_aligned = TableColumn::Align::right;

// It is empty where the plan lacks the key.
std::string plan_value(const KernelReport& kernel, std::string_view key) {
  for (const std::string_view setting : spec::split(kernel.plan, ',')) {
    if (setting.starts_with(std::string(key) + "=")) return std::string(setting.substr(key.size() + 1));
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

// It is empty where no kernel has a plan.
std::string order_table(const std::vector<KernelReport>& kernels) {
  std::vector<TableColumn> columns = {{"lanes", right_aligned}};
  for (const Term& term : order_terms) columns.push_back({term.name, right_aligned});
  std::vector<TableRow> rows;
  for (const KernelReport& kernel : kernels) {
    if (plan_value(kernel, "width").empty()) continue;
    TableRow row = {lanes_cell(kernel)};
    for (const Term& term : order_terms) row.push_back(plan_value(kernel, term.name));
    rows.push_back(row);
  }
  return table(columns, rows);
}

std::string shape_heading(const Shape& shape) {
  const std::string name = to_string(shape);
  for (const Term& term : shape_terms) {
    if (name.starts_with(term.name)) return fmt::format("{} ({})", name, term.meaning);
  }
  return to_string(shape);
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

std::string kernel_json(const KernelReport& kernel) {
  return fmt::format(R"(      {{"backend": "{}", "lanes": {}, "min_jobs": {}, "plan": {}, "reason": {}, )"
                     R"("code_size": {}, "compile_ms": {:.3f}, "fallback": {}}})",
                     to_string(kernel.backend), kernel.lanes, kernel.min_jobs, json_string(kernel.plan),
                     json_string(kernel.reason), kernel.code_size, kernel.compile_seconds * 1000,
                     kernel.fallback.empty() ? "null" : json_string(kernel.fallback));
}

// The features are those that the hash was compiled with, whatever the environment says now.
runtime::Cpu cpu_of(const Hasher& hasher) {
  runtime::Cpu cpu = runtime::host_cpu();
  cpu.features = hasher.settings().kernels.machine.features;
  return cpu;
}

std::string near_miss(const Hasher& hasher) { return codegen::compression_of(hasher.spec())->near_miss; }

}  // namespace

std::vector<KernelReport> report(const Hasher& hasher, const Shape& shape) {
  Device* const device = hasher.settings().device;
  if (device != nullptr && (shape.kind == Shape::Kind::chain || shape.kind == Shape::Kind::batch)) {
    return {device->report(*hasher.device_kernel(shape), hasher.settings().backend)};
  }
  // A host that has explained its shapes may forbid compiling, and a tree's long output has its own kernels.
  if (hasher.is_tree() && shape.kind == Shape::Kind::blocks) (void)hasher.ladder(Hasher::Use::root).report();
  return hasher.ladder_for(shape)->report();
}

std::vector<Shape> usual_shapes(const spec::Spec& spec) {
  return {Shape::blocks(), Shape::fixed(2 * spec.digest_size()), Shape::chain(), Shape::pbkdf2(spec)};
}

std::string explain_as_text(const Hasher& hasher, const std::vector<Shape>& shapes) {
  const runtime::Cpu cpu = cpu_of(hasher);
  std::string text =
      fmt::format("spec      {}\ncpu       {} ({} core)\nfeatures  {}\n", hasher.text(), cpu.name,
                  to_string(cpu.core), joined(names_of(cpu.features), " ", [](auto name) { return name; }));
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

std::string explain_as_json(const Hasher& hasher, const std::vector<Shape>& shapes) {
  const runtime::Cpu cpu = cpu_of(hasher);
  const auto shape_json = [&](const Shape& shape) {
    return fmt::format("    {{\"shape\": {}, \"kernels\": [\n{}\n    ]}}", json_string(to_string(shape)),
                       joined(report(hasher, shape), ",\n", kernel_json));
  };
  const std::string miss = near_miss(hasher);
  return fmt::format(
      "{{\n  \"spec\": {},\n  \"cpu\": {},\n  \"core\": \"{}\",\n  \"features\": [{}],\n  \"tuning\": {},\n  "
      "\"near_miss\": {},\n  \"shapes\": [\n{}\n  ]\n}}\n",
      json_string(hasher.text()), json_string(cpu.name), to_string(cpu.core),
      joined(names_of(cpu.features), ", ", json_string),
      hasher.settings().tuned ? json_string(hasher.settings().tuning) : "null",
      miss.empty() ? "null" : json_string(miss), joined(shapes, ",\n", shape_json));
}

}  // namespace hashjit::engine

using namespace hashjit;
using namespace hashjit::engine;

int hashjit_explain(const hashjit_hash* hash, const char* shape, hashjit_format format, hashjit_write write,
                    void* context) {
  return guarded([&] {
    const Hasher& hasher = hasher_of(hash);
    if (format != HASHJIT_TEXT && format != HASHJIT_JSON) refuse("format", "is no hashjit_format");
    const std::vector<codegen::Shape> shapes = shape != nullptr
                                                   ? std::vector{codegen::parse_shape(hasher.spec(), shape)}
                                                   : usual_shapes(hasher.spec());
    deliver((format == HASHJIT_JSON ? explain_as_json : explain_as_text)(hasher, shapes), write, context);
  });
}
