// Streams, updated alone or side by side in a kernel's lanes.
#include "engine/uses/stream.hpp"

#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "engine/errors.hpp"
#include "engine/run/lanes.hpp"
#include "engine/run/tree.hpp"

namespace hashjit::engine {

Stream::Stream(std::shared_ptr<const Hasher> hasher) : hasher_(std::move(hasher)), message_(*hasher_) {}

Stream::Stream(std::shared_ptr<const Hasher> hasher, const uint8_t* key, size_t key_size)
    : Stream(std::move(hasher)) {
  require_key(*hasher_, key_size);
  auto states = std::make_shared<WipedKey>(*hasher_);
  Call call(*hasher_, {.blocks = blocks_in(*hasher_, static_cast<double>(key_size)), .is_secret = true});
  call.run([&] { prepare_key(call, {key, key_size}, *states); });
  key_ = std::move(states);
  reset();
}

Stream::Stream(const Stream& other)
    : hasher_(other.hasher_),
      message_(*hasher_),
      key_(other.key_),
      output_(other.output_ ? std::make_unique<WipedOutput>(*other.output_) : nullptr) {
  take_message_of(other);
}

void Stream::take_message_of(const Stream& other) {
  if (other.message_.subtrees) message_.make_room_for_subtrees();  // The allocator's frames aren't wiped.
  const auto copy = [&] { message_.assign(*hasher_, other.message_); };
  keyed() ? runtime::without_traces(runtime::stack_for_copying, copy) : copy();
}

Stream::~Stream() {
  spec::wipe(message_.state.data(), hasher_->state_pitch());
  spec::wipe(message_.pending.data(), hasher_->mode().block_size());
}

void Stream::reset() {
  const size_t block_size = hasher_->mode().block_size();
  spec::wipe(message_.pending.data(), block_size);
  message_.subtrees.reset();
  output_.reset();
  if (!keyed()) return message_.restart(*hasher_, nullptr);
  runtime::without_traces(runtime::stack_for_copying, [&] { message_.restart(*hasher_, &key_->inner); });
}

void Stream::require_room(size_t size) const {
  if (output_) refuse("the stream", "has begun its output, and takes no more input until it is reset");
  if (size > max_message_size - message_.length) refuse("the stream", "would reach 2^61 bytes");
}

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

void Stream::update(const uint8_t* data, size_t size) {
  require_bytes(data, size, "data");
  require_room(size);
  // A keyed kernel wipes its own traces, and nothing else here touches the state.
  if (size <= short_message_size && message_.stays_in_one_chunk(*hasher_, size)) [[likely]]
    return message_.absorb(*hasher_, hasher_->single(keyed()), {data, size});
  update_in_a_call({data, size});
}

[[gnu::noinline]] void Stream::update_in_a_call(Piece piece) {
  Call call(*hasher_, {.blocks = blocks_in(*hasher_, static_cast<double>(piece.size)), .is_secret = keyed()});
  Stream* const self = this;
  all_or_nothing(call, std::span(&self, 1),
                 [&] { call.run([&] { engine::update(call, message_, piece); }); });
}

void Stream::digest(uint8_t* out) const {
  Call call(*hasher_, {.is_secret = keyed()});
  if (!keyed()) return finish(call, message_, digest_cut(hasher_->spec()), out);
  (void)call.single();
  call.run([&] { finish_hmac(call, *key_, message_, out); });
}

// The output moves on only once all of it is read.
void Stream::squeeze(std::span<uint8_t> out) {
  require_long_output(*hasher_);
  if (keyed()) refuse("an HMAC stream", "gives one digest, and no more output");
  Call call(*hasher_, {.blocks = blocks_in(*hasher_, static_cast<double>(out.size()))});
  if (output_ && !call.may_be_cancelled()) return output_->read(call, out);
  auto next =
      output_ ? std::make_unique<WipedOutput>(*output_) : std::make_unique<WipedOutput>(call, message_);
  next->read(call, out);
  output_ = std::move(next);
}

void Stream::midstate(uint8_t* out) const {
  if (keyed()) refuse("an HMAC stream", "doesn't give out its state, which is as secret as its key");
  if (!fits_a_lane(hasher_->mode(), nullptr, message_.length + 1, {1}))
    refuse("a midstate", "holds no more of a tree than a part of its first chunk, of 1,024 bytes");
  const size_t pending = message_.pending_size(*hasher_);
  if (pending % hasher_->mode().block_size() != 0) {
    throw std::invalid_argument("a midstate follows whole blocks, and the stream is " +
                                std::to_string(pending) + " bytes into one");
  }
  const Lane held_back{message_.state.data(), message_.pending.data(), nullptr, out};
  if (pending != 0) return hasher_->single()(&held_back, 1);
  std::copy_n(message_.state.data(), hasher_->spec().state_size(), out);
}

class Stream::Jobs {
 public:
  Jobs(hashjit_stream* const* streams, const void* const* data, const size_t* sizes)
      : hasher_(streams[0]->hasher()), streams_(streams), data_(data), sizes_(sizes) {}

