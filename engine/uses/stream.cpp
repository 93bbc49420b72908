// Streams, updated and squeezed alone or side by side in a kernel's lanes.
#include "engine/uses/stream.hpp"

#include <cmath>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "engine/run/lanes.hpp"
#include "engine/run/root_queue.hpp"
#include "engine/run/tree.hpp"
#include "engine/uses/status.hpp"
#include "runtime/fixed_timing.hpp"

namespace hashjit::engine {

namespace {

[[noreturn, gnu::noinline]] void refuse_stream(size_t index, const char* fault) {
  refuse(("streams[" + std::to_string(index) + "]").c_str(), fault);
}

// Zeroes whole lines, with no call to the C library.
void wipe_short(std::span<uint8_t> bytes, size_t size) {
  for (size_t at = 0; at < size; at += 64) spec::wipe(&bytes[at], 64);
}

uint64_t midstate_limit(const Hasher& hasher) {
  return !hasher.is_plain() ? 0 : hasher.is_tree() ? spec::tree::chunk_size : max_message_size;
}

void require_midstate(const Hasher& hasher, std::span<const uint8_t> state, uint64_t hashed, Piece rest) {
  require_state_size(hasher, state.size());
  required(state.data(), "state");
  require_bytes(rest.data, rest.size, "rest");
  if (hashed >= midstate_limit(hasher)) refuse("hashed", "isn't below what hashjit_midstate_limit gives");
  if (hasher.mode().split(hashed + 1).rest != 1) refuse("hashed", "isn't whole blocks");
  if (hashed != 0 && rest.size == 0 && hasher.mode().closes())
    refuse("the rest", "needs a byte, since this mode marks its last block");
}

}  // namespace

[[gnu::flatten]] Stream::Stream(const std::shared_ptr<const Hasher>& hasher) : hasher_(hasher) {
  hasher_->is_plain() ? message_.restart(*hasher_, nullptr) : begin_bound();
}

[[gnu::noinline]] void Stream::begin_bound() {
  require_arguments(*hasher_);
  key_ = hasher_->binding();
  reset();
}

Stream::Stream(const std::shared_ptr<const Hasher>& hasher, const uint8_t* key, size_t key_size)
    : Stream(hasher) {
  require_key(*hasher_, key_size);
  auto states = std::make_shared<WipedFraming>(hasher_->spec());
  Call call(*hasher_, {.blocks = blocks_in(*hasher_, static_cast<double>(key_size)), .is_secret = true});
  call.run([&] { prepare_key(call, {key, key_size}, *states); });
  key_ = std::move(states);
  reset();
}

[[gnu::flatten]] Stream::Stream(const Stream& other) : hasher_(other.hasher_), key_(other.key_) {
  if (other.output_) {
    constexpr size_t allocator_frames = 4096;
    runtime::without_traces(keyed() ? allocator_frames : 0,
                            [&] { output_ = std::make_unique<WipedOutput>(*other.output_); });
  }
  take_message_of(other);
}

void Stream::take_message_of(const Stream& other) {
  if (other.message_.subtrees) message_.make_room_for_subtrees();  // The allocator's frames aren't wiped.
  const auto copy = [&] { message_.assign(*hasher_, other.message_); };
  keyed() ? runtime::without_traces(copy) : copy();
}

Stream::~Stream() {
  wipe_short(message_.state, hasher_->state_pitch());
  wipe_short(message_.pending, hasher_->mode().block_size());
}

[[gnu::flatten]] void Stream::reset() {
  wipe_short(message_.pending, hasher_->mode().block_size());
  message_.subtrees.reset();
  output_.reset();
  if (!keyed()) return message_.restart(*hasher_, nullptr);
  runtime::without_traces([&] { begin_framed(*hasher_, key_.get(), message_); });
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

void Stream::require_room(size_t size) const {
  if (output_) refuse("the stream", "has begun its output, and takes no more input until it is reset");
  if (size > max_message_size - message_.length) refuse("the stream", "would reach 2^61 bytes");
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
  const Hasher& hasher = *hasher_;
  const Kernel& kernel = hasher.single(keyed());
  const Cut cut = digest_cut(hasher.spec());
  if (!fits_a_lane(hasher.mode(), nullptr, message_.length, cut) || (keyed() && key_->tail.size != 0)) {
    Call call(hasher, {.is_secret = keyed()});
    return call.run([&] { finish_framed(call, key_.get(), message_, cut, out); });
  }
  const auto finish_to = [&](uint8_t* digest) __attribute__((always_inline)) {
    alignas(16) State scratch;
    write_result(hasher, kernel, message_.ending(), scratch, cut, digest);
  };
  if (!keyed()) return finish_to(out);
  runtime::without_traces([&] {
    alignas(16) DigestBytes inner;
    finish_to(key_->has_outer() ? inner.data() : out);
    if (key_->has_outer()) digest_in_lane(hasher, kernel, &key_->outer, inner.data(), cut.size, cut, out);
  });
}

inline void Stream::require_output() const {
  if (output_) return;
  require_long_output(*hasher_);
  if (keyed() && key_->has_outer()) refuse("an HMAC stream", "gives one digest, and no more output");
}

inline std::unique_ptr<Stream::WipedOutput> Stream::copy_of_output(Call& call) const {
  return output_ ? std::make_unique<WipedOutput>(*output_)
                 : std::make_unique<WipedOutput>(call, *hasher_, message_);
}

// The output moves on only once all of it is read.
void Stream::squeeze(std::span<uint8_t> out) {
  require_output();
  Call call(*hasher_, {.blocks = blocks_in(*hasher_, static_cast<double>(out.size()))});
  call.run([&] {
    if (output_ && !call.may_be_cancelled()) return output_->read(call, out);
    auto next = copy_of_output(call);
    next->read(call, out);
    output_ = std::move(next);
  });
}

void Stream::midstate(uint8_t* out) const {
  if (keyed()) refuse("a keyed stream", "doesn't give out its state, which is as secret as its key");
  if (!fits_a_lane(hasher_->mode(), nullptr, message_.length + 1, {1}))
    refuse("a midstate", "holds no more of a tree than a part of its first chunk, of 1,024 bytes");
  const size_t pending = message_.pending_size;
  if (pending % hasher_->mode().block_size() != 0) {
    throw std::invalid_argument("a midstate follows whole blocks, and the stream is " +
                                std::to_string(pending) + " bytes into one");
  }
  const Lane held_back{message_.state.data(), message_.pending.data(), nullptr, out};
  if (pending != 0) return hasher_->single()(&held_back, 1);
  std::copy_n(message_.state.data(), hasher_->spec().state_size(), out);
}

void Stream::resume(std::span<const uint8_t> state, uint64_t hashed, Piece rest) {
  require_midstate(*hasher_, state, hashed, rest);
  runtime::copy_short(state.data(), state.size(), message_.state.data());
  message_.length = hashed;
  update(rest.data, rest.size);
}

class Stream::Jobs {
 public:
  Jobs(hashjit_stream* const* streams, const void* const* data, const size_t* sizes)
      : hasher_(streams[0]->hasher()), streams_(streams), data_(data), sizes_(sizes) {}

  static size_t slots() { return max_slots; }

  uint64_t start(size_t index, Lane& lane, size_t slot) {
    jobs_[slot] = {&streams_[index]->message_, {as_bytes(data_[index]), sizes_[index]}};
    return resume(lane, slot);
  }

  void advance(Lane& lane, size_t /*slot*/, uint64_t blocks) const {
    advance_blocks(lane, blocks * hasher_.spec().block_size());
  }

  uint64_t resume(Lane& lane, size_t slot) {
    Job& job = jobs_[slot];
    return job.message->next_blocks(hasher_, job.piece, lane);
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

[[gnu::always_inline]] inline void Stream::require_together(hashjit_stream* const* streams, size_t count,
                                                            const auto& check_each) {
  const Hasher& hasher = streams[0]->hasher();
  for (size_t i = 0; i < count; ++i) {
    Stream* const stream = streams[i];
    if (stream == nullptr) refuse_stream(i, "is null");
    if (&stream->hasher() != &hasher && !spec::same_function(stream->hasher().spec(), hasher.spec()))
      refuse_stream(i, "is of another hash function than the first");
    stream->place_ = i;
    check_each(stream, i);
  }
  for (size_t i = 0; i < count; ++i) {
    if (streams[i]->place_ != i) refuse_stream(streams[i]->place_, "is listed twice");
  }
}

void Stream::update_many(hashjit_stream* const* streams, const void* const* data, const size_t* sizes,
                         size_t count) {
  require_array(streams, count, sizeof(hashjit_stream*), "streams");
  require_array(data, count, sizeof *data, "data");
  require_array(sizes, count, sizeof *sizes, "the array of sizes");
  if (count == 0) return;
  const Hasher& hasher = required(streams[0], "streams[0]")->hasher();
  const auto piece = [=](size_t i) { return Piece{as_bytes(data[i]), sizes[i]}; };
  bool keyed = false, share_iv = true, fit_lanes = true, fill_blocks = false;
  uint64_t bytes = 0;  // of the streams that fill a block
  require_together(streams, count, [&](const Stream* stream, size_t i) __attribute__((always_inline)) {
    if (!fits_memory(data[i], sizes[i])) require_messages(data, sizes, count, "data");
    stream->require_room(sizes[i]);
    keyed |= stream->keyed();
    share_iv &= stream->hasher().binding() == hasher.binding();
    if (stream->message_.can_keep(hasher, sizes[i])) return;
    fill_blocks = true;
    fit_lanes &= stream->message_.stays_in_one_chunk(hasher, sizes[i]);
    bytes += stream->message_.pending_size + sizes[i];
  });
  if (!fill_blocks) {
    for (size_t i = 0; i < count; ++i) streams[i]->message_.keep(piece(i));
    return;
  }
  if (count == 1) return streams[0]->update(piece(0).data, sizes[0]);

  const Ladder& ladder = hasher.ladder(keyed ? Hasher::Use::keyed_blocks : Hasher::Use::blocks);
  Call call(hasher, {.ladder = &ladder,
                     .jobs = fit_lanes ? count : 1,
                     .blocks = blocks_in(hasher, static_cast<double>(bytes))});
  all_or_nothing(call, std::span(streams, count), [&] {
    if (!fit_lanes) {
      // All the updates are made ready before any stream changes.
      std::vector<TreeUpdate> updates;
      updates.reserve(count);
      for (size_t i = 0; i < count; ++i) updates.emplace_back(call, streams[i]->message_, piece(i));
      if (share_iv) return call.run([&] { TreeUpdate::apply(call, updates); });
      for (size_t i = 0; i < count; ++i) {
        Call own(streams[i]->hasher(), {.is_secret = true, .outer = &call});
        own.run([&] { TreeUpdate::apply(own, {&updates[i], 1}); });
      }
    } else if (call.lanes_pay()) {
      const auto length = [&](size_t i) { return hasher.mode().split(sizes[i]).blocks; };
      run_in_lanes<Jobs>(call, length, streams, data, sizes);
    } else {
      for (size_t i = 0; i < count; ++i) engine::update(call, streams[i]->message_, piece(i));
    }
  });
}

// The work of `squeeze_many`, which all its threads share.
struct Stream::Squeezes {
  Call& call;
  hashjit_stream* const* streams;
  uint8_t* const* outs;
  size_t size;
  std::vector<std::unique_ptr<WipedOutput>> copies;  // of the outputs, where the call may fail half way

  Output& output(size_t i) {
    if (copies.empty()) return *streams[i]->output_;
    if (!copies[i]) copies[i] = streams[i]->copy_of_output(call);
    return *copies[i];
  }

  [[nodiscard]] RootQueue new_queue() const {
    return {call, static_cast<size_t>(std::min(std::ceil(call.blocks()), double{max_lanes})), true};
  }

  void read_trees() {
    RootQueue queue = new_queue();
    while (const JobRange range = call.take()) {
      for (size_t i = range.begin; i < range.end; ++i) output(i).queue_blocks(queue, {outs[i], size});
      queue.flush();
      for (size_t i = range.begin; i < range.end; ++i) output(i).move_past({outs[i], size});
      call.count(range.size());
    }
  }

  // Each block of output must leave the state before the next, so every call of a kernel runs just one.
  void read_sponges() {
    const Kernel& widest = call.widest();
    const size_t rate = call.hasher().mode().block_size();
    LaneTable<> lanes;
    std::array<Reader, max_lanes> readers;
    const auto wants_more = [&](size_t at) __attribute__((always_inline)) {
      return readers[at].output->take_from_sponge(rate, readers[at].out, readers[at].left, lanes[at]);
    };
    JobCursor cursor(call);
    Tally tally(call);
    for (size_t held = 0;;) {
      for (size_t i = 0; held < widest.lanes() && cursor.take(i);) {
        Stream& stream = *streams[i];
        if (!stream.output_)
          copies[i] = std::make_unique<WipedOutput>(*stream.hasher_, stream.message_, lanes[held]);
        readers[held] = {&output(i), outs[i], size};
        if (!stream.output_ || wants_more(held)) ++held;
      }
      if (held == 0) return;
      run_all(call.ladder(), widest, lanes.begin(), held, 1);
      tally.add(held);
      for (size_t at = held; at-- > 0;) {
        if (wants_more(at)) continue;
        readers[at] = readers[--held];
        lanes[at] = lanes[held];
      }
    }
  }

  struct Reader {
    Output* output;
    uint8_t* out;
    size_t left;
  };
};

void Stream::squeeze_many(hashjit_stream* const* streams, uint8_t* const* outs, size_t size, size_t count) {
  require_array(streams, count, sizeof(hashjit_stream*), "streams");
  require_array(outs, count, sizeof *outs, "outs");
  if (count == 0) return;
  const Hasher& hasher = required(streams[0], "streams[0]")->hasher();
  bool keyed = false, have_begun = true;
  require_together(streams, count, [&](const Stream* stream, size_t i) {
    if (!fits_memory(outs[i], size))
      require_bytes(outs[i], size, ("outs[" + std::to_string(i) + "]").c_str());
    const Results result{outs[i], 1, size, "an output"};
    result.require_apart(streams, count * sizeof(hashjit_stream*), "array of streams");
    result.require_apart(outs, count * sizeof *outs, "array of outputs");
    stream->require_output();
    keyed |= stream->keyed();
    have_begun &= stream->output_ != nullptr;
  });
  if (count == 1) return streams[0]->squeeze({outs[0], size});

  // A tree's blocks of output each take a lane, so its streams aren't the jobs of a ladder.
  const Hasher::Use use = keyed ? Hasher::Use::keyed_blocks : Hasher::Use::blocks;
  const double blocks = blocks_in(hasher, static_cast<double>(size));
  Call call(hasher, {.ladder = hasher.is_tree() ? nullptr : &hasher.ladder(use),
                     .jobs = count,
                     .blocks = static_cast<double>(count) * (have_begun ? blocks : std::ceil(blocks)),
                     .is_secret = keyed});
  call.take_in_sets(hasher.is_tree() ? 1 : call.widest().lanes());
  Squeezes work{call, streams, outs, size, {}};
  if (!have_begun || call.may_be_cancelled()) work.copies.resize(count);
  if (hasher.is_tree() && call.threads() > 1) (void)work.new_queue();  // Only the first may fail.
  call.run([&] { hasher.is_tree() ? work.read_trees() : work.read_sponges(); },
           sizeof(RootQueue) + sizeof(LaneTable<>));
  for (size_t i = 0; i < work.copies.size(); ++i) streams[i]->output_ = std::move(work.copies[i]);
}

}  // namespace hashjit::engine

using namespace hashjit::engine;

// Apart, so that the smallest updates don't pay for this frame.
[[gnu::noinline, gnu::flatten]] static int checked_update(hashjit_stream* stream, const void* data,
                                                          size_t size) {
  return guarded([&] { required(stream, "stream")->update(as_bytes(data), size); });
}

int hashjit_stream_new(const hashjit_hash* hash, hashjit_stream** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    *out = new hashjit_stream(required(hash, "hash")->hasher);
  });
}

int hashjit_stream_new_hmac(const hashjit_hash* hash, const void* key, size_t key_size,
                            hashjit_stream** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    require_bytes(key, key_size, "key");
    *out = new hashjit_stream(required(hash, "hash")->hasher, as_bytes(key), key_size);
  });
}

