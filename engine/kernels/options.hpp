// Reads what the user asks for, in the text of the options and in the environment. Whether it can be had is
// decided in settings.cpp. Bad text throws std::invalid_argument.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/kernels/planning.hpp"

namespace hashjit::engine {

inline constexpr unsigned max_threads = 1024;

struct ParsedOptions {
  Backend backend = Backend::automatic;
  std::string backend_origin;  // starts an error's message, where the environment named the backend
  unsigned lanes = 0, threads = 1, device = 0;
  bool tuned = false, lazy = false;
};

// Reads the text of hashjit_compile's options. Where it names no backend, the environment may.
ParsedOptions read_options(std::string_view text);

// What the environment says in HASHJIT_BACKEND, HASHJIT_DISABLE and HASHJIT_STRICT.
std::string default_backend_name();
codegen::Features hidden_features();
bool strictness_wanted();

// Every backend but `auto`.
std::vector<Backend> nameable_backends();

}  // namespace hashjit::engine
