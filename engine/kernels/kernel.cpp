// The calls that need more than a jump into generated code.
#include "engine/kernels/kernel.hpp"

#include <span>
#include <utility>

#include "engine/kernels/providers/portable.hpp"
#include "runtime/memory.hpp"
#include "runtime/traces.hpp"
#include "spec/interpreter.hpp"

namespace hashjit::engine {
namespace {

// The interpreter's words lie on the stack, and the frames of what it calls lie below them.
size_t portable_stack(const spec::Spec& spec) {
  constexpr size_t frames = 8192, for_lanes = 8192;
  return frames + (spec.interpreter ? spec::max_live_words * spec.word_size() + for_lanes : 0);
}

void mark_outputs(const KernelKey& key, std::span<const codegen::Lane> lanes, uint64_t count) {
  const codegen::Region output = codegen::regions_of(key.spec, key.shape).output;
  const size_t stride = output.stride(lanes.size());
  for (const codegen::Lane& lane : lanes) {
    for (uint64_t i = 0; i < (stride != 0 ? count : 1); ++i)
      runtime::mark_written(lane.output + i * stride, output.size);
  }
}

}  // namespace

Kernel::Kernel(const KernelKey& key, KernelReport report, Generated code)
    : report_(std::move(report)),
      code_(std::move(code)),
      key_(&key),
      needs_marking_(runtime::writes_need_marking()) {
  if (needs_marking_) return;
  if (!key.wipe) direct_ = code_.function;
  if (key.wipe && key.settings.provider.is_native) self_wiping_ = code_.function;
}

Kernel::Kernel(KernelReport report, Routine routine)
    : report_(std::move(report)), routine_(std::move(routine)) {}

[[gnu::flatten]] void Kernel::run_indirectly(const codegen::Lane* lanes, uint64_t count) const {
  if (self_wiping_ == nullptr) return run_slowly(lanes, count);
  runtime::without_signal_traces(code_.stack_size, [&] { call_generated(self_wiping_, lanes, count); });
}

[[gnu::noinline]] void Kernel::run_slowly(const codegen::Lane* lanes, uint64_t count) const {
  if (routine_) return routine_(lanes, count);
  const KernelKey& key = *key_;
  const auto run = [&] {
    portable() ? run_portably(key.spec, key.shape, lanes, report_.lanes, count)
               : call_generated(code_.function, lanes, count);
  };
  if (!key.wipe) {
    run();
  } else {
    constexpr size_t calling_frames = 512;
    runtime::without_traces(portable() ? portable_stack(key.spec) : code_.stack_size + calling_frames, run);
  }
  if (needs_marking_) mark_outputs(key, {lanes, report_.lanes}, count);
}

bool KernelKey::operator==(const KernelKey& other) const {
  return wipe == other.wipe && device == other.device && shape == other.shape && settings == other.settings &&
         spec::same_function(spec, other.spec);
}

}  // namespace hashjit::engine
