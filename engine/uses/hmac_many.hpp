// HMAC of many messages under one key, side by side.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/run/hasher.hpp"

namespace hashjit::engine {

void hmac_many(const Hasher& hasher, const uint8_t* key, size_t key_size, const void* const* data,
               const size_t* sizes, size_t count, uint8_t* out);

}  // namespace hashjit::engine
