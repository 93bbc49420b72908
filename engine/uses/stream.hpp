// Messages that arrive in pieces, plain or keyed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>

#include "engine/errors.hpp"
#include "engine/run/output.hpp"
#include "engine/uses/hmac.hpp"

struct hashjit_stream;

namespace hashjit::engine {

class Stream {
 public:
  explicit Stream(const std::shared_ptr<const Hasher>& hasher);
  Stream(const std::shared_ptr<const Hasher>& hasher, const uint8_t* key, size_t key_size);
  Stream(const Stream& other);
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  [[nodiscard]] const Hasher& hasher() const { return *hasher_; }

  void reset();
  // Takes an update that is valid and fills no block, as most small ones are. False leaves it to `update`.
  [[gnu::always_inline]] bool try_to_keep(const uint8_t* data, size_t size) {
    if (!message_.can_keep(*hasher_, size) || reinterpret_cast<intptr_t>(data) <= 0 || output_ ||
        size > max_message_size - message_.length)
      return false;
    message_.keep({data, size});
    return true;
  }
  void update(const uint8_t* data, size_t size);
  void digest(uint8_t* out) const;
  void squeeze(std::span<uint8_t> out);
  void midstate(uint8_t* out) const;
  void resume(std::span<const uint8_t> state, uint64_t hashed, Piece rest);  // for a new stream
  static void update_many(hashjit_stream* const* streams, const void* const* data, const size_t* sizes,
                          size_t count);
  static void squeeze_many(hashjit_stream* const* streams, uint8_t* const* outs, size_t size, size_t count);

  // The saved form, in saved_state.cpp.
  [[nodiscard]] size_t saved_size() const;
  size_t export_to(std::span<uint8_t> out) const;
  void import_from(std::span<const uint8_t> saved);

 private:
  class Jobs;
  struct Squeezes;
  struct WipedOutput : Output {
    using Output::Output;
    WipedOutput(const WipedOutput&) = default;
    ~WipedOutput() { spec::wipe(this, sizeof *this); }
  };

  [[nodiscard]] bool keyed() const { return key_ != nullptr; }
  static void all_or_nothing(const Call& call, const auto& streams, const auto& change);
  static void require_together(hashjit_stream* const* streams, size_t count, const auto& check_each);
  void begin_bound();
  void take_message_of(const Stream& other);
  void update_in_a_call(Piece piece);
  void require_room(size_t size) const;
  void require_output() const;
  std::unique_ptr<WipedOutput> copy_of_output(Call& call) const;

  std::shared_ptr<const Hasher> hasher_;
  PartialHash message_;
  std::shared_ptr<const Framing> key_;   // null without a key; copies of a stream share it
  std::unique_ptr<WipedOutput> output_;  // null until the first squeeze
  size_t place_ = 0;                     // in the latest list of streams, to find one that is there twice
};

// A call that may be cancelled half way keeps copies, and puts them back.
void Stream::all_or_nothing(const Call& call, const auto& streams, const auto& change) {
  if (!call.may_be_cancelled()) return change();
  std::deque<Stream> copies;
  for (const Stream* stream : streams) copies.emplace_back(*stream);
  try {
    change();
  } catch (...) {
    for (size_t i = 0; i < streams.size(); ++i) streams[i]->take_message_of(copies[i]);
    throw;
  }
}

inline void Stream::require_room(size_t size) const {
  if (output_) refuse("the stream", "has begun its output, and takes no more input until it is reset");
  if (size > max_message_size - message_.length) refuse("the stream", "would reach 2^61 bytes");
}

}  // namespace hashjit::engine

struct hashjit_stream : hashjit::engine::Stream {
  using Stream::Stream;
};
