// Plans for LLVM, and places its code as our own is placed. Only orc.cpp needs LLVM itself.
#include "engine/kernels/providers/llvm.hpp"

#include <fmt/format.h>

#include "codegen/outputs/outputs.hpp"
#include "engine/kernels/providers/native.hpp"
#include "runtime/locks.hpp"

namespace hashjit::engine {

#ifndef HASHJIT_LLVM
void load_llvm() { throw codegen::Unsupported("it is not built in; configure with -DHASHJIT_LLVM=ON"); }
codegen::Code compile_with_orc(const std::string& /*module*/, const codegen::Target& /*target*/) {
  load_llvm();
  return {};
}
#endif

std::string llvm_obstacle() {
  const runtime::ForkDelay fork_delay;
  try {
    load_llvm();
    return "";
  } catch (const codegen::Unsupported& obstacle) {
    return obstacle.what();
  }
}

std::vector<Choice> llvm_ladder(const spec::Spec& spec, const codegen::Shape& shape,
                                const codegen::Target& machine, unsigned max_lanes) {
  Backend widest = Backend::scalar;
  for (const Backend vector : {Backend::sse, Backend::avx, Backend::avx2, Backend::avx512, Backend::neon}) {
    if (obstacle(machine, vector).empty()) widest = vector;
  }
  std::vector<Choice> choices = ladder(spec, shape, machine, widest, max_lanes);
  for (Choice& choice : choices) {
    choice.backend = Backend::llvm;
    choice.plan = {.width = choice.plan.width, .copies = choice.plan.copies};
    choice.reason = fmt::format("the lanes of the backend {}, compiled by LLVM", to_string(widest));
  }
  return choices;
}

codegen::Code compile_with_llvm(const spec::Spec& spec, const codegen::Shape& shape, const Choice& choice,
                                codegen::Extras /*extras*/) {
  return codegen::within_max_frame([&](codegen::Sharing sharing) {
    const std::string module = codegen::emit_llvm(spec, shape, choice.plan, sharing);
    const runtime::ForkDelay fork_delay;  // LLVM has locks of its own
    return compile_with_orc(module, choice.target);
  });
}

Generated generate_with_llvm(const spec::Spec& spec, const codegen::Shape& shape, const Choice& choice,
                             codegen::Extras /*extras*/) {
  return make_callable(compile_with_llvm(spec, shape, choice));
}

constinit const Provider llvm_provider = {
    .obstacle = [](const codegen::Target&, Backend, const spec::Spec*) { return llvm_obstacle(); },
    .plans =
        [](const spec::Spec& spec, const codegen::Shape& shape, const KernelSettings& settings) {
          return llvm_ladder(spec, shape, settings.machine, settings.lanes);
        },
    .compile = compile_with_llvm,
    .generate = generate_with_llvm};

}  // namespace hashjit::engine
