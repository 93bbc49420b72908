// The same report as text and as JSON.
#include "engine/uses/explain.hpp"

#include <fmt/format.h>

#include "codegen/analysis/analyse.hpp"
#include "engine/kernels/cache.hpp"
#include "engine/uses/json_string.hpp"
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

std::string kernel_text(const KernelReport& kernel) {
  std::string text = fmt::format("  {}, {} {}", to_string(kernel.backend), kernel.lanes,
                                 kernel.lanes == 1 ? "lane" : "lanes");
  if (kernel.min_jobs > 1) text += fmt::format(", for {} jobs or more", kernel.min_jobs);
  if (kernel.on_device) {
    text =
        fmt::format("  {}: compiled in {:.2f} ms", to_string(kernel.backend), kernel.compile_seconds * 1000);
  } else if (kernel.code_size != 0) {
    text += fmt::format(": {} bytes of code, compiled in {:.2f} ms\n    plan      {}", kernel.code_size,
                        kernel.compile_seconds * 1000, kernel.plan);
  }
  text += fmt::format("\n    reason    {}\n", kernel.reason);
  return kernel.fallback.empty()
             ? text
             : text + fmt::format("    fallback  {}\n", spec::for_terminal(kernel.fallback));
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
  return hasher.ladder_for(shape, shape.kind == Shape::Kind::pbkdf2)->report();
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
  for (const Shape& shape : shapes) {
    text += fmt::format("\n{}\n{}", to_string(shape), joined(report(hasher, shape), "", kernel_text));
  }
  return text;
}

std::string explain_as_json(const Hasher& hasher, const std::vector<Shape>& shapes) {
  const runtime::Cpu cpu = cpu_of(hasher);
  const auto shape_json = [&](const Shape& shape) {
    return fmt::format("    {{\"shape\": {}, \"kernels\": [\n{}\n    ]}}", json_string(to_string(shape)),
                       joined(report(hasher, shape), ",\n", kernel_json));
  };
  return fmt::format(
      "{{\n  \"spec\": {},\n  \"cpu\": {},\n  \"core\": \"{}\",\n  \"features\": [{}],\n  \"tuning\": {},\n  "
      "\"near_miss\": {},\n  \"shapes\": [\n{}\n  ]\n}}\n",
      json_string(hasher.text()), json_string(cpu.name), to_string(cpu.core),
      joined(names_of(cpu.features), ", ", json_string),
      hasher.settings().tuned ? json_string(hasher.settings().tuning) : "null",
      near_miss(hasher).empty() ? "null" : json_string(near_miss(hasher)), joined(shapes, ",\n", shape_json));
}

}  // namespace hashjit::engine
