// What the library has to know of the memory that it doesn't manage itself.
#pragma once

#include <cstddef>

namespace hashjit::runtime {

// Whether malloc could give so many bytes just now, for code that prints or exits where malloc fails.
bool has_memory(size_t bytes);

// Where the C++ runtime came in by `dlopen`, a thread's first exception allocates, and the process exits if
// it can't. So that allocation is made now. The result is false, and nothing is done, where memory is short.
bool prepare_to_throw();

// Whether the program runs under MemorySanitizer, which doesn't see what generated code writes.
bool writes_need_marking();
void mark_written(const void* bytes, size_t size);

}  // namespace hashjit::runtime
