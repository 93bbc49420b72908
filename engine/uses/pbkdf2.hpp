// PBKDF2, for one password or many.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/run/hasher.hpp"

namespace hashjit::engine {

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

void pbkdf2(const Hasher& hasher, const Pbkdf2& request);

}  // namespace hashjit::engine
