// Checks that a program obeys the rules of the IR, and that a pass has kept its promises.
#pragma once

#include <string_view>

#include "codegen/abilities.hpp"
#include "codegen/ir/program.hpp"
#include "codegen/plan.hpp"

namespace hashjit::codegen {

// What the passes know of the kernel that they work for.
struct PassContext {
  Plan plan;
  Abilities word, packed;  // what the target can do to values of each type

  [[nodiscard]] const Abilities& abilities(Type type) const { return type == Type::word ? word : packed; }
};

// A set of the properties below, joined by `|`. A well-formed program may have or lack each of them.
using Promises = unsigned;

namespace promise {
// Every node runs in the earliest phase that its arguments allow.
inline constexpr Promises hoisted = 1U << 0;
// No `sigma` is left, and each `logic` is one instruction of the target.
inline constexpr Promises target_ops = 1U << 1;
// The prologue keeps at most max_kept_bytes for the loop, or else it doesn't read the input.
inline constexpr Promises small_prologue = 1U << 2;
}  // namespace promise

// Throws std::logic_error at the first broken rule or promise, and names it, the node and the pass.
void verify(const Program& program, std::string_view pass, Promises promises, const PassContext& context);

// Whether the compiler calls `verify` after each pass: only in a build with tests, under HASHJIT_STRICT=1.
bool verifies_passes();

}  // namespace hashjit::codegen
