// RFC 2104, on a digest's bytes as truncated.
#include "engine/uses/hmac.hpp"

#include <fmt/format.h>

#include <span>

#include "engine/errors.hpp"
#include "engine/run/output.hpp"
#include "runtime/traces.hpp"

namespace hashjit::engine {

void require_key(const Hasher& hasher, size_t size) {
  const size_t block_size = hasher.mode().block_size();
  if (size <= block_size || hasher.spec().digest_size() <= block_size) return;
  throw std::invalid_argument(fmt::format(
      "the key has {} bytes, and HMAC takes at most {} with this function: a key that is longer than "
      "a block is hashed to fit one, but a digest has {} bytes",
      size, block_size, hasher.spec().digest_size()));
}

void prepare_key(const Hasher& hasher, const Kernel& kernel, const uint8_t* key, size_t size, HmacKey& out,
                 Interruption& interruption) {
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
  if (size > block_size) {
    PartialHash long_key(hasher);
    update_keyed(hasher, kernel, long_key, key, size, interruption);
    finish_any(hasher, kernel, true, long_key, block.data());
  } else {
    std::copy_n(key, size, block.data());
  }
  const auto compress_padded = [&](uint8_t pad, State& state) {
    for_each_piece([pad](uint8_t& byte) { byte ^= pad; });
    const codegen::Lane lane{hasher.iv().data(), block.data(), nullptr, state.data()};
    kernel(&lane, 1);
  };
  compress_padded(inner_pad, out.inner);
  if (hasher.mode().closes()) std::copy_n(block.begin(), block_size, out.inner_block.begin());
  compress_padded(inner_pad ^ outer_pad, out.outer);
}

void start_hmac(const Hasher& hasher, const HmacKey& key, PartialHash& inner) {
  const size_t block_size = hasher.mode().block_size();
  inner.restart(hasher, hasher.mode().closes() ? hasher.iv() : key.inner, block_size);
  if (hasher.mode().closes()) std::copy_n(key.inner_block.begin(), block_size, inner.pending.begin());
}

void update_keyed(const Hasher& hasher, const Kernel& kernel, PartialHash& message, const uint8_t* data,
                  size_t size, Interruption& interruption) {
  interruption.in_slices(data, size, [&](const uint8_t* slice, size_t count) {
    update_any(hasher, kernel, message, {slice, count}, Spread::none);
  });
}

void finish_hmac(const Hasher& hasher, const Kernel& kernel, const HmacKey& key, const PartialHash& inner,
                 uint8_t* out) {
  alignas(16) DigestBytes digest;
  finish_any(hasher, kernel, true, inner, digest.data());
  const size_t block_size = hasher.mode().block_size(), digest_size = hasher.spec().digest_size();
  if (!hasher.is_tree())
    return hasher.digest_from(kernel, key.outer, block_size, digest.data(), digest_size, out);
  PartialHash outer(hasher, key.outer, block_size);
  outer.absorb(hasher, kernel, {digest.data(), digest_size, true});
  finish_any(hasher, kernel, true, outer, out);
}

void hmac_with(const Hasher& hasher, const Kernel& kernel, const HmacKey& key, const uint8_t* data,
               size_t size, uint8_t* out, Interruption& interruption) {
  PartialHash inner(hasher);
  start_hmac(hasher, key, inner);
  update_keyed(hasher, kernel, inner, data, size, interruption);
  finish_hmac(hasher, kernel, key, inner, out);
}

void hmac(const Hasher& hasher, const uint8_t* key, size_t key_size, const uint8_t* data, size_t size,
          uint8_t* out) {
  require_bytes(key, key_size, "key");
  require_key(hasher, key_size);
  require_bytes(data, size, "data");
  required(out, "out");
  const Kernel& kernel = hasher.single(true);
  runtime::without_traces(hmac_stack_for(hasher), [&] {
    Interruption interruption;
    HmacKey states;
    prepare_key(hasher, kernel, key, key_size, states, interruption);
    hmac_with(hasher, kernel, states, data, size, out, interruption);
  });
}

}  // namespace hashjit::engine
