// Chooses the order of a plan's instructions, which the estimate can't see.
#pragma once

#include "codegen/estimate.hpp"
#include "codegen/plan.hpp"
#include "codegen/shape.hpp"
#include "codegen/target.hpp"
#include "spec/spec.hpp"

namespace hashjit::codegen {

// Sets stagger, lag, lead, window and slack for `plan`'s units, width and copies, given their estimate.
void choose_order(Plan& plan, const spec::Spec& spec, const Shape& shape, const Target& target,
                  const Estimate& estimate);

}  // namespace hashjit::codegen
