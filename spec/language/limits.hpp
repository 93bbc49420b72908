// A program is untrusted text. These limits bound the time, memory and stack that running one takes, and
// docs/programs.md states them. spec.hpp limits the text, the rounds, the state and the block, and
// primitive.hpp the graph.
#pragma once

#include <cstddef>

namespace hashjit::spec::language {

inline constexpr size_t max_name_length = 64;

// Only these two cost native stack, of which a caller may have just 128 KiB. Python stops at 20 loops.
inline constexpr size_t max_block_depth = 16;
inline constexpr size_t max_expression_depth = 48;

inline constexpr size_t max_call_depth = 64;
inline constexpr size_t max_steps = 4'000'000;
inline constexpr size_t max_list_length = 65536;
inline constexpr size_t max_memory = size_t{32} << 20;  // bytes, of every list and number ever made

inline constexpr size_t max_digest_bits = 512;

inline constexpr size_t max_parameters = 64;
inline constexpr size_t max_parameter_words = 2048;

inline constexpr size_t max_arguments = 16, max_argument_size = 4096;  // The second is in bytes.
inline constexpr size_t max_bytes_before_message = 9216, max_bytes_after_message = 256;

// Whoever loads a program hashes these messages, with a primitive that may be large.
inline constexpr size_t max_known_answers = 16;
inline constexpr size_t max_known_bytes = 4096;  // of all the messages together

}  // namespace hashjit::spec::language