int hashjit_stream_copy(const hashjit_stream* stream, hashjit_stream** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    *out = new hashjit_stream(*required(stream, "stream"));
  });
}

[[gnu::flatten]] void hashjit_stream_free(hashjit_stream* stream) { delete stream; }

int hashjit_stream_reset(hashjit_stream* stream) {
  return guarded([&] { required(stream, "stream")->reset(); });
}

int hashjit_stream_update(hashjit_stream* stream, const void* data, size_t size) {
  const hashjit::runtime::FixedTiming fixed_timing;
  if (stream != nullptr && stream->try_to_keep(as_bytes(data), size)) return HASHJIT_OK;
  return checked_update(stream, data, size);
}

int hashjit_stream_update_many(hashjit_stream* const* streams, const void* const* data, const size_t* sizes,
                               size_t count) {
  return guarded([&] { Stream::update_many(streams, data, sizes, count); });
}

int hashjit_stream_digest(const hashjit_stream* stream, uint8_t* out) {
  return guarded([&] { required(stream, "stream")->digest(required(out, "out")); });
}

int hashjit_stream_squeeze(hashjit_stream* stream, uint8_t* out, size_t size) {
  return guarded([&] {
    require_bytes(out, size, "out");
    required(stream, "stream")->squeeze({out, size});
  });
}

