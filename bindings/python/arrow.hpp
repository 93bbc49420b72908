// The structures of Arrow's C data interface, whose layout its specification fixes for good. Arrow's
// libraries hand them over in capsules, so none of those is needed to build this or to import it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hashjit::python {

// Arrow's three ways to say where strings are: offsets of 32 bits, offsets of 64, and views.
enum class StringKind : uint8_t { plain, large, views };

// A view is a size, and then either the bytes themselves, or their first four and where all of them are.
// The buffers of data follow that of the views, and the last buffer has their sizes.
struct RowView {
  static constexpr size_t most_inline = 12;

  uint32_t size, prefix, buffer, start;
};

struct ArrowSchema {
  static constexpr const char* capsule_name = "arrow_schema";
  static constexpr int64_t nullable = 2;

  const char *format, *name, *metadata;
  int64_t flags, n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  static constexpr const char* capsule_name = "arrow_array";

  int64_t length, null_count, offset, n_buffers, n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowArrayStream {
  static constexpr const char* capsule_name = "arrow_array_stream";

  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

// A structure of ours, which is released unless somebody has taken its contents.
template <class Structure>
struct Owned {
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (value.release != nullptr) value.release(&value);
  }

  Structure value{};
};

}  // namespace hashjit::python
