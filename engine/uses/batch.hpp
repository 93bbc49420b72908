// Every batch of messages: their parts, an HMAC key if there is one, and the form of their results.
#pragma once

#include <hashjit/hashjit.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/errors.hpp"
#include "engine/run/call.hpp"
#include "engine/run/partial_hash.hpp"
#include "engine/run/uniform_batch.hpp"

namespace hashjit::engine {

struct Batch {
  std::span<const hashjit_part> parts;
  size_t count;
  hashjit_output out;           // with its size and its stride both set
  Cut cut;                      // what is computed of each result, which is at least `out.size` bytes
  const Piece* key = nullptr;   // for HMAC
  const Call* outer = nullptr;  // if the batch is part of one of that call's jobs

  // Whether the results can be computed in their places.
  [[nodiscard]] bool is_direct() const {
    return out.hex == 0 && out.size == cut.size && out.stride == cut.size;
  }
  // Whether the messages are all of one size, and lie back to back.
  [[nodiscard]] bool is_dense() const {
    return parts.size() == 1 && parts[0].pointers == nullptr && parts[0].offsets == nullptr &&
           parts[0].stride == parts[0].size;
  }
  [[nodiscard]] bool is_in_place() const {
    return is_dense() && parts[0].size != 0 && parts[0].data == out.data;
  }
};

// A batch whose results lie back to back.
inline Batch plain_batch(std::span<const hashjit_part> parts, size_t count, Cut cut, uint8_t* out) {
  return {parts, count, {out, cut.size, cut.size, 0}, cut};
}

// Refuses what can't be read or written, and results that would land on input that is still needed.
Extent require_batch(const Batch& batch);

// Checks the batch, and hashes it.
void hash_batch(const Hasher& hasher, const Batch& batch);

}  // namespace hashjit::engine
