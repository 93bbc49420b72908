// What `vdf prove` and `vdf verify` share.
#pragma once

#include <exception>
#include <string>

#include "cli/commands.hpp"

namespace hashjit::cli {

void add_prove(const Command& vdf);
void add_verify(const Command& vdf);

inline constexpr const char* max_iterations_help = "Refuse more iterations in all (default: 10^13)";
inline constexpr const char* progress_help = "Print progress also where standard error is no terminal";

// Ends `engine::verify_text` with its verdict so far, once a stop signal has been caught.
void stop_checking_if_asked();

// Throws the library's refusal of a proof again, with the file's name and any option that would help.
[[noreturn]] void refuse_proof(const std::string& name, const std::exception& error);

}  // namespace hashjit::cli
