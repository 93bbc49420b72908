// Finds the model of each core.
#include <algorithm>

#include "codegen/cores/arm.hpp"
#include "codegen/cores/model.hpp"
#include "codegen/cores/x86.hpp"

namespace hashjit::codegen {
namespace {

void copy_rows(const CoreModel& core, size_t vector_bytes, Timings& timings) {
  if (core.predecessor != nullptr) copy_rows(*core.predecessor, vector_bytes, timings);
  for (const Timing& row : core.timings) {
    if (row.bytes <= vector_bytes) timings[row.work] = row;
  }
}

}  // namespace

const CoreModel& model_of(const Target& target) {
  using runtime::Core;
  switch (target.core) {
    case Core::zen2: return zen2::model;
    case Core::zen3: return zen3::model;
    case Core::zen4: return zen4::model;
    case Core::zen5: return zen5::model;
    case Core::zen5_laptop: return zen5::laptop_model;
    case Core::before_skylake:
    case Core::skylake: return skylake::model;
    case Core::ice_lake: return ice_lake::model;
    case Core::golden_cove: return golden_cove::model;
    case Core::intel_small: return gracemont::model;
    case Core::cortex_a:
    case Core::neoverse_n: return neoverse_n1::model;
    case Core::cortex_x:
    case Core::neoverse_v: return neoverse_v1::model;
    case Core::neoverse_v3: return neoverse_v3::model;
    case Core::apple: return apple::model;
    case Core::unknown: break;
  }
  return target.arch == Arch::x86_64 ? unknown_x86::model : unknown_arm::model;
}

Timings timings_of(const Target& target, size_t vector_bytes) {
  const CoreModel& core = model_of(target);
  Timings timings;
  copy_rows(model_of({.arch = target.arch}), vector_bytes, timings);
  copy_rows(core, vector_bytes, timings);
  for (const Work work : {Work::vector, Work::vector_logic, Work::vector_shift, Work::vector_rotate,
                          Work::vector_load, Work::shuffle, Work::store})
    timings[work].port_cycles *= std::max<size_t>(vector_bytes / core.pipe_bytes, 1);
  return timings;
}

}  // namespace hashjit::codegen
