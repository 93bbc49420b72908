// Every spec in plain C++. The families share no round code with the compiler or with their own programs, so
// that they can judge both. Any other program is interpreted.
// No branch or address here depends on a message or a state.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spec/spec.hpp"
#include "spec/words.hpp"

namespace hashjit::spec {

// States are `state_size()` bytes: every word, in the hash's byte order. Nothing here allocates
// but `trace`.
void initial_state(const Spec& spec, uint8_t* state);
void compress(const Spec& spec, uint8_t* state, const uint8_t* blocks, size_t count);

// Hashes `rest` and Merkle-Damgard's padding onto `state`, which has taken `bytes_before` bytes in whole
// blocks.
void finish(const Spec& spec, uint8_t* state, uint64_t bytes_before, std::span<const uint8_t> rest);

// Writes the leftmost `digest_bits` of a state as `digest_size()` bytes.
void truncate(const Spec& spec, const uint8_t* state, uint8_t* digest);

struct Round {
  std::vector<uint64_t> schedule;   // the message word taken; RIPEMD has one for each line
  std::vector<uint64_t> variables;  // after the round; RIPEMD's left line first
};
std::vector<Round> trace(const Spec& spec, const uint8_t* state, const uint8_t* block);

}  // namespace hashjit::spec
