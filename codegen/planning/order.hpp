// Chooses the order of a plan's instructions, which the estimate can't see. fitted.hpp has the numbers.
#pragma once

#include <span>

#include "codegen/estimate.hpp"
#include "codegen/plan.hpp"
#include "codegen/planning/fitted.hpp"
#include "codegen/shape.hpp"

namespace hashjit::codegen {

// Sets split, stagger, lag, lead, window and slack for `plan`'s units, width and copies, given their
// estimate.
void choose_order(Plan& plan, const spec::Spec& spec, const Shape& shape, const Target& target,
                  const Estimate& estimate, std::span<const OrderRow> rows);

}  // namespace hashjit::codegen
