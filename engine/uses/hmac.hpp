// HMAC. Keyed work runs on kernels that wipe their traces, inside runtime::without_traces.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "engine/run/interruption.hpp"
#include "engine/run/partial_hash.hpp"

namespace hashjit::engine {

// The stack that one HMAC's own frames may take. Wiping it is a part of every call's time.
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
constexpr size_t hmac_stack = 4096;
#else
constexpr size_t hmac_stack = 8192;
#endif
// A tree's root and its output take more.
inline size_t hmac_stack_for(const Hasher& hasher) { return hasher.is_tree() ? 3 * hmac_stack : hmac_stack; }

// The states after the two padded keys. They are as secret as the key.
struct HmacKey {
  State inner, outer;
  // In a mode that closes, the inner key is the last block if no message follows. So it is kept too.
  std::array<uint8_t, spec::max_block_size> inner_block;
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
    spec::wipe(inner.data(), state_size_);
    spec::wipe(outer.data(), state_size_);
    spec::wipe(inner_block.data(), block_size_);
  }

 private:
  size_t state_size_, block_size_;
};

// Refuses a key that HMAC gives no meaning: one that is longer than a block, where a digest is too.
void require_key(const Hasher& hasher, size_t size);

// The key must have passed `require_key`.
void prepare_key(const Hasher& hasher, const Kernel& kernel, const uint8_t* key, size_t size, HmacKey& out,
                 Interruption& interruption);
void start_hmac(const Hasher& hasher, const HmacKey& key, PartialHash& inner);
void update_keyed(const Hasher& hasher, const Kernel& kernel, PartialHash& message, const uint8_t* data,
                  size_t size, Interruption& interruption);
void finish_hmac(const Hasher& hasher, const Kernel& kernel, const HmacKey& key, const PartialHash& inner,
                 uint8_t* out);
// Those three steps, for a whole message.
void hmac_with(const Hasher& hasher, const Kernel& kernel, const HmacKey& key, const uint8_t* data,
               size_t size, uint8_t* out, Interruption& interruption);

void hmac(const Hasher& hasher, const uint8_t* key, size_t key_size, const uint8_t* data, size_t size,
          uint8_t* out);

}  // namespace hashjit::engine
