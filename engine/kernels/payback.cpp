// Compiling takes about a microsecond for each operation of a block, and portable code loses a part of a
// nanosecond on each. The quotient depends on what runs in the kernel's place, and on what the kernel gains.
#include "engine/kernels/payback.hpp"

namespace hashjit::engine {
namespace {

constexpr Payback over_interpreter = {.one_lane = 1024, .lanes = 65536};
// One lane gains a quarter of the time. Lanes gain nearly all of it, but take longer to plan and to compile.
constexpr Payback over_plain_code = {.one_lane = 57344, .lanes = 57344};
// One message fills a tree's lanes, which are then one kernel and not two.
constexpr Payback over_a_plain_tree = {.one_lane = over_plain_code.one_lane, .lanes = 36864};
// The SHA instructions make a short kernel that gains most of the time, and leave little for lanes to gain.
constexpr Payback by_sha_instructions = {.one_lane = 8192, .lanes = 196608};

bool has_sha_instructions(const spec::Spec& spec, const codegen::Target& machine) {
  using enum codegen::Feature;
  if (spec.family != spec::Family::sha1 && spec.family != spec::Family::sha2) return false;
  return spec.word_bits == 32 ? machine.has(sha_ni) || machine.has(arm_sha) : machine.has(arm_sha512);
}

}  // namespace

Payback payback_of(const spec::Spec& spec, const codegen::Target& machine, size_t blocks) {
  // Starting the compiler and starting a block each take as long as so many operations.
  constexpr uint64_t to_start_compiling = 384, to_start_a_block = 64, in_a_standard_hash = 1536;
  const uint64_t operations = spec.interpreter ? spec::primitive_of(spec)->nodes.size() : in_a_standard_hash;
  const uint64_t compiled = to_start_compiling + blocks * operations, run = to_start_a_block + operations;
  const Payback usual = spec.interpreter                                      ? over_interpreter
                        : spec.mode().kind() == spec::Mode::Kind::blake3_tree ? over_a_plain_tree
                        : has_sha_instructions(spec, machine)                 ? by_sha_instructions
                                                                              : over_plain_code;
  return {usual.one_lane * compiled / run, usual.lanes * compiled / run};
}

}  // namespace hashjit::engine
