#include "codegen/planning/order.hpp"

#include <algorithm>
#include <cmath>

#include "codegen/abilities.hpp"
#include "codegen/analysis/compression.hpp"
#include "codegen/lower/unit.hpp"

namespace hashjit::codegen {
namespace {

uint32_t traits_of(const Plan& plan, const spec::Spec& spec, const Shape& shape, const Target& target) {
  using namespace fitted;
  using Kind = Shape::Kind;
  const auto hash = compression_of(spec);
  const HardwareUnit* unit = plan.rounds_unit() == Unit::hardware ? find_unit(*hash, target.arch) : nullptr;
  const bool has_32_registers =
      target.arch == Arch::aarch64 || (plan.width > 1 && target.has(Feature::avx512));
  // The inputs, and one operation for each output, belong to no round.
  const size_t outside_rounds = 2 * spec.iv.size() + spec.block_size() / spec.word_size();

  uint32_t traits = 0;
  const auto note = [&](Condition trait, bool holds) { traits |= holds ? trait.has : 0; };
  note(hardware, unit != nullptr);
  note(slow_port, unit != nullptr && timings_of(target, 0)[unit->rounds_work].port_cycles > 1);
  note(vector_rounds, plan.rounds_unit() == Unit::vector);
  note(packed, plan.schedule_unit() == Unit::packed);
  note(in_lanes, plan.width > 1);
  note(one_copy, plan.copies == 1);
  note(two_copies, plan.copies == 2);
  note(three_copies, plan.copies == 3);
  note(looped, plan.loop != 0);
  note(reads_blocks, shape.reads_blocks());
  note(ends_messages, shape.kind == Kind::messages);
  note(reads_input, shape.reads_blocks() || shape.kind == Kind::batch);
  note(unlike_blocks, block_count(spec, shape) > 1 && shape.kind != Kind::pbkdf2);
  note(schedule, hash->has_schedule);
  note(large_rounds, hash->graph.nodes.size() > outside_rounds + small_round_operations * spec.rounds);
  note(chains,
       plan.width == 1 ? !hash->by_depth.places.empty() : hash->by_depth.suits(vector_registers(target)));
  note(many_registers, has_32_registers);
  note(crowded, hash->has_schedule && !has_32_registers);
  note(narrow_core, target.arch == Arch::x86_64 && model_of(target).issue_width <= narrow_issue_width);
  note(wide_core, model_of(target).issue_width >= wide_issue_width);
  return traits;
}

}  // namespace

void choose_order(Plan& plan, const spec::Spec& spec, const Shape& shape, const Target& target,
                  const Estimate& estimate, std::span<const OrderRow> rows) {
  if (plan.is_relay()) return;  // A relay sets its own order.
  const uint32_t traits = traits_of(plan, spec, shape, target);
  const auto holds = [&](Condition all) { return (all.has & ~traits) == 0 && (all.lacks & traits) == 0; };
  const auto number = [&](OrderRow::Column column) -> unsigned {
    for (const auto& [numbers, condition] : rows) {
      if (holds(condition) && numbers[column] >= 0) return numbers[column];
    }
    return 0;
  };
  const double steps = estimate.path_cycles / abilities_of(target, plan.words_in_vectors()).latency;
  const double round_steps =
      std::max(steps / static_cast<double>(spec.rounds * block_count(spec, shape)), 1.0);
  plan.split = estimate.waits && holds(fitted::schedule & !fitted::hardware);
  plan.stagger = number(OrderRow::stagger) != 0;
  plan.lag = number(OrderRow::lag);
  plan.lead =
      number(OrderRow::lead) + static_cast<unsigned>(std::round(number(OrderRow::reach) / round_steps));
  plan.window = number(OrderRow::window);
  plan.slack = number(OrderRow::slack);
}

}  // namespace hashjit::codegen
