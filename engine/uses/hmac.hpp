// HMAC's key becomes a Framing. The steps that take a secret Call run inside Call::run, which wipes their
// traces.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/run/framing.hpp"

namespace hashjit::engine {

// Refuses a key that HMAC gives no meaning: one that is longer than a block, where a digest is too, and any
// for a hash that is framed already.
void require_key(const Hasher& hasher, size_t size);

// The key must have passed `require_key`.
void prepare_key(Call& call, Piece key, Framing& out);

// Hashes a key of at most a block into its two states.
[[gnu::always_inline]] inline void pad_key(const Hasher& hasher, const Kernel& kernel, Piece key,
                                           Framing& out) {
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
    prefix.length = block_size;
    if (hasher.mode().closes()) runtime::copy_short(block.data(), block_size, prefix.block.data());
  };
  compress_padded(inner_pad, out.inner);
  compress_padded(inner_pad ^ outer_pad, out.outer);
}

// Whether `pad_key` and `framed_in_lane` serve an HMAC, which then needs no Call.
inline bool is_short_hmac(const Hasher& hasher, size_t key_size, size_t size) {
  const size_t block_size = hasher.mode().block_size();
  return key_size <= block_size && size != 0 && size <= short_message_size &&
         !spec::tree::is_needed(hasher.mode(), block_size + size, hasher.spec().digest_size());
}

}  // namespace hashjit::engine
