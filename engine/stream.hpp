// Messages that arrive in pieces, plain or under an HMAC key.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "engine/function.hpp"

struct hashjit_stream;

namespace hashjit::engine {

// A message so far: the state after its whole blocks, and the bytes since.
struct PartialHash {
  alignas(16) State state;
  alignas(16) std::array<uint8_t, spec::max_block_size> pending;
  uint64_t length = 0;

  PartialHash(const State& start, uint64_t bytes_before) : state(start), length(bytes_before) {}

  [[nodiscard]] size_t pending_size(const Function& function) const {
    return length & (function.spec().block_size() - 1);
  }
  void update(const Function& function, const Kernel& kernel, const uint8_t* data, size_t size);
  void finish(const Function& function, const Kernel& kernel, uint8_t* out) const;
};

// The states after the two padded keys. They are as secret as the key.
struct HmacKey {
  State inner, outer;
};

class Stream {
 public:
  explicit Stream(std::shared_ptr<const Function> function);
  Stream(std::shared_ptr<const Function> function, const uint8_t* key, size_t key_size);
  Stream(const Stream&) = default;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  [[nodiscard]] const Function& function() const { return *function_; }

  void reset();
  void update(const uint8_t* data, size_t size);
  void digest(uint8_t* out) const;
  void midstate(uint8_t* out) const;
  static void update_many(hashjit_stream* const* streams, const void* const* data, const size_t* sizes,
                          size_t count);

  // The saved form, in saved.cpp.
  size_t export_to(std::span<uint8_t> out) const;
  void import_from(std::span<const uint8_t> saved);

 private:
  class Jobs;
  static bool require_distinct_and_alike(hashjit_stream* const* streams, const size_t* sizes, size_t count);
  void require_room(size_t size) const;

  std::shared_ptr<const Function> function_;
  PartialHash message_;
  HmacKey key_{};
  bool keyed_ = false;
  bool listed_ = false;  // finds a stream that one call names twice
};

}  // namespace hashjit::engine

struct hashjit_stream : hashjit::engine::Stream {
  using Stream::Stream;
};
