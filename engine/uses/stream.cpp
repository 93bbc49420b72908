// Streams, updated alone or side by side in a kernel's lanes.
#include "engine/uses/stream.hpp"

#include <string>
#include <utility>
#include <vector>

#include "engine/errors.hpp"
#include "engine/run/jobs.hpp"
#include "engine/run/lanes.hpp"
#include "engine/run/longest_first.hpp"
#include "runtime/traces.hpp"

namespace hashjit::engine {

Stream::Stream(std::shared_ptr<const Hasher> hasher) : hasher_(std::move(hasher)), message_(*hasher_) {}

Stream::Stream(std::shared_ptr<const Hasher> hasher, const uint8_t* key, size_t key_size)
    : Stream(std::move(hasher)) {
  require_key(*hasher_, key_size);
  const Kernel& kernel = hasher_->single(true);
  auto states = std::make_shared<WipedKey>(*hasher_);
  runtime::without_traces(hmac_stack_for(*hasher_), [&] {
    Interruption interruption;
    prepare_key(*hasher_, kernel, key, key_size, *states, interruption);
  });
  key_ = std::move(states);
  reset();
}

Stream::Stream(const Stream& other)
    : hasher_(other.hasher_),
      message_(*hasher_),
      key_(other.key_),
      output_(other.output_ ? std::make_unique<Output>(*other.output_) : nullptr) {
  if (other.message_.subtrees) message_.make_room_for_subtrees();  // The allocator's frames aren't wiped.
  const auto copy = [&] { message_.assign(*hasher_, other.message_); };
  keyed() ? runtime::without_traces(runtime::stack_for_copying, copy) : copy();
}

Stream::~Stream() {
  if (output_) spec::wipe(output_.get(), sizeof(Output));
  spec::wipe(message_.state.data(), hasher_->state_pitch());
  spec::wipe(message_.pending.data(), hasher_->mode().block_size());
}

void Stream::reset() {
  const size_t block_size = hasher_->mode().block_size();
  spec::wipe(message_.pending.data(), block_size);
  message_.subtrees.reset();
  if (output_) spec::wipe(output_.get(), sizeof(Output));
  output_.reset();
  if (!keyed()) return message_.restart(*hasher_, hasher_->iv(), 0);
  runtime::without_traces(runtime::stack_for_copying, [&] { start_hmac(*hasher_, *key_, message_); });
}

void Stream::require_room(size_t size) const {
  if (output_) refuse("the stream", "has begun its output, and takes no more input until it is reset");
  if (size > max_message_size - message_.length) refuse("the stream", "would reach 2^61 bytes");
}

void Stream::update(const uint8_t* data, size_t size) {
  require_bytes(data, size, "data");
  require_room(size);
  const Kernel& kernel = hasher_->single(keyed());
  if (!keyed() || !hasher_->is_tree())
    return update_any(*hasher_, kernel, message_, {data, size}, Spread::lanes_and_threads);
  runtime::without_traces(hmac_stack,
                          [&] { update_any(*hasher_, kernel, message_, {data, size}, Spread::none); });
}

void Stream::digest(uint8_t* out) const {
  const Kernel& kernel = hasher_->single(keyed());
  if (!keyed()) return finish_any(*hasher_, kernel, false, message_, out);
  runtime::without_traces(hmac_stack_for(*hasher_),
                          [&] { finish_hmac(*hasher_, kernel, *key_, message_, out); });
}

void Stream::squeeze(std::span<uint8_t> out) {
  require_long_output(*hasher_);
  if (keyed()) refuse("an HMAC stream", "gives one digest, and no more output");
  const Kernel& kernel = hasher_->single();
  if (output_) return output_->read(*hasher_, kernel, false, out);
  auto begun = std::make_unique<Output>(*hasher_, kernel, message_);
  begun->read(*hasher_, kernel, false, out);
  output_ = std::move(begun);
}

void Stream::midstate(uint8_t* out) const {
  if (keyed()) refuse("an HMAC stream", "doesn't give out its state, which is as secret as its key");
  if (!message_.stays_in_one_chunk(*hasher_, 1))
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

// A tree fills the lanes with its own chunks. All the updates are made ready before any stream changes.
void Stream::update_trees(hashjit_stream* const* streams, const void* const* data, const size_t* sizes,
                          size_t count) {
  std::vector<TreeUpdate> updates;
  updates.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    const Hasher& hasher = streams[i]->hasher();
    const bool keyed = streams[i]->keyed();
    updates.emplace_back(hasher, hasher.single(keyed), streams[i]->message_,
                         Piece{static_cast<const uint8_t*>(data[i]), sizes[i]},
                         keyed ? Spread::none : Spread::lanes_and_threads);
  }
  for (size_t i = 0; i < count; ++i) {
    const auto apply = [&] { updates[i].apply(); };
    streams[i]->keyed() ? runtime::without_traces(hmac_stack, apply) : apply();
  }
}

void Stream::update_many(hashjit_stream* const* streams, const void* const* data, const size_t* sizes,
                         size_t count) {
  if (count == 1 && streams != nullptr && data != nullptr && sizes != nullptr && streams[0] != nullptr &&
      fits_memory(data[0], sizes[0])) {
    return streams[0]->update(static_cast<const uint8_t*>(data[0]), sizes[0]);
  }
  require_array(streams, count, sizeof(hashjit_stream*), "streams");
  const double bytes = require_messages(data, sizes, count, "data");
  const bool keyed = require_distinct_and_alike(streams, sizes, count);
  if (count == 0) return;
  const Hasher& hasher = streams[0]->hasher();
  for (size_t i = 0; i < count; ++i) {
    if (!streams[i]->message_.stays_in_one_chunk(hasher, sizes[i]))
      return update_trees(streams, data, sizes, count);
  }
  const Ladder& ladder = hasher.ladder(keyed ? Hasher::Use::keyed_blocks : Hasher::Use::blocks);
  const double blocks = bytes / static_cast<double>(hasher.spec().block_size());
  JobQueue queue(hasher.settings().threads, count, blocks, &ladder);
  if (queue.threads() == 1 && !hasher.break_even().lanes_pay(ladder, count, blocks)) {
    const Kernel& single = hasher.single(keyed);
    for (size_t i = 0; i < count; ++i)
      streams[i]->message_.absorb(hasher, single, {static_cast<const uint8_t*>(data[i]), sizes[i]});
    return;
  }
  const Kernel& widest = ladder.for_jobs(queue.share());
  const auto length = [&](size_t index) { return hasher.mode().split(sizes[index]).blocks; };
  queue.run([&] {
    Jobs jobs(streams, data, sizes);
    run_lanes(ladder, widest, LongestFirst(JobCursor(queue), widest.lanes(), length), jobs);
  });
}

}  // namespace hashjit::engine
