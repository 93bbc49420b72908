// A message that arrives in pieces.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "engine/run/one_lane.hpp"
#include "spec/tree.hpp"

namespace hashjit::engine {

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
  // What `Mode::split` leaves of the length. As neighbours, the two would be added up in a slow vector.
  size_t pending_size = 0;

  PartialHash() = default;  // for `assign` to fill
  explicit PartialHash(const Hasher& hasher, const Prefix* prefix = nullptr) { restart(hasher, prefix); }
  PartialHash(const Hasher& hasher, const PartialHash& other) { assign(hasher, other); }

  // Copies only the bytes that are in use.
  void assign(const Hasher& hasher, const PartialHash& other) {
    hasher.copy_state(other.state, state);
    length = other.length;
    pending_size = other.pending_size;
    runtime::copy_short(other.pending.data(), pending_size, pending.data());
    if (!other.subtrees) return;
    std::copy_n(other.subtrees->values.begin(), std::bit_width(finished_chunks(hasher)),
                make_room_for_subtrees().values.begin());
  }

  Subtrees& make_room_for_subtrees() {
    if (!subtrees) subtrees = std::make_unique_for_overwrite<Subtrees>();
    return *subtrees;
  }

  // A mode that closes holds the prefix's block back, as it does any other.
  void restart(const Hasher& hasher, const Prefix* prefix) {
    const bool holds_back = prefix != nullptr && hasher.mode().closes();
    hasher.copy_state(prefix == nullptr || holds_back ? hasher.iv() : prefix->state, state);
    length = prefix != nullptr ? prefix->length : 0;
    pending_size = holds_back ? hasher.mode().block_size() : 0;
    if (holds_back) runtime::copy_short(prefix->block.data(), pending_size, pending.data());
  }

  [[nodiscard]] Ending ending() const { return {state.data(), pending.data(), pending_size, length}; }

  // Whether so many more bytes leave no block to hash. Then `keep` takes them.
  [[nodiscard]] bool can_keep(const Hasher& hasher, size_t size) const {
    return size < hasher.mode().block_size() + (hasher.mode().closes() ? 1 : 0) - pending_size;
  }
  [[gnu::always_inline]] void keep(Piece piece) {
    length += piece.size;
    runtime::copy_short(piece.data, piece.size,
                        pending.data() + std::exchange(pending_size, pending_size + piece.size));
  }

  // Points the lane at the next blocks to hash, and counts them. Once there are none, the piece is used up.
  // Whole blocks are hashed where they lie, and only the odd bytes before and after them are copied.
  [[gnu::always_inline]] uint64_t next_blocks(const Hasher& hasher, Piece& piece, codegen::Lane& lane) {
    if (can_keep(hasher, piece.size)) {
      keep(piece);
      return 0;
    }
    const bool is_direct = pending_size == 0;
    const uint64_t blocks = is_direct ? hasher.mode().split(piece.size).blocks : 1;
    const size_t taken = blocks * hasher.mode().block_size() - pending_size;
    lane = {state.data(), is_direct ? piece.data : pending.data(), nullptr, state.data()};
    if (!is_direct) runtime::copy_short(piece.data, taken, pending.data() + pending_size);
    length += taken;
    pending_size = 0;
    piece.drop(taken);
    return blocks;
  }

  // Whether `next_blocks` and `absorb` can take so many more bytes. `update` in message.hpp takes any.
  [[nodiscard]] bool stays_in_one_chunk(const Hasher& hasher, size_t size) const {
    return !hasher.is_tree() || length + size <= (finished_chunks(hasher) + 1) * spec::tree::chunk_size;
  }
  [[nodiscard]] uint64_t finished_chunks(const Hasher& hasher) const {
    return hasher.is_tree() ? (length - pending_size) / spec::tree::chunk_size : 0;
  }

  void absorb(const Hasher& hasher, const Kernel& kernel, Piece piece) {
    for (codegen::Lane lane; const uint64_t blocks = next_blocks(hasher, piece, lane);) {
      kernel(&lane, blocks);
      if (piece.size == 0) return;
    }
  }
};

}  // namespace hashjit::engine
