// Lets backtraces, debuggers and profilers walk from generated code up to its callers.
//
// Generated code is called through a small function that sets the frame pointer, which the code leaves alone
// or chains. The unwind data of the pages that hold the code says to follow that pointer.
#pragma once

#include <cstdint>

namespace hashjit::runtime {

// Calls `code(first, second)`. On x86-64 the code follows the System V convention, whatever the system.
extern "C" void hashjit_call_generated(const void* first, uint64_t second, void (*code)());

}  // namespace hashjit::runtime
