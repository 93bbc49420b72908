// One message of any mode and size, on one thread. Only these functions know which messages need BLAKE3's
// tree.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/run/call.hpp"
#include "engine/run/partial_hash.hpp"

namespace hashjit::engine {

// Only a call that is cancelled leaves the message changed in part.
void update(Call& call, PartialHash& message, Piece piece);

// The output of the message so far.
void finish(Call& call, const PartialHash& message, Cut cut, uint8_t* out);

// Does `update` and `finish` for a whole message. `prefix` may be null.
void digest_alone(Call& call, const Prefix* prefix, Piece message, Cut cut, uint8_t* out);

// Less than a slice in any mode, so that hashing it needs no Call.
inline constexpr size_t short_message_size = Progress::slice;

}  // namespace hashjit::engine
