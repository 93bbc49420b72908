// The structures of Arrow's C data interface, whose layout its specification fixes for good. Arrow's
// libraries hand them over in capsules, so none of those is needed to build this or to import it.
#pragma once

#include <cstdint>

namespace hashjit::python {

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
