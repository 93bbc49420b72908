// Digests of messages that pad to one or two blocks of 64 bytes.
//
// The CPU runs such digests of different messages at the same time, but only as far as few instructions lie
// between their kernels. So each size, to within 8 bytes, has a function with no loop or branch.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "codegen/shape.hpp"
#include "spec/spec.hpp"

namespace hashjit::engine {

class ShortDigests {
 public:
  explicit ShortDigests(const spec::Spec& spec);

  // Hands over the checked `blocks` kernel for one lane. Until then, no size is taken.
  void enable(codegen::KernelFunction kernel);

  [[nodiscard]] bool takes(size_t size) const { return size < limit_.load(std::memory_order_acquire); }

  // Returns 0, so that the C interface can end in a jump to it.
  int operator()(const uint8_t* data, size_t size, uint8_t* out) const {
    return by_words[size / 8](*this, data, size, out);
  }

 private:
  static constexpr size_t size_classes = 15;
  using Digest = int (*)(const ShortDigests&, const uint8_t*, size_t, uint8_t*);
  template <size_t words>
  static int digest(const ShortDigests& self, const uint8_t* data, size_t size, uint8_t* out);
  static const std::array<Digest, size_classes> by_words;

  alignas(16) std::array<uint8_t, spec::max_digest_size> iv_{};  // Only a state that is the digest fits.
  std::atomic<size_t> limit_ = 0;
  std::atomic<codegen::KernelFunction> kernel_ = nullptr;
  bool big_endian_, fits_;
};

}  // namespace hashjit::engine