  static size_t slots() { return max_slots; }

  uint64_t start(size_t index, Lane& lane, size_t slot) {
    jobs_[slot] = {&streams_[index]->message_, {static_cast<const uint8_t*>(data_[index]), sizes_[index]}};
    return resume(lane, slot);
  }

  void advance(Lane& lane, size_t /*slot*/, uint64_t blocks) const {
    advance_blocks(lane, blocks * hasher_.spec().block_size());
  }

  uint64_t resume(Lane& lane, size_t slot) {
    Job& job = jobs_[slot];
    return job.piece.size != 0 ? job.message->next_blocks(hasher_, job.piece, lane) : 0;
  }

 private:
  struct Job {
    PartialHash* message;
    Piece piece;
  };

  const Hasher& hasher_;
  hashjit_stream* const* streams_;
  const void* const* data_;
  const size_t* sizes_;
  std::array<Job, max_slots> jobs_;
};

// Returns whether any is keyed.
bool Stream::require_distinct_and_alike(hashjit_stream* const* streams, const size_t* sizes, size_t count) {
  const auto refuse_stream = [](size_t i, const char* fault) {
    refuse(("streams[" + std::to_string(i) + "]").c_str(), fault);
  };
  bool keyed = false;
  for (size_t i = 0; i < count; ++i) {
    if (streams[i] == nullptr) refuse_stream(i, "is null");
    const Hasher &first = streams[0]->hasher(), &own = streams[i]->hasher();
    if (&own != &first && !spec::same_function(own.spec(), first.spec())) {
      refuse_stream(i, "is of another hash function than the first");
    }
    streams[i]->require_room(sizes[i]);
    keyed |= streams[i]->keyed();
  }
  size_t marked = 0;
  while (marked < count && !std::exchange(streams[marked]->listed_, true)) ++marked;
  for (size_t i = 0; i < marked; ++i) streams[i]->listed_ = false;
  if (marked != count) refuse_stream(marked, "is listed twice");
  return keyed;
}

void Stream::update_many(hashjit_stream* const* streams, const void* const* data, const size_t* sizes,
                         size_t count) {
  if (count == 1 && streams != nullptr && data != nullptr && sizes != nullptr && streams[0] != nullptr &&
      fits_memory(data[0], sizes[0])) {
    return streams[0]->update(static_cast<const uint8_t*>(data[0]), sizes[0]);
  }
  require_array(streams, count, sizeof(hashjit_stream*), "streams");
  const double bytes = require_messages(data, sizes, count, "data").bytes;
  const bool keyed = require_distinct_and_alike(streams, sizes, count);
  if (count == 0) return;
  const Hasher& hasher = streams[0]->hasher();
  const auto piece = [&](size_t i) { return Piece{static_cast<const uint8_t*>(data[i]), sizes[i]}; };
  bool fit_lanes = true;
  for (size_t i = 0; i < count; ++i) fit_lanes &= streams[i]->message_.stays_in_one_chunk(hasher, sizes[i]);
  const Ladder& ladder = hasher.ladder(keyed ? Hasher::Use::keyed_blocks : Hasher::Use::blocks);
  Call call(hasher, {.ladder = &ladder, .jobs = fit_lanes ? count : 1, .blocks = blocks_in(hasher, bytes)});
  all_or_nothing(call, std::span(streams, count), [&] {
    if (!fit_lanes) {
      // A tree fills the lanes with its own chunks. All the updates are made ready before any stream changes.
      std::vector<TreeUpdate> updates;
      updates.reserve(count);
      for (size_t i = 0; i < count; ++i) updates.emplace_back(call, streams[i]->message_, piece(i));
      call.run([&] { std::ranges::for_each(updates, &TreeUpdate::apply); });
    } else if (call.lanes_pay()) {
      const auto length = [&](size_t i) { return hasher.mode().split(sizes[i]).blocks; };
      run_in_lanes<Jobs>(call, length, streams, data, sizes);
    } else {
      for (size_t i = 0; i < count; ++i) engine::update(call, streams[i]->message_, piece(i));
    }
  });
}

}  // namespace hashjit::engine
