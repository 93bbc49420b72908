// A message that arrives in pieces.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "engine/run/one_lane.hpp"
#include "spec/tree.hpp"

namespace hashjit::engine {

// The bytes of an update that aren't hashed yet.
struct Piece {
  const uint8_t* data;
  size_t size;
  bool starts_a_block = false;  // Nothing is pending, not even a full block that was held back.

  void drop(size_t count) { data += count, size -= count; }
};

// Entry n is a finished subtree of 2^n chunks, where bit n of the count of finished chunks is set.
struct Subtrees {
  std::array<spec::tree::Value, spec::tree::most_levels> values;

  Subtrees() = default;
  Subtrees(const Subtrees&) = delete;
  Subtrees& operator=(const Subtrees&) = delete;
  ~Subtrees() { spec::wipe(values.data(), sizeof values); }
};

// A message so far: the state after its whole blocks, and the bytes since.
struct PartialHash {
  alignas(16) State state;
  alignas(16) std::array<uint8_t, spec::max_block_size> pending;
  uint64_t length = 0;
  std::unique_ptr<Subtrees> subtrees;  // of a tree that is past its first chunk

  explicit PartialHash(const Hasher& hasher, const Prefix* prefix = nullptr) { restart(hasher, prefix); }
  PartialHash(const Hasher& hasher, const PartialHash& other) { assign(hasher, other); }

  // Copies only the bytes that are in use.
  void assign(const Hasher& hasher, const PartialHash& other) {
    hasher.copy_state(other.state, state);
    length = other.length;
    std::copy_n(other.pending.data(), pending_size(hasher), pending.data());
    if (other.subtrees) make_room_for_subtrees().values = other.subtrees->values;
  }

  Subtrees& make_room_for_subtrees() {
    if (!subtrees) subtrees = std::make_unique<Subtrees>();
    return *subtrees;
  }

  // A mode that closes holds the prefix's block back, as it does any other.
  void restart(const Hasher& hasher, const Prefix* prefix) {
    const bool holds_back = prefix != nullptr && hasher.mode().closes();
    hasher.copy_state(prefix == nullptr || holds_back ? hasher.iv() : prefix->state, state);
    length = prefix != nullptr ? hasher.mode().block_size() : 0;
    if (holds_back) std::copy_n(prefix->block.begin(), length, pending.begin());
  }

  [[nodiscard]] Ending ending(const Hasher& hasher) const {
    return {state.data(), pending.data(), pending_size(hasher), length};
  }
  [[nodiscard]] size_t pending_size(const Hasher& hasher) const { return hasher.mode().split(length).rest; }

  // Points the lane at the next blocks to hash, and counts them. Once there are none, the piece is used up.
  uint64_t next_blocks(const Hasher& hasher, Piece& piece, codegen::Lane& lane);

  // Whether `next_blocks` and `absorb` can take so many more bytes. `update` in message.hpp takes any.
  [[nodiscard]] bool stays_in_one_chunk(const Hasher& hasher, size_t size) const {
    const uint64_t in_this_chunk = length - finished_chunks(hasher) * spec::tree::chunk_size;
    return !spec::tree::is_needed(hasher.mode(), in_this_chunk + size, 0);
  }
  [[nodiscard]] uint64_t finished_chunks(const Hasher& hasher) const {
    return hasher.is_tree() ? (length - pending_size(hasher)) / spec::tree::chunk_size : 0;
  }

  void absorb(const Hasher& hasher, const Kernel& kernel, Piece piece);
};

}  // namespace hashjit::engine
