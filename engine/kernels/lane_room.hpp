// Drivers keep a state and a block for each lane on the stack, in room of a fixed size. A function with an
// unusually large state or block gets fewer lanes, so that it needs no more of the stack than any other.
// Little is lost, since one vector's worth of such states already fills the registers.
#pragma once

#include <cstddef>

#include "engine/kernels/planning.hpp"
#include "spec/spec.hpp"

namespace hashjit::engine {

inline constexpr size_t usual_state_size = 64, usual_block_size = 128;  // at most

// The room for the states of all of a kernel's lanes.
inline constexpr size_t lane_states_size = max_lanes * usual_state_size;

// How far apart the lanes' states lie in that room.
inline size_t state_pitch(const spec::Spec& spec) {
  const bool is_usual = spec.state_size() <= usual_state_size && spec.block_size() <= usual_block_size;
  return is_usual ? usual_state_size : spec::max_state_size;
}

// No kernel that the engine runs for the function has more lanes.
inline size_t most_lanes_for(const spec::Spec& spec) { return lane_states_size / state_pitch(spec); }

// Narrows the option `lanes`, for which 0 is no limit.
inline unsigned lanes_within_room(const spec::Spec& spec, unsigned asked) {
  const auto room = static_cast<unsigned>(most_lanes_for(spec));
  return room < max_lanes && (asked == 0 || asked > room) ? room : asked;
}

}  // namespace hashjit::engine
