// What stands around every message of a keyed hash: of an HMAC, or of a program with its arguments bound. All
// of it is as secret as the key. The steps that take a Call run inside Call::run, which wipes their traces.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "engine/run/message.hpp"

namespace hashjit::engine {

template <class Item>
struct WipedVector : std::vector<Item> {
  using std::vector<Item>::vector;
  WipedVector(WipedVector&&) noexcept = default;
  ~WipedVector() {
    if (!this->empty()) spec::wipe(this->data(), this->size() * sizeof(Item));
  }
};

// The hash is of the inner prefix, the head, the message and the tail. HMAC then hashes the outer prefix and
// that digest. Any of the four may be empty, and only HMAC has an outer prefix.
struct Framing {
  Prefix inner, outer;
  Piece head{}, tail{};  // The head is less than a block.

  [[nodiscard]] const Prefix* prefix() const { return inner.length != 0 ? &inner : nullptr; }
  [[nodiscard]] bool has_outer() const { return outer.length != 0; }
  [[nodiscard]] bool has_bytes() const { return (head.size | tail.size) != 0; }
  void require_long_output() const;

  void begin(const Hasher& hasher, PartialHash& message) const {
    message.restart(hasher, prefix());
    if (head.size != 0) message.absorb(hasher, hasher.single(true), head);
  }

  // The shape with each message framed. Its lanes share the states of all its messages, and then their bytes.
  [[nodiscard]] codegen::Shape around(const codegen::Shape& shape) const;
  // Each writes those of one message, and gives their end.
  uint8_t* copy_states(const Hasher& hasher, uint8_t* to) const;
  uint8_t* copy_bytes(Piece secret, uint8_t* to) const;
};

// For a key that outlives a call.
class WipedFraming : public Framing {
 public:
  explicit WipedFraming(const Hasher& hasher)
      : state_size_(hasher.spec().state_size()),
        block_size_(hasher.mode().closes() ? hasher.mode().block_size() : 0) {}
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

// All that a bound hash holds of its arguments.
struct Binding : WipedFraming {
  Binding(std::shared_ptr<const Hasher> kernels, size_t size)
      : WipedFraming(*kernels), lender(std::move(kernels)), bytes(size) {}
  ~Binding() { spec::wipe(iv.data(), iv.size()); }

  std::shared_ptr<const Hasher> lender;  // has the kernels, which all keys share
  WipedVector<uint8_t> bytes;            // The head and the tail lie here.
  alignas(16) State iv{};
};

// What the lanes of a bound hash's layout share. `shape` has no framing, and `secret` is the bytes of its
// items.
WipedVector<uint8_t> shared_bytes(const Hasher& hasher, const codegen::Shape& shape, const uint8_t* secret);
// The same for one of the engine's own layouts. A plain hash has none.
inline WipedVector<uint8_t> shared_bytes(const Hasher& hasher, Hasher::Use use) {
  return hasher.binding() ? shared_bytes(hasher, shape_for(hasher.spec(), use), nullptr)
                          : WipedVector<uint8_t>();
}

// In both of these a null framing is none. The first message has begun with it.
void finish_framed(Call& call, const Framing* framing, const PartialHash& message, Cut cut, uint8_t* out);
void digest_framed(Call& call, const Framing* framing, Piece message, Cut cut, uint8_t* out);

// The same for a message that fits a lane, where the framing has no head and no tail. It needs no Call.
[[gnu::always_inline]] inline void framed_in_lane(const Hasher& hasher, const Kernel& kernel,
                                                  const Framing& framing, Piece message, uint8_t* out) {
  const Cut cut = digest_cut(hasher.spec());
  alignas(16) DigestBytes inner;
  digest_in_lane(hasher, kernel, framing.prefix(), message.data, message.size, cut,
                 framing.has_outer() ? inner.data() : out);
  if (framing.has_outer()) digest_in_lane(hasher, kernel, &framing.outer, inner.data(), cut.size, cut, out);
}

// One message of any hash, bound or not, in a call of its own.
void digest_message(const Hasher& hasher, Piece message, Cut cut, uint8_t* out);

}  // namespace hashjit::engine
