// Lets `backtrace`, debuggers and profilers walk from generated code up to its callers.
//
// Nothing is registered at run time. Two things do the work. Generated code is called through a small
// function that sets the frame pointer, which the code leaves alone or chains. And it lies in a reserved part
// of the library's own image, whose unwind data says to follow that pointer.
#pragma once

#include <cstdint>
#include <span>

namespace hashjit::runtime {

// The reserved part, writable and not yet used, or nothing on an architecture for which we generate no code.
std::span<uint8_t> unwindable_memory();

// Calls `code(first, second)`.
extern "C" __attribute__((visibility("hidden"))) void hashjit_call_generated(const void* first,
                                                                             uint64_t second, void (*code)());

}  // namespace hashjit::runtime
