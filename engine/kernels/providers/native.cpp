// Joins the planner, the compiler and executable memory.
#include "engine/kernels/providers/native.hpp"

#include "runtime/executable.hpp"

namespace hashjit::engine {
namespace {

std::string native_obstacle(const codegen::Target& machine, Backend backend, const spec::Spec* spec) {
  return spec != nullptr ? obstacle(machine, backend, *spec) : obstacle(machine, backend);
}

std::vector<Choice> native_plans(const spec::Spec& spec, const codegen::Shape& shape,
                                 const KernelSettings& settings) {
  return tuned_ladder(settings.tuned_plans, spec, shape, settings.machine, settings.backend, settings.lanes);
}

codegen::Code compile_native(const spec::Spec& spec, const codegen::Shape& shape, const Choice& choice,
                             codegen::Extras extras) {
  return codegen::compile(spec, shape, choice.plan, choice.target, extras);
}

}  // namespace

constinit const Provider native_provider = {.obstacle = native_obstacle,
                                            .plans = native_plans,
                                            .compile = compile_native,
                                            .generate = generate_native,
                                            .is_native = true};

Generated make_callable(const codegen::Code& code) {
  const auto pages = std::make_shared<const runtime::Executable>(code.bytes);
  constexpr size_t call_overhead = 256;  // return addresses, saved registers, and a frame's alignment
  return {pages->entry<codegen::KernelFunction>(), pages, code.code_size, code.frame_size + call_overhead};
}

Generated generate_native(const spec::Spec& spec, const codegen::Shape& shape, const Choice& choice,
                          codegen::Extras extras) {
  return make_callable(compile_native(spec, shape, choice, extras));
}

}  // namespace hashjit::engine
