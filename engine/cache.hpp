// The process's recent ladders, and the engine's one lock.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "engine/kernels.hpp"

namespace hashjit::engine {

// Guards the cache, compiling, and whatever sets up a static on first use. `fork` waits for it, so a child
// finds none of them half done. It isn't recursive, and no callback runs under it.
class EngineLock {
 public:
  EngineLock();
  EngineLock(const EngineLock&) = delete;
  EngineLock& operator=(const EngineLock&) = delete;
  ~EngineLock();
};

inline constexpr size_t cached_ladders = 64;

// The least recently asked for leaves the cache, and lives on for as long as a hash holds it.
std::shared_ptr<const Ladder> find_ladder(Ladder::Key key, const EngineLock& held);

// spec::parse under the lock, since it derives its tables on first use.
spec::Spec parse_spec(std::string_view text);

}  // namespace hashjit::engine
