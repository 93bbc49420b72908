// HMAC and PBKDF2. Keyed work runs on kernels that wipe their traces, inside runtime::without_traces.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/stream.hpp"

namespace hashjit::engine {

// The stack that one HMAC's own frames may take, with room for an unoptimised build.
inline constexpr size_t hmac_stack = 4096;

void prepare_key(const Function& function, const Kernel& kernel, const uint8_t* key, size_t size,
                 HmacKey& out);
void finish_hmac(const Function& function, const Kernel& kernel, const HmacKey& key, const PartialHash& inner,
                 uint8_t* out);

void hmac(const Function& function, const uint8_t* key, size_t key_size, const uint8_t* data, size_t size,
          uint8_t* out);

struct Pbkdf2 {
  const void* const* passwords;
  const size_t* password_sizes;
  const void* const* salts;
  const size_t* salt_sizes;
  size_t count;
  uint64_t iterations;
  uint8_t* out;
  size_t out_size;  // for each password
};

void pbkdf2(const Function& function, const Pbkdf2& request);

}  // namespace hashjit::engine
