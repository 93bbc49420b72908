// Every spec with no kernel: a standard hash by the C++ that the build made of it, and any other interpreted.
// No branch or address here depends on a message or a state.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "spec/spec.hpp"
#include "spec/words.hpp"

namespace hashjit::spec {

// States are `state_size()` bytes: every word, in the hash's byte order. Nothing here allocates
// but `trace`.
void initial_state(const Spec& spec, uint8_t* state);
void compress(const Spec& spec, uint8_t* state, const uint8_t* blocks, size_t count);

struct Round {
  std::vector<uint64_t> schedule;   // the message word taken; RIPEMD has one for each line
  std::vector<uint64_t> variables;  // after the round; RIPEMD's left line first
};
std::vector<Round> trace(const Spec& spec, const uint8_t* state, const uint8_t* block);

}  // namespace hashjit::spec
