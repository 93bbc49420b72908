// RFC 2104, on a digest's bytes as truncated.
#include "engine/uses/hmac.hpp"

#include <fmt/format.h>

#include "engine/uses/status.hpp"

namespace hashjit::engine {

void require_key(const Hasher& hasher, size_t size) {
  if (const auto& binding = hasher.binding();
      binding && (binding->prefix() != nullptr || binding->has_bytes()))
    refuse("HMAC", "can't take a hash whose arguments frame its messages already");
  const size_t block_size = hasher.mode().block_size();
  if (size <= block_size || hasher.spec().digest_size() <= block_size) return;
  throw std::invalid_argument(fmt::format(
      "the key has {} bytes, and HMAC takes at most {} with this function: a key that is longer than "
      "a block is hashed to fit one, but a digest has {} bytes",
      size, block_size, hasher.spec().digest_size()));
}

void prepare_key(Call& call, Piece key, Framing& out) {
  const Hasher& hasher = call.hasher();
  DigestBytes digest;
  if (key.size > hasher.mode().block_size()) {
    digest_alone(call, nullptr, key, digest_cut(hasher.spec()), digest.data());
    key = {digest.data(), hasher.spec().digest_size()};
  }
  pad_key(hasher, call.single(), key, out);
}

}  // namespace hashjit::engine

using namespace hashjit::engine;

int hashjit_hmac(const hashjit_hash* hash, const void* key, size_t key_size, const void* data, size_t size,
                 uint8_t* out) {
  return guarded([&] {
    const Hasher& hasher = hasher_of(hash);
    require_bytes(key, key_size, "key");
    require_key(hasher, key_size);
    require_bytes(data, size, "data");
    required(out, "out");
    if (is_short_hmac(hasher, key_size, size)) {
      const Kernel& kernel = hasher.single(true);
      return hashjit::runtime::without_traces([&] {
        Framing states;
        pad_key(hasher, kernel, {as_bytes(key), key_size}, states);
        framed_in_lane(hasher, kernel, states, {as_bytes(data), size}, out);
      });
    }
    Call call(hasher, {.blocks = blocks_in(hasher, static_cast<double>(key_size + size)), .is_secret = true});
    call.run([&] {
      Framing states;
      prepare_key(call, {as_bytes(key), key_size}, states);
      digest_framed(call, &states, {as_bytes(data), size}, digest_cut(hasher.spec()), out);
    });
  });
}

int hashjit_equal(const void* a, const void* b, size_t size) {
  const hashjit::runtime::FixedTiming fixed_timing;
  volatile unsigned difference = 0;  // The compiler may not stop at the first difference.
  for (size_t i = 0; i < size; ++i) difference = difference | (as_bytes(a)[i] ^ as_bytes(b)[i]);
  return static_cast<int>((difference - 1) >> 8 & 1);
}
