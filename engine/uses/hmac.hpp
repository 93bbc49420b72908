// HMAC. The steps that take a secret Call run inside Call::run, which wipes their traces.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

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

// Hashes a key of at most a block into its two states.
[[gnu::always_inline]] inline void pad_key(const Hasher& hasher, const Kernel& kernel, Piece key,
                                           HmacKey& out) {
  constexpr uint8_t inner_pad = 0x36, outer_pad = 0x5c;
  const size_t block_size = hasher.mode().block_size();
  alignas(16) std::array<uint8_t, spec::max_block_size> block;
  // Pieces of a fixed size become a few vector instructions each.
  const auto for_each_piece = [&](const auto& change) {
    constexpr size_t piece_size = 64;
    static_assert(spec::max_block_size % piece_size == 0);
    for (size_t at = 0; at < block_size; at += piece_size) {
      for (uint8_t& byte : std::span<uint8_t, piece_size>(&block[at], piece_size)) change(byte);
    }
  };
  for_each_piece([](uint8_t& byte) { byte = 0; });
  runtime::copy_short(key.data, key.size, block.data());
  const auto compress_padded = [&](uint8_t pad, Prefix& prefix) {
    for_each_piece([pad](uint8_t& byte) { byte ^= pad; });
    const codegen::Lane lane{hasher.iv().data(), block.data(), nullptr, prefix.state.data()};
    kernel(&lane, 1);
    if (hasher.mode().closes()) runtime::copy_short(block.data(), block_size, prefix.block.data());
  };
  compress_padded(inner_pad, out.inner);
  compress_padded(inner_pad ^ outer_pad, out.outer);
}

// Whether `pad_key` and `hmac_in_lane` serve an HMAC, which then needs no Call.
inline bool is_short_hmac(const Hasher& hasher, size_t key_size, size_t size) {
  const size_t block_size = hasher.mode().block_size();
  return key_size <= block_size && size != 0 && size <= short_message_size &&
         !spec::tree::is_needed(hasher.mode(), block_size + size, hasher.spec().digest_size());
}

[[gnu::always_inline]] inline void hmac_in_lane(const Hasher& hasher, const Kernel& kernel,
                                                const HmacKey& key, Piece message, uint8_t* out) {
  const Cut cut = digest_cut(hasher.spec());
  alignas(16) DigestBytes inner;
  digest_in_lane(hasher, kernel, &key.inner, message.data, message.size, cut, inner.data());
  digest_in_lane(hasher, kernel, &key.outer, inner.data(), cut.size, cut, out);
}

}  // namespace hashjit::engine
