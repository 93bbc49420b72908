// One stream at a time.
#include "engine/uses/stream.hpp"

#include <string>
#include <utility>

#include "engine/uses/status.hpp"
#include "runtime/fixed_timing.hpp"

namespace hashjit::engine {
namespace {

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

void Stream::require_output() const {
  if (output_) return;
  require_long_output(*hasher_);
  if (keyed() && key_->has_outer()) refuse("an HMAC stream", "gives one digest, and no more output");
}

std::unique_ptr<Stream::WipedOutput> Stream::copy_of_output(Call& call) const {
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
  const codegen::Lane held_back{message_.state.data(), message_.pending.data(), nullptr, out};
  if (pending != 0) return hasher_->single()(&held_back, 1);
  std::copy_n(message_.state.data(), hasher_->spec().state_size(), out);
}

void Stream::resume(std::span<const uint8_t> state, uint64_t hashed, Piece rest) {
  require_midstate(*hasher_, state, hashed, rest);
  runtime::copy_short(state.data(), state.size(), message_.state.data());
  message_.length = hashed;
  update(rest.data, rest.size);
}

}  // namespace hashjit::engine

using namespace hashjit::engine;

// The checks aren't inlined, so that the smallest updates don't pay for their frame.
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

int hashjit_stream_digest(const hashjit_stream* stream, uint8_t* out) {
  return guarded([&] { required(stream, "stream")->digest(required(out, "out")); });
}

int hashjit_stream_squeeze(hashjit_stream* stream, uint8_t* out, size_t size) {
  return guarded([&] {
    require_bytes(out, size, "out");
    required(stream, "stream")->squeeze({out, size});
  });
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
