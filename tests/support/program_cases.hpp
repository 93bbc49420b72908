// Seeded kernels of random programs.
#pragma once

#include <algorithm>
#include <array>
#include <string>

#include "tests/support/kernel_cases.hpp"
#include "tests/support/random_program.hpp"

namespace hashjit::test {

inline std::string random_program(Random& random) {
  return program_text(random.between(0, program_count() - 1));
}

// Any shape that the compiler unrolls, which small blocks make rare among layouts.
inline KernelCase program_with_shape(Random& random, const codegen::Target& target = {}) {
  KernelCase found{.target = target, .source = random_program(random)};
  found.spec = spec::parse(found.source);
  do {
    found.shape = random_shape(random, found.spec);
  } while (codegen::block_count(found.spec, found.shape) > 6);
  return found;
}

// With a random plan that compiles for the target.
inline KernelCase random_program_case(Random& random, const codegen::Target& target) {
  KernelCase found = program_with_shape(random, target);
  do {
    found.plan = random_plan(random, found.spec);
  } while (!found.compiles());
  return found;
}

// A random family, program or hash of the catalogue, so that every mode comes up.
inline KernelCase random_messages_case(Random& random, const codegen::Target& target) {
  constexpr std::array names = {"sha3-256", "shake128,digest_bits=509", "ascon-hash256", "blake2b",
                                "blake2s",  "blake3,digest_bits=100",   "sha256",        "sha1"};
  KernelCase found{.shape = codegen::Shape::whole_messages(), .target = target};
  do {
    found.source = random.one_in(3)   ? random_spec(random, {.max_rounds = 70})
                   : random.one_in(2) ? random_program(random)
                                      : names[random.between(0, names.size() - 1)];
    found.spec = spec::parse(found.source);
    found.plan = random_plan(random, found.spec);
    found.plan.copies = std::min(found.plan.copies, 2U);
    found.plan.loop = random.between(0, 2);
  } while (!found.compiles());
  return found;
}

// Whether the plan's `loop` finds anything to roll.
inline bool has_loop_of_rounds(KernelCase kernel) {
  const codegen::Code rolled = kernel.compile();
  kernel.plan.loop = 0;
  return rolled.bytes != kernel.compile().bytes;
}

// Few random programs have rounds that repeat, so this also draws hashes of the catalogue, until one rolls.
inline KernelCase random_loop_case(Random& random, const codegen::Target& target) {
  constexpr std::array sponges = {"sha3-256", "shake128", "keccak512", "ascon-hash256"};
  constexpr std::array scheduled = {"sha256", "sha512", "sm3"};
  KernelCase found{.target = target};
  const bool has_schedule = random.one_in(2);
  do {
    if (!has_schedule && random.one_in(2)) {
      found = random_program_case(random, target);
    } else {
      found.source = has_schedule ? scheduled[random.between(0, scheduled.size() - 1)]
                                  : sponges[random.between(0, sponges.size() - 1)];
      found.source +=
          ",rounds=" + std::to_string(has_schedule ? random.between(50, 90) : random.between(8, 14));
      found.spec = spec::parse(found.source);
      found.shape = random_shape(random, found.spec);
      found.plan = random_plan(random, found.spec);
    }
    found.plan.copies = std::min(found.plan.copies, 2U);
    found.plan.lag %= 3;
    found.plan.loop = has_schedule ? 16 : random.between(1, 3);
  } while (codegen::block_count(found.spec, found.shape) > 6 || !found.compiles() ||
           !has_loop_of_rounds(found));
  return found;
}

// Few programs have SHA-256's rounds, so this draws until one does.
inline KernelCase random_program_relay(Random& random) {
  while (true) {
    KernelCase found = program_with_shape(random, relay_target);
    found.plan = random_relay_plan(random, found.shape);
    if (found.compiles()) return found;
  }
}

}  // namespace hashjit::test