int hashjit_stream_squeeze_many(hashjit_stream* const* streams, uint8_t* const* outs, size_t size,
                                size_t count) {
  return guarded([&] { Stream::squeeze_many(streams, outs, size, count); });
}

int hashjit_stream_midstate(const hashjit_stream* stream, uint8_t* state, size_t state_size) {
  return guarded([&] {
    require_state_size(required(stream, "stream")->hasher(), state_size);
    stream->midstate(required(state, "state"));
  });
}

size_t hashjit_stream_saved_size(const hashjit_stream* stream) { return stream ? stream->saved_size() : 0; }

int hashjit_stream_export(const hashjit_stream* stream, uint8_t* out, size_t* size) {
  return guarded([&] {
    require_bytes(out, *required(size, "size"), "out");
    *size = required(stream, "stream")->export_to({out, *size});
  });
}

int hashjit_stream_import(const hashjit_hash* hash, const void* saved, size_t size, hashjit_stream** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    require_bytes(saved, size, "saved");
    auto stream = std::make_unique<hashjit_stream>(required(hash, "hash")->hasher);
    stream->import_from({as_bytes(saved), size});
    *out = stream.release();
  });
}

uint64_t hashjit_midstate_limit(const hashjit_hash* hash, size_t* least_rest) {
  if (least_rest != nullptr) *least_rest = hash != nullptr && hash->hasher->mode().closes() ? 1 : 0;
  return hash != nullptr ? midstate_limit(*hash->hasher) : 0;
}

