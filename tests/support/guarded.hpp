// Bytes beside a page that faults. Sanitizers can't see generated code, but the MMU can.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "tests/support/system.hpp"

namespace hashjit::test {

class Guarded {
 public:
  // The end of the bytes that touches its guard page.
  enum class Edge : uint8_t { back, front };

  explicit Guarded(size_t size, Edge edge = Edge::back)
      : pages_(size), bytes_(edge == Edge::back ? pages_.bytes.last(size) : pages_.bytes.first(size)) {}

  explicit Guarded(std::span<const uint8_t> content, Edge edge = Edge::back) : Guarded(content.size(), edge) {
    std::copy(content.begin(), content.end(), data());
  }

  [[nodiscard]] uint8_t* data() const { return bytes_.data(); }
  [[nodiscard]] size_t size() const { return bytes_.size(); }
  [[nodiscard]] std::span<uint8_t> bytes() const { return bytes_; }

 private:
  GuardedPages pages_;
  std::span<uint8_t> bytes_;
};

}  // namespace hashjit::test
