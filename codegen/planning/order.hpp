// Chooses the order of a plan's instructions, which the estimate can't see. fitted.hpp has the numbers.
#pragma once

#include <array>
#include <span>

#include "codegen/estimate.hpp"
#include "codegen/plan.hpp"
#include "codegen/shape.hpp"

namespace hashjit::codegen {

// The traits that a kernel must have, and those that it must lack, with a bit for each.
struct Condition {
  uint32_t has = 0, lacks = 0;

  constexpr Condition operator&(Condition other) const { return {has | other.has, lacks | other.lacks}; }
  constexpr Condition operator!() const { return {lacks, has}; }  // of a single trait
};

struct OrderRow {
  // Plan describes all of these but `reach`, which is more lead, counted in dependent instructions.
  enum Column : uint8_t { stagger, lag, lead, reach, window, slack, columns };
  std::array<int, columns> numbers;  // A negative one leaves the choice to a later row.
  Condition condition;
};

// Sets stagger, lag, lead, window and slack for `plan`'s units, width and copies, given their estimate.
void choose_order(Plan& plan, const spec::Spec& spec, const Shape& shape, const Target& target,
                  const Estimate& estimate, std::span<const OrderRow> rows);

}  // namespace hashjit::codegen
