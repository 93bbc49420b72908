// Hashes tables of messages, for lists and for columns alike, without the GIL.
#pragma once

#include <optional>

#include "gil.hpp"

namespace hashjit::python {

// Gives each message its digest, its HMAC under `key`, or `xof_size` bytes of long output.
class BatchHasher {
 public:
  // A table of so many stays in the cache, and repays the start of threads.
  static constexpr size_t most_messages = 1 << 16;

  explicit BatchHasher(const Hash& hash, std::optional<View> key = {}, std::optional<size_t> xof_size = {})
      : hash_(hash), key_(key), xof_size_(xof_size), output_size_(xof_size.value_or(hash.digest_size())) {}

  [[nodiscard]] size_t output_size() const { return output_size_; }

  void run(std::span<const void*> data, std::span<size_t> sizes, uint8_t* out) const;

 private:
  const Hash& hash_;
  std::optional<View> key_;
  std::optional<size_t> xof_size_;
  size_t output_size_;
};

}  // namespace hashjit::python
