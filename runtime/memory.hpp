// What the library has to know of the memory that it doesn't manage itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace hashjit::runtime {

// Copies a digest, or up to a block. A call to the C library would take longer than the copy.
[[gnu::always_inline]] inline void copy_short(const uint8_t* from, size_t size, uint8_t* to) {
  const auto move = [&](size_t at, size_t width) { std::memcpy(to + at, from + at, width); };
  if (size == 1) {
    move(0, 1);
  } else if (size >= 16) {
    for (size_t at = 0; at + 16 < size; at += 16) {
      move(at, 16);
      asm volatile("");  // Without this, the loop would become that call.
    }
    move(size - 16, 16);
  } else if (size >= 8) {
    move(0, 8), move(size - 8, 8);
  } else if (size >= 4) {
    move(0, 4), move(size - 4, 4);
  } else if (size != 0) {
    move(0, 2), move(size - 2, 2);
  }
}

// Asks for huge pages behind a large buffer that is about to be filled, since page faults would be slower.
void prefer_huge_pages(void* bytes, size_t size);

// Whether malloc could give so many bytes just now, for code that prints or exits where malloc fails.
bool has_memory(size_t bytes);

// Where the C++ runtime came in by `dlopen`, a thread's first exception allocates, and the process exits if
// it can't. So that allocation is made now. The result is false, and nothing is done, where memory is short.
bool prepare_to_throw();

// Whether the program runs under MemorySanitizer, which doesn't see what generated code writes.
bool writes_need_marking();
void mark_written(const void* bytes, size_t size);

}  // namespace hashjit::runtime
