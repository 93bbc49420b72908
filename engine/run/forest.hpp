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
  [[gnu::always_inline]] bool add_message(const Prefix* prefix, Piece piece, uint8_t* out) {
    if (piece.size > longest_message) return false;
    if (prefix != nullptr && piece.size == 0)
      piece = {std::exchange(prefix, nullptr)->block.data(), block_size};
    const uint8_t* const state = prefix != nullptr ? prefix->state.data() : chunk_start_.data();
    const size_t head = chunk_size - (prefix != nullptr ? block_size : 0);
    if (piece.size <= head) return add_leaf(state, piece, out, true), true;
    plant({.out = out}, 2 + (piece.size - head - 1) / chunk_size);
    add_leaf(state, {piece.data, head}, next_value());
    add_chunks(chunk_size, {piece.data + head, piece.size - head});
    return true;
  }

  // The run that follows `length` bytes of a longer message.
  void add_run(uint64_t length, const uint8_t* data, Value& out) {
    plant({.out = out.data()}, run_chunks);
    add_chunks(length, {data, run_size});
  }

  // More bytes of a message, which has room for any subtrees. `runs` stands for the piece's first whole runs.
  void add_update(PartialHash& message, Piece piece, std::span<const Value> runs) {
    if (message.can_keep(call_.hasher(), piece.size)) return message.keep(piece);
    const auto take = [&](size_t size) {
      message.length += size, piece.drop(size);
      return Piece{piece.data - size, size};
    };
    Subtrees* const subtrees = message.subtrees.get();
    plant({.subtrees = subtrees, .first = message.finished_chunks(call_.hasher())});
    if (const uint8_t* const pending = message.pending.data(); message.length != 0) {
      const size_t missing = block_size - message.pending_size;
      message.keep({piece.data, missing}), piece.drop(missing);
      const Piece head = take(std::min<size_t>(piece.size, -message.length % chunk_size));
      Leaf& leaf = add_leaf(message.state.data(), head.size != 0 ? head : Piece{pending, block_size},
                            piece.size != 0 ? next_value() : nullptr);
      if (head.size != 0) leaf.first_block = pending;
      if (piece.size == 0) return (void)(leaf.message = &message);
    }
    const auto add_whole_chunks = [&](size_t size) {
      add_chunks(message.length, {piece.data, size}), take(size);
    };
    if (!runs.empty()) {
      add_whole_chunks(-message.length % run_size);
      plant({.subtrees = subtrees, .first = message.length / run_size, .level = run_levels}, run_chunks);
      for (const Value& value : runs) std::ranges::copy(value, next_value());
      take(runs.size() * run_size);
      plant({.subtrees = subtrees, .first = message.length / chunk_size}, run_chunks);
    }
    add_whole_chunks((piece.size - 1) / chunk_size * chunk_size);
    add_chunk(message.length, piece, nullptr).message = &message;
    take(piece.size);
  }

 private:
  // Whole chunks wait apart from the other leaves, whose unequal lengths take more calls.
  static constexpr size_t most_of_a_kind = run_chunks / 4;

  // The bytes of one chunk that are still to hash.
  struct Leaf {
    alignas(16) std::array<uint8_t, spec::tree::state_size> state;
    const uint8_t *first_block, *data;  // The first is null, or a stream's pending block.
    uint8_t* out;
    PartialHash* message;  // In the place of `out`, a stream takes its open chunk's state and last block.
    uint8_t blocks, rest;  // The rest is the last block's bytes.
    bool is_root;
  };
  // Neighbouring nodes of one level.
  struct Tree {
    Subtrees* subtrees;  // those before the nodes; null where the nodes are all of the level
    uint8_t* out;
    uint64_t first;         // the first node's place in its level
    uint16_t begin, count;  // in `values_`, which has room for a subtree before them
    uint8_t level;
  };

  // A message ends half way through a chunk, on average.
  Forest(const Call& call, size_t messages, size_t bytes, size_t output)
      : call_(call),
        mode_(call.hasher().mode()),
        output_(output),
        ladder_(call.hasher().ladder(call.is_secret() ? Hasher::Use::keyed_blocks : Hasher::Use::blocks)),
        widest_(
            (ladder_.expect(static_cast<double>(bytes) / block_size),
             ladder_.for_jobs(std::min(std::max(messages, bytes / chunk_size + messages / 2), most_lanes)))),
        roots_(call, messages * ((output + block_size - 1) / block_size), output > sizeof(Value)) {
    std::memcpy(chunk_start_.data(), call.hasher().iv().data(), block_size);
    root_start_ = parent_start_ = chunk_start_;
    spec::tree::set_flags(mode_, spec::tree::parent, parent_start_.data());
    spec::tree::set_flags(mode_, spec::tree::parent | spec::tree::root, root_start_.data());
  }

  // Earlier trees are hashed first unless there is room for so many values.
  void plant(Tree tree, size_t room = 1) {
    if (tree_count_ == trees_.size() || value_count_ + 1 + room > values_.size()) flush();
    tree.begin = static_cast<uint16_t>(++value_count_);
    trees_[tree_count_++] = tree;
  }

  // Makes the last tree one node wider.
  [[gnu::always_inline]] uint8_t* next_value() {
    if (const Tree& last = trees_[tree_count_ - 1]; value_count_ == values_.size())
      plant({.subtrees = last.subtrees, .first = last.first + last.count, .level = last.level});
    ++trees_[tree_count_ - 1].count;
    return values_[value_count_++].data();
  }

  // A kernel fetches all but a leaf's first two lines itself.
  [[gnu::always_inline]] Leaf& add_leaf(const uint8_t* state, Piece piece, uint8_t* out,
                                        bool is_root = false) {
    const bool is_whole = piece.size == chunk_size && out != nullptr && !is_root;
    if (is_whole ? end_ == leaves_.size() : begin_ == 0) hash_leaves(is_whole ? most_of_a_kind : 0);
    Leaf& leaf = leaves_[is_whole ? end_++ : --begin_];
    __builtin_prefetch(piece.data), __builtin_prefetch(piece.data + std::min(piece.size, block_size));
    std::memcpy(leaf.state.data(), state, spec::tree::state_size);
    leaf.first_block = nullptr, leaf.data = piece.data;
    leaf.blocks = static_cast<uint8_t>((std::max<size_t>(piece.size, 1) - 1) / block_size);
    leaf.rest = static_cast<uint8_t>(piece.size - leaf.blocks * block_size);
    leaf.out = out, leaf.message = nullptr, leaf.is_root = is_root;
    return leaf;
  }
  [[gnu::always_inline]] Leaf& add_chunk(uint64_t length, Piece piece, uint8_t* out) {
    Leaf& leaf = add_leaf(chunk_start_.data(), piece, out);
    spec::tree::set_number(mode_, length / chunk_size, leaf.state.data());
    return leaf;
  }
  void add_chunks(uint64_t length, Piece piece) {
    for (; piece.size >= chunk_size; piece.drop(chunk_size), length += chunk_size)
      add_chunk(length, {piece.data, chunk_size}, next_value());
    if (piece.size != 0) add_chunk(length, piece, next_value());
  }

  void run(size_t jobs, uint64_t blocks) { run_all(ladder_, widest_, lanes_.begin(), jobs, blocks); }

  // A few leaves run until the shortest has only its last block left. Many go in steps of 8, 4, 2 and 1
  // blocks, since each call loads and stores their states.
  void hash_up_to_last_blocks(std::span<Leaf> leaves) {
    for (size_t least = 0, most = 1; least < most;) {
      least = SIZE_MAX, most = 0;
      size_t count = 0;
      for (const Leaf& leaf : leaves) {
        least = std::min<size_t>(least, leaf.blocks - size_t{1}), most = std::max<size_t>(most, leaf.blocks);
        count += leaf.blocks != 0 ? 1 : 0;
      }
      if (count == 0) return;
      const size_t step = std::max(++least, count > most_lanes ? std::bit_floor(most) : 0);
      count = 0;
      for (Leaf& leaf : leaves) {
        const size_t taken = leaf.blocks >= step ? 1 : 0;
        lanes_[count] = {leaf.state.data(), leaf.data, nullptr, leaf.state.data()};
        count += taken, leaf.data += taken * step * block_size, leaf.blocks -= taken * step;
      }
      run(count, step);
      call_.count(count * step);
    }
  }

  // Earlier roots may still need `padded_`, and a leaf may be the pending block that a later one replaces.
  [[gnu::noinline]] void hash_leaves(size_t begin) {
    const std::span<Leaf> leaves(leaves_.data() + begin, end_ - begin),
        others = leaves.first(most_of_a_kind - begin);
    const spec::Mode mode = mode_;
    roots_.flush();
    size_t count = 0;
    for (Leaf& leaf : others) {
      if (leaf.first_block != nullptr)
        lanes_[count++] = {leaf.state.data(), leaf.first_block, nullptr, leaf.state.data()};
    }
    run(std::exchange(count, 0), 1);
    hash_up_to_last_blocks(leaves);
    spec::tree::Block* padded = padded_.data();
    for (Leaf& leaf : leaves) {
      if (leaf.message != nullptr) continue;
      spec::tree::end_chunk(mode, leaf.rest, leaf.state.data());
      // A root's block is copied too, since long output may land on its message.
      if (leaf.rest != block_size || leaf.is_root) {
        runtime::copy_short(leaf.data, leaf.rest, (*padded = {}).data());
        leaf.data = padded++->data();
      }
      if (leaf.is_root) spec::tree::add_flag(mode, spec::tree::root, leaf.state.data());
      if (!leaf.is_root) lanes_[count++] = {leaf.state.data(), leaf.data, nullptr, leaf.state.data()};
    }
    run(count, 1);
    for (const Leaf& leaf : leaves) {
      if (leaf.message != nullptr) {
        std::ranges::copy(leaf.state, leaf.message->state.begin());
        runtime::copy_short(leaf.data, leaf.message->pending_size = leaf.rest, leaf.message->pending.data());
      } else if (leaf.is_root) {
        roots_.add(leaf.state.data(), leaf.data, 0, {leaf.out, output_});
      } else {
        std::memcpy(leaf.out, leaf.state.data(), sizeof(Value));
      }
    }
    call_.count(leaves.size());
    begin_ += others.size(), end_ = most_of_a_kind;
  }

  // Replaces each tree's values with their parents, whose states borrow the leaves' room.
  void hash_level() {
    const std::span<Tree> trees(trees_.data(), std::exchange(tree_count_, 0));
    size_t count = 0;
    for (Tree& tree : trees) {
      Value* from = values_.data() + tree.begin;
      if (tree.first % 2 == 1 && tree.count != 0) *--from = tree.subtrees->values[tree.level], ++tree.count;
      if (output_ != 0 && tree.count == 2)
        roots_.add(root_start_.data(), from->data(), 0, {tree.out, output_}), tree.count = 0;
      for (const size_t end = count + tree.count / 2; count < end; ++count, from += 2)
        lanes_[count] = {parent_start_.data(), from->data(), nullptr, leaves_[count].state.data()};
    }
    run(count, 1);
    const Leaf* parent = leaves_.data();
    for (Tree tree : trees) {
      Value* const values = values_.data() + tree.begin;
      size_t parents = tree.count / 2;
      for (size_t i = 0; i < parents; ++i)
        std::memcpy(values[i].data(), parent++->state.data(), sizeof(Value));
      if (tree.count % 2 == 1) {
        const Value& last = values[tree.count - 1 - tree.first % 2];
        std::ranges::copy(last, tree.subtrees != nullptr ? tree.subtrees->values[tree.level].data()
                                : parents != 0           ? values[parents++].data()
                                                         : tree.out);
      }
      tree.count = static_cast<uint16_t>(parents), tree.first /= 2, ++tree.level;
      if (parents != 0) trees_[tree_count_++] = tree;
    }
  }

  [[gnu::noinline]] void flush() {
    hash_leaves(begin_);
    for (value_count_ = 0; tree_count_ != 0;) hash_level();
    roots_.flush();
  }

  const Call& call_;
  const spec::Mode mode_;
  const size_t output_;
  const Ladder& ladder_;
  const Kernel& widest_;
  // Whole chunks fill `leaves_` upwards from the middle, and the others downwards.
  size_t begin_ = most_of_a_kind, end_ = most_of_a_kind, tree_count_ = 0, value_count_ = 0;
  RootQueue roots_;
  alignas(64) spec::tree::Block chunk_start_, parent_start_, root_start_;
  std::array<spec::tree::Block, most_of_a_kind> padded_;
  std::array<Value, 1 + run_chunks> values_;
  std::array<Tree, most_of_a_kind> trees_;
  std::array<Leaf, 2 * most_of_a_kind> leaves_;
  LaneTable<2 * most_of_a_kind> lanes_;
};

}  // namespace hashjit::engine
