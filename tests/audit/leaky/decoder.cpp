// Takes the place of the AArch64 decoder at link time. The first kernel that it reads branches on a secret,
// and the others only return.
#include <utility>

#include "codegen/audit/instruction.hpp"

namespace hashjit::audit {
namespace {

constexpr Place link_register = 30, stack_pointer = 31;

Instruction decode(std::span<const uint8_t> /*code*/) {
  static bool is_first = true;
  return {.size = 4,
          .flow = Instruction::Flow::leave,
          .condition = std::exchange(is_first, false) ? only(vectors) : 0,
          .destination = link_register};
}

std::string text(std::span<const uint8_t> /*code*/, size_t /*offset*/) { return "planted"; }

}  // namespace

constexpr Decoder a64_decoder = {decode, text, 0, 1, stack_pointer, link_register};

}  // namespace hashjit::audit