[[gnu::flatten]] int hashjit_resume_digest(const hashjit_hash* hash, const uint8_t* state, size_t state_size,
                                           uint64_t hashed, const void* rest, size_t size, uint8_t* out) {
  return guarded([&] {
    const Hasher& hasher = hasher_of(hash);
    const Cut cut = digest_cut(hasher.spec());
    require_midstate(hasher, {state, state_size}, hashed, {as_bytes(rest), size});
    required(out, "out");
    const bool is_short = size <= short_message_size && hashed + size <= max_message_size;
    if (is_short && fits_a_lane(hasher.mode(), nullptr, hashed + size, cut)) [[likely]]
      return digest_ending(hasher, hasher.single(), {state, as_bytes(rest), size, hashed + size}, cut, out);
    Stream stream(hash->hasher);
    stream.resume({state, state_size}, hashed, {as_bytes(rest), size});
    stream.digest(out);
  });
}

int hashjit_resume_stream(const hashjit_hash* hash, const uint8_t* state, size_t state_size, uint64_t hashed,
                          const void* rest, size_t size, hashjit_stream** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    auto stream = std::make_unique<hashjit_stream>(required(hash, "hash")->hasher);
    stream->resume({state, state_size}, hashed, {as_bytes(rest), size});
    *out = stream.release();
  });
}
