// HMAC. Its steps take a secret Call, and run inside Call::run, which wipes their traces.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/run/message.hpp"

namespace hashjit::engine {

// The two padded keys and the states after them. They are as secret as the key.
struct HmacKey {
  Prefix inner, outer;
};

// For a key that outlives a call.
class WipedKey : public HmacKey {
 public:
  explicit WipedKey(const Hasher& hasher)
      : state_size_(hasher.spec().state_size()),
        block_size_(hasher.mode().closes() ? hasher.mode().block_size() : 0) {}
  WipedKey(const WipedKey&) = delete;
  WipedKey& operator=(const WipedKey&) = delete;
  ~WipedKey() {
    for (Prefix* prefix : {&inner, &outer}) {
      spec::wipe(prefix->state.data(), state_size_);
      spec::wipe(prefix->block.data(), block_size_);
    }
  }

 private:
  size_t state_size_, block_size_;
};

// Refuses a key that HMAC gives no meaning: one that is longer than a block, where a digest is too.
void require_key(const Hasher& hasher, size_t size);

// The key must have passed `require_key`.
void prepare_key(Call& call, Piece key, HmacKey& out);
// `inner` is a message that began with the key's inner prefix.
void finish_hmac(Call& call, const HmacKey& key, const PartialHash& inner, uint8_t* out);
void hmac_with(Call& call, const HmacKey& key, Piece message, uint8_t* out);

}  // namespace hashjit::engine
