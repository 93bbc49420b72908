// Bytes beside a page that faults. Sanitizers can't see generated code, but the MMU can.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>
#include <span>

namespace hashjit::test {

class Guarded {
 public:
  // The end of the bytes that touches its guard page.
  enum class Edge : uint8_t { back, front };

  explicit Guarded(size_t size, Edge edge = Edge::back) {
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    const size_t usable = (size + page - 1) / page * page;
    const size_t total = usable + 2 * page;
    void* pages = mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    pages_ = Pages(pages, Unmap{total});
    uint8_t* first = static_cast<uint8_t*>(pages) + page;
    if (usable > 0 && mprotect(first, usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
    bytes_ = {edge == Edge::back ? first + usable - size : first, size};
  }

  explicit Guarded(std::span<const uint8_t> content, Edge edge = Edge::back) : Guarded(content.size(), edge) {
    std::copy(content.begin(), content.end(), data());
  }

  [[nodiscard]] uint8_t* data() const { return bytes_.data(); }
  [[nodiscard]] size_t size() const { return bytes_.size(); }
  [[nodiscard]] std::span<uint8_t> bytes() const { return bytes_; }

 private:
  struct Unmap {
    size_t size;
    void operator()(void* pages) const { munmap(pages, size); }
  };
  using Pages = std::unique_ptr<void, Unmap>;

  Pages pages_{nullptr, Unmap{0}};
  std::span<uint8_t> bytes_;
};

}  // namespace hashjit::test
