// The edge of the C interface: its handles, and exceptions turned into a status and this thread's last error.
#pragma once

#include <hashjit/hashjit.h>

#include <cstring>
#include <memory>
#include <string_view>

#include "engine/errors.hpp"
#include "engine/run/hasher.hpp"
#include "engine/run/progress.hpp"
#include "runtime/fixed_timing.hpp"

struct hashjit_hash {
  std::shared_ptr<const hashjit::engine::Hasher> hasher;  // shared with its streams and layouts
};

namespace hashjit::engine {

// Keeps the text of the exception that a `catch` block holds, and gives its status.
int status_of_current_exception();

// Success touches no thread-local storage, which is slow in a shared library.
template <class Body>
int guarded(const Body& body) {
  const runtime::FixedTiming fixed_timing;
  try {
    body();
    return HASHJIT_OK;
  } catch (...) {
    return status_of_current_exception();
  }
}

// For calls that need no argument, since they hash no message.
inline const Hasher& any_hasher_of(const hashjit_hash* hash) { return *required(hash, "hash")->hasher; }

void require_arguments(const Hasher& hasher);
inline const Hasher& hasher_of(const hashjit_hash* hash) {
  const Hasher& hasher = any_hasher_of(hash);
  if (!hasher.is_plain()) [[unlikely]]
    require_arguments(hasher);
  return hasher;
}

// For what would show a state, or name the hash by its spec alone.
inline void require_unbound(const Hasher& hasher, const char* subject) {
  if (hasher.binding()) refuse(subject, "can't be made with a hash that is bound to arguments");
}

inline const uint8_t* as_bytes(const void* data) { return static_cast<const uint8_t*>(data); }

// Stops just past the longest text that any parser takes, which then refuses it.
inline std::string_view bounded(const char* text) { return {text, strnlen(text, spec::max_text_size + 1)}; }

inline void require_state_size(const Hasher& hasher, size_t size) {
  if (size != hasher.spec().state_size()) refuse("state_size", "isn't what hashjit_state_size gives");
}

// Copies a struct of the C interface that opens with its own `size`. Null gives zeros.
template <class Struct>
Struct read_struct(const Struct* given, const char* size_name) {
  if (given == nullptr) return {};
  if (given->size != sizeof *given) refuse(size_name, "must be the struct's sizeof");
  return *given;
}

// `deliver` and the report throw Cancelled where the callback says so.
void deliver(std::string_view text, hashjit_write write, void* context);
Progress::Report report_to(hashjit_progress progress, void* context);

}  // namespace hashjit::engine
