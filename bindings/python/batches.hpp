// What the batches of lists and those of columns share.
#pragma once

#include <hashjit/hashjit.hpp>
#include <new>

#include "runtime/memory.hpp"

namespace hashjit::python {

// A table of so many stays in the cache, and repays the start of threads.
inline constexpr size_t most_messages = 1 << 16;

// A device takes only messages of one size that lie back to back, so this finds those.
inline Part part_of(std::span<const void* const> data, const size_t* sizes) {
  for (size_t i = 1; i < data.size(); ++i) {
    if (sizes[i] != sizes[0] || data[i] != static_cast<const uint8_t*>(data[i - 1]) + sizes[0])
      return Part::scattered(data.data(), sizes);
  }
  return data.empty() ? Part{} : Part::strided(data[0], sizes[0], sizes[0]);
}

// Memory that isn't zeroed. Its last owner may be an Arrow array, which frees it with no GIL.
inline std::shared_ptr<uint8_t> allocate(size_t size) {
  // Fresh pages of 4 KiB take about as long to fault in as to fill with digests, so ask for huge ones.
  constexpr size_t huge_page_size = 1 << 21, arrow_alignment = 64;
  const bool huge = size >= 2 * huge_page_size;
  const std::align_val_t alignment{huge ? huge_page_size : arrow_alignment};
  auto* const memory = static_cast<uint8_t*>(operator new(size + 1, alignment));
  if (huge) runtime::prefer_huge_pages(memory, size);
  return {memory, [alignment](uint8_t* owned) { operator delete(owned, alignment); }};
}

}  // namespace hashjit::python
