// The ways in which OpenCL C is written for a GPU, and differs from C11. bench/gpu_counts.py shows their
// worth.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "codegen/outputs/common.hpp"

namespace hashjit::codegen {

// Names the helper that does a load or a store of a little-endian word.
std::string word_accessor(std::string_view prefix, const Program& program, const Node& access);

// Defines the accessors that the program needs.
void write_word_accessors(Text& text, std::string_view prefix, const Program& program);

// Defines the helper `PREFIX_swap`.
void write_permuting_swap(Text& text, std::string_view prefix, unsigned word_bits);

// Defines the helper `PREFIX_rotr` for words of 64 bits.
void write_wide_rotation(Text& text, std::string_view prefix);

// Marks the additions that go to the multiplier.
std::vector<bool> additions_for_multiplier(const Program& program);

}  // namespace hashjit::codegen
