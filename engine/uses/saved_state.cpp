// A stream as bytes that any machine can resume. Version 1 is:
//
//   4 bytes   "HJS", then the version
//   32        the function's fingerprint, from spec/identity.hpp
//   8         the message's length, little-endian
//   ...       the state, then the bytes since the last whole block
//   ...       for a tree, the chaining value of each finished subtree, the smallest first
//   16        the start of SHA-256 of all the above, which finds damage and doesn't stop forgery
#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "engine/errors.hpp"
#include "engine/uses/stream.hpp"
#include "spec/identity.hpp"

namespace hashjit::engine {
namespace {

constexpr std::array<uint8_t, 3> magic = {'H', 'J', 'S'};
constexpr uint8_t version = 1;
constexpr size_t fingerprint_at = 4, length_at = 36, state_at = 44, checksum_size = 16;

size_t subtree_bytes(const Hasher& hasher, const PartialHash& message) {
  return std::popcount(message.finished_chunks(hasher)) * spec::tree::value_size;
}

}  // namespace

size_t Stream::saved_size() const {
  return state_at + hasher_->spec().state_size() + message_.pending_size + subtree_bytes(*hasher_, message_) +
         checksum_size;
}

size_t Stream::export_to(std::span<uint8_t> out) const {
  if (keyed()) refuse("a keyed stream", "can't be exported, since its state is as secret as its key");
  if (output_) refuse("the stream", "has begun its output, and can't be exported");
  const size_t state_size = hasher_->spec().state_size(), pending = message_.pending_size;
  if (saved_size() > out.size()) {
    throw std::invalid_argument("the saved state needs " + std::to_string(saved_size()) +
                                " bytes, and has room for " + std::to_string(out.size()));
  }
  uint8_t* next = out.data();
  const auto append = [&](const auto& bytes, size_t size) { next = std::copy_n(bytes.begin(), size, next); };
  append(magic, magic.size());
  *next++ = version;
  append(spec::fingerprint(hasher_->spec()), length_at - fingerprint_at);
  spec::store_word(false, message_.length, std::exchange(next, next + sizeof message_.length));
  append(message_.state, state_size);
  append(message_.pending, pending);
  for (uint64_t chunks = message_.finished_chunks(*hasher_); chunks != 0; chunks &= chunks - 1)
    append(message_.subtrees->values[std::countr_zero(chunks)], spec::tree::value_size);
  append(spec::sha256_of({out.data(), next}), checksum_size);
  return saved_size();
}

void Stream::import_from(std::span<const uint8_t> saved) {
  const char* const subject = "the saved state";
  if (keyed()) refuse(subject, "is of a plain stream, and this hash is bound to arguments");
  if (saved.size() < fingerprint_at || !std::ranges::equal(saved.first(magic.size()), magic)) {
    refuse(subject, "doesn't start as hashjit's do");
  }
  if (saved[magic.size()] != version) {
    throw std::invalid_argument("the saved state has version " + std::to_string(saved[magic.size()]) +
                                ", and this release reads version 1");
  }
  if (saved.size() < state_at + checksum_size) refuse(subject, "is cut short");
  if (saved.size() >
      state_at + spec::max_state_size + spec::max_block_size + sizeof(Subtrees) + checksum_size)
    refuse(subject, "is too long");
  const std::span<const uint8_t> body = saved.first(saved.size() - checksum_size);
  if (!std::equal(saved.end() - checksum_size, saved.end(), spec::sha256_of(body).begin())) {
    refuse(subject, "is damaged: its checksum is wrong");
  }
  if (!std::equal(&body[fingerprint_at], &body[length_at], spec::fingerprint(hasher_->spec()).begin())) {
    refuse(subject, "is of another hash function");
  }
  uint64_t length = 0;
  for (size_t at = state_at; at-- > length_at;) length = length << 8 | body[at];
  const size_t state_size = hasher_->spec().state_size(), pending = hasher_->mode().split(length).rest;
  message_.length = length;
  message_.pending_size = pending;
  if (length > max_message_size || saved.size() != saved_size()) {
    refuse(subject, "is damaged: its length doesn't fit its contents");
  }
  const uint8_t* next = &body[state_at];
  const auto take = [&](auto& bytes, size_t size) {
    std::copy_n(std::exchange(next, next + size), size, bytes.begin());
  };
  take(message_.state, state_size);
  take(message_.pending, pending);
  if (message_.finished_chunks(*hasher_) != 0) message_.make_room_for_subtrees();
  for (uint64_t chunks = message_.finished_chunks(*hasher_); chunks != 0; chunks &= chunks - 1)
    take(message_.subtrees->values[std::countr_zero(chunks)], spec::tree::value_size);
}

}  // namespace hashjit::engine
