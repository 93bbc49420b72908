// Puts a mode's own work around a program's primitive, so that nothing after this knows of counters or rates.
#pragma once

#include <cstdint>
#include <vector>

#include "spec/mode.hpp"
#include "spec/primitive.hpp"

namespace hashjit::spec {

// The result takes a state, with its mode words, and a block, and gives the next state, with no extra
// words.
Primitive block_function(Primitive primitive, const Mode& mode);

// A tree's block function with all sixteen words of output. They replace a state whose last four are ignored.
Primitive root_function(const Primitive& primitive, const Mode& mode);

// The block function of a finishing step, which ignores the block and leaves the mode words as they are.
Primitive finishing_function(const Primitive& primitive, const Mode& mode);

// The mode words of a message that has not begun.
std::vector<uint64_t> first_mode_words(const Mode& mode);

}  // namespace hashjit::spec
