// Each rule asks for a property of the hash, the plan or the core. Its numbers won searches on Zen 3, Zen 5
// and Skylake-SP, and `hashjit tune` tries their neighbours.
#include "codegen/planning/order.hpp"

#include <algorithm>
#include <cmath>

#include "codegen/abilities.hpp"
#include "codegen/analysis/analyse.hpp"
#include "codegen/lower/unit.hpp"

namespace hashjit::codegen {
namespace {

struct Traits {
  bool has_schedule;  // Message words are computed, and not only read.
  bool reads_blocks, reads_input;
  bool has_unlike_blocks;  // Some have more of their schedule folded away than others.
  double round_steps;      // the dependent instructions in a round
  bool has_large_rounds;   // Their own temporaries leave few registers for work that starts early.
  bool has_32_registers;
  bool is_narrow_core;  // Its issue width limits one lane, more than latency does.
  bool is_wide_core;    // It looks so far ahead by itself that an early start only costs registers.
};

void order_hardware(Plan& plan, const Traits& job, const Timing& rounds) {
  const bool waits_for_rounds = rounds.port_cycles > 1;  // Their port is the limit, and the others have time.
  plan.lag = plan.copies > 1 ? 1 : 0;
  // While every copy's schedule fits in registers, it may as well run far ahead.
  if (plan.copies <= 2 || job.has_32_registers) {
    plan.lead = 8;
    if (plan.copies == 2 && waits_for_rounds && job.is_wide_core)
      plan.lead = 12, plan.window = 16, plan.slack = 1;
    return;
  }
  if (waits_for_rounds) return;
  // Unlike phases share the ports best.
  plan.stagger = !job.reads_blocks && (job.has_unlike_blocks || plan.copies == 3);
  plan.lead = plan.stagger ? 5 : 4;
  plan.lag = plan.stagger ? 3 : job.reads_blocks ? 2 : 5;
}

// For one lane, where the count of instructions sets the speed. An early start costs copies and spills.
void order_few_instructions(Plan& plan, const Traits& job) {
  const bool is_packed = plan.schedule_unit() == Unit::packed;
  if (plan.rounds_unit() == Unit::vector) {
    plan.lead = is_packed ? 8 : 0;
    return;
  }
  plan.lead = is_packed ? 12 : 0;
  plan.window = job.has_schedule ? 32 : 0;
  plan.slack = !job.has_schedule ? 0 : is_packed ? 6 : 1;
}

void order_words(Plan& plan, const Traits& job) {
  if (plan.schedule_unit() == Unit::packed) {
    plan.lead = job.is_wide_core ? 12 : 8;
    plan.window = 64;
    plan.slack = job.is_wide_core || job.has_32_registers ? 1 : 6;
    if (job.has_large_rounds && plan.slack > 3) plan.window = 32, plan.slack = 3;
    return;
  }
  if (job.is_wide_core && (job.has_32_registers || !job.has_schedule)) {
    plan.lead = job.has_schedule ? 12 : 0;
    plan.lag = plan.copies == 1 ? 0 : plan.width > 1 ? 3 : 1;
    return;
  }
  constexpr double message_word_steps = 7;
  plan.lead = job.has_schedule ? static_cast<unsigned>(std::round(message_word_steps / job.round_steps)) : 0;
  // One copy's transposes overlap the other's rounds.
  plan.lag = job.reads_input && plan.copies > 1 && job.has_32_registers ? 5 : 0;
  // With sixteen registers, a schedule of sixteen words already spills, so little can start early.
  const bool is_crowded = job.has_schedule && !job.has_32_registers;
  plan.window = is_crowded || job.has_32_registers || plan.width == 1 ? 48 : 16;
  plan.slack = is_crowded ? 1 : job.has_32_registers || plan.width == 1 ? 4 : 3;
  // Large rounds leave no register at all, and their message words take long to make.
  if (is_crowded && job.has_large_rounds && plan.width > 1) plan.lead = 3, plan.window = 16, plan.slack = 0;
}

// For rounds that are several independent chains.
void order_parallel_chains(Plan& plan, const Traits& job) {
  // The window must reach across several of the chains. Lanes have them side by side already, and then those
  // take all of sixteen registers.
  if (plan.width == 1 || !job.has_32_registers) plan.window = 96;
  if (!job.has_32_registers) plan.slack = plan.width == 1 ? 7 : 0;
  // A copy's last round and its next transposes wait for each other, and the other copy fills that gap.
  if (plan.width > 1 && plan.copies == 2 && job.has_32_registers)
    plan.stagger = true, plan.lag = 0, plan.window = 16, plan.slack = 2;
}

}  // namespace

void choose_order(Plan& plan, const spec::Spec& spec, const Shape& shape, const Target& target,
                  const Estimate& estimate) {
  using Kind = Shape::Kind;
  const auto compression = compression_of(spec);
  const size_t blocks = block_count(spec, shape);
  const int step_cycles = abilities_of(target, plan.words_in_vectors()).latency;
  // The inputs, and one operation for each output, belong to no round.
  const size_t outside_rounds = 2 * spec.iv.size() + spec.block_size() / spec.word_size();
  const size_t operations = std::max(compression->graph.nodes.size(), outside_rounds) - outside_rounds;
  constexpr size_t most_in_a_small_round = 20;
  const Traits job = {
      .has_schedule = compression->has_schedule,
      .reads_blocks = shape.kind == Kind::blocks,
      .reads_input = shape.kind == Kind::blocks || shape.kind == Kind::batch,
      .has_unlike_blocks = blocks > 1 && shape.kind != Kind::pbkdf2,
      .round_steps =
          std::max(estimate.path_cycles / step_cycles / static_cast<double>(spec.rounds * blocks), 1.0),
      .has_large_rounds = operations > most_in_a_small_round * spec.rounds,
      .has_32_registers = target.arch == Arch::aarch64 || (plan.width > 1 && target.has(Feature::avx512)),
      .is_narrow_core = target.arch == Arch::x86_64 && model_of(target).issue_width <= 4,
      .is_wide_core = model_of(target).issue_width >= 8};
  if (plan.is_relay()) return;  // It sets its own.
  if (plan.rounds_unit() == Unit::hardware)
    return order_hardware(plan, job,
                          timings_of(target, 0)[find_unit(*compression, target.arch)->rounds_work]);
  if (plan.rounds_unit() == Unit::vector || (job.is_narrow_core && plan.lanes() == 1))
    return order_few_instructions(plan, job);
  order_words(plan, job);
  const OrderByDepth& chains = compression->by_depth;
  if (plan.width == 1 ? !chains.places.empty() : chains.suits(vector_registers(target)))
    order_parallel_chains(plan, job);
}

}  // namespace hashjit::codegen
