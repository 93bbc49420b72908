// The process's recent specs, and its recent kernels of every provider. Any thread may ask for one.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "engine/kernels/ladder.hpp"

namespace hashjit::engine {

// A lazy ladder takes a second place, for the one whose rungs it borrows.
inline constexpr size_t cached_ladders = 128, cached_specs = 64;

// As spec::parse, but a recent text isn't read again, and the results share its program.
spec::Spec find_spec(std::string_view text);

// The ladder least recently asked for leaves the cache, and lives on for as long as a hash holds it.
std::shared_ptr<const Ladder> find_ladder(const KernelKey& key);

}  // namespace hashjit::engine
