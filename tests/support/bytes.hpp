// Bytes for tests: from hex, from text and from a seed.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "spec/message.hpp"
#include "spec/portable.hpp"
#include "spec/text.hpp"

namespace hashjit::test {

using Bytes = std::vector<uint8_t>;
using spec::from_hex;
using spec::to_hex;

inline Bytes bytes_of(std::string_view text) { return {text.begin(), text.end()}; }

inline Bytes portable_digest(const spec::Spec& spec, std::span<const uint8_t> message) {
  Bytes digest(spec.digest_size());
  spec::digest(spec, message, digest.data());
  return digest;
}

// SplitMix64. Unlike <random>'s distributions, it gives the same values with every standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t x = state_ += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
  }

  // Both ends are included.
  unsigned between(unsigned least, unsigned most) {
    return least + static_cast<unsigned>(next() % (uint64_t{most} - least + 1));
  }

  bool one_in(unsigned n) { return next() % n == 0; }

  Bytes bytes(size_t size) {
    Bytes result(size);
    for (uint8_t& byte : result) byte = static_cast<uint8_t>(next());
    return result;
  }

 private:
  uint64_t state_;
};

}  // namespace hashjit::test
