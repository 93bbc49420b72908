// What stands around every message of a keyed hash: of an HMAC, or of a program with its arguments bound. All
// of it is as secret as the key.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "codegen/shape.hpp"
#include "spec/words.hpp"

namespace hashjit::engine {

using State = std::array<uint8_t, spec::max_state_size>;

// The bytes of an update that aren't hashed yet.
struct Piece {
  const uint8_t* data;
  size_t size;

  void drop(size_t count) { data += count, size -= count; }
};

// The first blocks that many messages share, such as an HMAC's key. All but the last have entered the
// hasher's IV, and a tree has only one.
struct Prefix {
  State state;  // after the blocks
  // In a mode that closes, the last block ends the message if nothing follows. So it is kept too.
  std::array<uint8_t, spec::max_block_size> block;
  uint64_t length = 0;
};

template <class Item>
struct WipedVector : std::vector<Item> {
  using std::vector<Item>::vector;
  WipedVector() = default;
  WipedVector(WipedVector&&) noexcept = default;
  ~WipedVector() {
    if (!this->empty()) spec::wipe(this->data(), this->size() * sizeof(Item));
  }
};

// The hash is of the inner prefix, the head, the message and the tail. HMAC then hashes the outer prefix and
// that digest. Any of the four may be empty, and only HMAC has an outer prefix.
struct Framing {
  Prefix inner, outer;
  Piece head{}, tail{};  // The head is at most a block.

  [[nodiscard]] const Prefix* prefix() const { return inner.length != 0 ? &inner : nullptr; }
  [[nodiscard]] bool has_outer() const { return outer.length != 0; }
  [[nodiscard]] bool has_bytes() const { return (head.size | tail.size) != 0; }
  void require_long_output() const;
  // The shape with each message framed. Its lanes share the states of all its messages, and then their bytes.
  [[nodiscard]] codegen::Shape around(const codegen::Shape& shape) const;
};

// A Framing that wipes itself, for a key that outlives a call.
class WipedFraming : public Framing {
 public:
  explicit WipedFraming(const spec::Spec& spec)
      : state_size_(spec.state_size()), block_size_(spec.mode().closes() ? spec.block_size() : 0) {}
  WipedFraming(const WipedFraming&) = delete;
  WipedFraming& operator=(const WipedFraming&) = delete;
  ~WipedFraming() {
    for (Prefix* prefix : {&inner, &outer}) {
      spec::wipe(prefix->state.data(), state_size_);
      spec::wipe(prefix->block.data(), block_size_);
    }
  }

 private:
  size_t state_size_, block_size_;
};

class Hasher;

// All that a bound hash holds of its arguments.
struct Binding : WipedFraming {
  Binding(const spec::Spec& spec, std::shared_ptr<const Hasher> kernels, size_t size)
      : WipedFraming(spec), lender(std::move(kernels)), bytes(size) {}
  ~Binding() { spec::wipe(iv.data(), iv.size()); }

  std::shared_ptr<const Hasher> lender;  // has the kernels, which all keys share
  WipedVector<uint8_t> bytes;            // The head and the tail lie here.
  alignas(16) State iv{};
};

}  // namespace hashjit::engine
