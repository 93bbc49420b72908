// The environment, and the stack for signals.
#include "runtime/process.hpp"

#include <csignal>
#include <cstdlib>

#include "runtime/privileges.h"

namespace hashjit::runtime {

std::string environment_variable(const char* name) {
  const char* value = hashjit_is_privileged() != 0 ? nullptr : std::getenv(name);
  return value != nullptr ? value : "";
}

std::string cache_folder() {
  if (std::string named = environment_variable("XDG_CACHE_HOME"); named.starts_with('/')) return named;
  const std::string home = environment_variable("HOME");
  return home.starts_with('/') ? home + "/.cache" : "";
}

std::span<char> signal_stack() {
  stack_t other;
  if (sigaltstack(nullptr, &other) != 0 || (other.ss_flags & (SS_DISABLE | SS_ONSTACK)) != 0) return {};
  return {static_cast<char*>(other.ss_sp), other.ss_size};
}

}  // namespace hashjit::runtime
