// The edge of the C interface: its handles, and exceptions turned into a status and this thread's last error.
#pragma once

#include <hashjit/hashjit.h>

#include <cstring>
#include <memory>
#include <string_view>

#include "engine/errors.hpp"
#include "engine/run/hasher.hpp"
#include "runtime/fixed_timing.hpp"

struct hashjit_hash {
  std::shared_ptr<const hashjit::engine::Hasher> hasher;  // shared with its streams and layouts
};

namespace hashjit::engine {

// For a `catch` block.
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

inline const Hasher& hasher_of(const hashjit_hash* hash) { return *required(hash, "hash")->hasher; }

inline const uint8_t* as_bytes(const void* data) { return static_cast<const uint8_t*>(data); }

// Stops just past the longest text that any parser takes, which then refuses it.
inline std::string_view bounded(const char* text) { return {text, strnlen(text, spec::max_text_size + 1)}; }

// Callers of a function that takes no size may have made room for HASHJIT_MAX_DIGEST_SIZE bytes of state and
// no more. `sized_call` names the function to use for a larger one.
[[noreturn]] void refuse_large_state(size_t size, const char* sized_call);
inline void require_small_state(const Hasher& hasher, const char* sized_call) {
  const size_t size = hasher.spec().state_size();
  if (size > HASHJIT_MAX_DIGEST_SIZE) refuse_large_state(size, sized_call);
}

inline void require_state_size(const Hasher& hasher, size_t size) {
  if (size != hasher.spec().state_size()) refuse("state_size", "isn't what hashjit_state_size gives");
}

// Throws Cancelled if the callback says so.
void deliver(std::string_view text, hashjit_write write, void* context);

}  // namespace hashjit::engine
