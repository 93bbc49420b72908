// Hashes messages within their Framing. The steps that take a Call run inside Call::run, which wipes their
// traces.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/run/message.hpp"

namespace hashjit::engine {

inline void begin_framed(const Hasher& hasher, const Framing* framing, PartialHash& message) {
  message.restart(hasher, framing != nullptr ? framing->prefix() : nullptr);
  if (framing != nullptr && framing->head.size != 0)
    message.absorb(hasher, hasher.single(true), framing->head);
}

// `copy_states` and `copy_bytes` write what the lanes of `Framing::around` share for one message. Each gives
// the end of what it wrote.
uint8_t* copy_states(const Hasher& hasher, const Framing& framing, uint8_t* to);
uint8_t* copy_bytes(const Framing& framing, Piece secret, uint8_t* to);

// What the lanes of a bound hash's layout share. `shape` has no framing, and `secret` is the bytes of its
// items.
WipedVector<uint8_t> shared_bytes(const Hasher& hasher, const codegen::Shape& shape, const uint8_t* secret);
// What the lanes of one of the engine's own layouts share. For a plain hash, that is nothing.
inline WipedVector<uint8_t> shared_bytes(const Hasher& hasher, Hasher::Use use) {
  return hasher.binding() ? shared_bytes(hasher, shape_for(hasher.spec(), use), nullptr)
                          : WipedVector<uint8_t>();
}

// A null framing is none. The message that `finish_framed` takes has begun with the framing.
void finish_framed(Call& call, const Framing* framing, const PartialHash& message, Cut cut, uint8_t* out);
void digest_framed(Call& call, const Framing* framing, Piece message, Cut cut, uint8_t* out);

// As `digest_framed`, with no Call, where the message fits a lane and the framing has no head or tail.
[[gnu::always_inline]] inline void framed_in_lane(const Hasher& hasher, const Kernel& kernel,
                                                  const Framing& framing, Piece message, uint8_t* out) {
  const Cut cut = digest_cut(hasher.spec());
  alignas(16) DigestBytes inner;
  digest_in_lane(hasher, kernel, framing.prefix(), message.data, message.size, cut,
                 framing.has_outer() ? inner.data() : out);
  if (framing.has_outer()) digest_in_lane(hasher, kernel, &framing.outer, inner.data(), cut.size, cut, out);
}

// One message of any hash, bound or not, in a call of its own.
void digest_message(const Hasher& hasher, Piece message, Cut cut, uint8_t* out);

}  // namespace hashjit::engine
