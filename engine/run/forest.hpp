// BLAKE3's trees, side by side. The chunks of all of them share lanes, and so do the parents of each level.
//
// A whole message's last value goes up a level as it is where it has no partner. In a stream it waits for
// one, so the finished chunks stand as one subtree for each set bit of their count. The chunk in which a
// stream ends so far stays open, and so none of its nodes is the root.
#pragma once

#include "engine/run/partial_hash.hpp"
#include "engine/run/root_queue.hpp"

namespace hashjit::engine {

class Forest {
  using Value = spec::tree::Value;
  static constexpr size_t chunk_size = spec::tree::chunk_size, block_size = spec::tree::block_size;

 public:
  // Chunks lie 1 KiB apart, so more of them in one call would evict each other from the first cache.
  static constexpr size_t most_lanes = 32;
  // A run is the most that a forest holds at once.
  static constexpr size_t run_levels = 8, run_chunks = 1 << run_levels, run_size = run_chunks * chunk_size;
  static constexpr size_t longest_message = run_size - block_size;  // A prefix may come first.

  // Has `add` fill a forest with about so many messages and bytes, and hashes it. Each whole message gives
  // `output` bytes, which is 0 for any other work. Once `add` is called, only a cancelled call throws.
  static void hash(const Call& call, size_t messages, size_t bytes, size_t output, const auto& add) {
    const auto work = [&]() __attribute__((noinline)) {
      Forest forest(call, messages, bytes, output);
      add(forest);
      forest.flush();
    };
    call.is_secret() ? runtime::without_traces(sizeof(Forest) + call.message_stack(), work) : work();
  }

  // Takes a whole message, unless it is too long. `prefix` may be null.
  bool add_message(const Prefix* prefix, Piece piece, uint8_t* out);
  // The run that follows `length` bytes of a longer message.
  void add_run(uint64_t length, const uint8_t* data, Value& out);
  // More bytes of a message, which has room for any subtrees. `runs` stands for the piece's first whole runs.
  void add_update(PartialHash& message, Piece piece, std::span<const Value> runs);

 private:
  // Whole chunks wait apart from the other leaves, whose unequal lengths take more calls.
  static constexpr size_t most_of_a_kind = run_chunks / 4;

  // The bytes of one chunk that are still to hash.
  struct Leaf {
    alignas(16) std::array<uint8_t, spec::tree::state_size> state;
    const uint8_t* first_block;  // null, or a stream's pending block
    const uint8_t* data;
    union {
      uint8_t* out;
      PartialHash* message;  // A stream takes its open chunk's state and last block.
    };
    uint8_t blocks;  // before the last one
    uint8_t rest;    // the last block's bytes
    bool is_root, is_open;
  };
  // Neighbouring nodes of one level.
  struct Tree {
    Subtrees* subtrees;  // those before the nodes; null where the nodes are all of the level
    uint8_t* out;
    uint64_t first;         // the first node's place in its level
    uint16_t begin, count;  // in `values_`, which has room for a subtree before them
    uint8_t level;
  };

  Forest(const Call& call, size_t messages, size_t bytes, size_t output);

  void plant(Tree tree, size_t room = 1);
  uint8_t* next_value();
  Leaf& add_leaf(const uint8_t* state, Piece piece, uint8_t* out, bool is_root = false);
  Leaf& add_chunk(uint64_t length, Piece piece, uint8_t* out);
  void add_chunks(uint64_t length, Piece piece);

  void run(size_t jobs, uint64_t blocks) { run_all(ladder_, widest_, lanes_.begin(), jobs, blocks); }
  void hash_up_to_last_blocks(std::span<Leaf> leaves);
  void hash_last_blocks(std::span<Leaf> leaves);
  void hash_leaves(size_t begin);
  void hash_level();
  void flush();

  const Call& call_;
  const spec::Mode mode_;
  const size_t output_;
  const Ladder& ladder_;
  const Kernel& widest_;
  // Whole chunks fill `leaves_` upwards from the middle, and the others downwards.
  size_t begin_ = most_of_a_kind, end_ = most_of_a_kind;
  size_t tree_count_ = 0, value_count_ = 0;
  RootQueue roots_;
  alignas(64) spec::tree::Block chunk_start_, parent_start_, root_start_;
  std::array<spec::tree::Block, most_of_a_kind> padded_;
  std::array<Value, 1 + run_chunks> values_;
  std::array<Tree, most_of_a_kind> trees_;
  std::array<Leaf, 2 * most_of_a_kind> leaves_;
  LaneTable<2 * most_of_a_kind> lanes_;
};

}  // namespace hashjit::engine
