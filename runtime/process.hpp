// What the system tells of this process.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace hashjit::runtime {

// The value is UTF-8, and is empty where the variable is unset, or the process has privileges that its user
// lacks.
std::string environment_variable(const char* name);

// XDG_CACHE_HOME, else the system's usual place. Empty where no variable gives an absolute path.
std::string cache_folder();

// The most that the system writes on a stack to deliver a signal, or on Windows an exception.
size_t signal_frame_size();

// The stack that this thread keeps for signals, unless it has none or is running on it.
std::span<char> signal_stack();

}  // namespace hashjit::runtime
