#include "engine/run/forest.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace hashjit::engine {
namespace {

// A message ends half way through a chunk, on average.
const Kernel& kernel_for_chunks(const Ladder& ladder, size_t messages, size_t bytes) {
  ladder.expect(static_cast<double>(bytes) / spec::tree::block_size);
  const size_t chunks = std::max(messages, bytes / spec::tree::chunk_size + messages / 2);
  const bool takes_all = chunks >= Forest::most_lanes || ladder.has_lanes_to_spare(Forest::most_lanes);
  return ladder.for_jobs(takes_all ? Forest::most_lanes : chunks);
}

}  // namespace

Forest::Forest(const Call& call, size_t messages, size_t bytes, size_t output)
    : call_(call),
      mode_(call.hasher().mode()),
      output_(output),
      ladder_(call.hasher().ladder(call.is_secret() ? Hasher::Use::keyed_blocks : Hasher::Use::blocks)),
      widest_(kernel_for_chunks(ladder_, messages, bytes)),
      roots_(call, messages * ((output + block_size - 1) / block_size), output > sizeof(Value)) {
  std::memcpy(chunk_start_.data(), call.hasher().iv().data(), block_size);
  root_start_ = parent_start_ = chunk_start_;
  spec::tree::set_flags(mode_, spec::tree::parent, parent_start_.data());
  spec::tree::set_flags(mode_, spec::tree::parent | spec::tree::root, root_start_.data());
}

// Earlier trees are hashed first unless there is room for so many values.
inline void Forest::plant(Tree tree, size_t room) {
  if (tree_count_ == trees_.size() || value_count_ + 1 + room > values_.size()) flush();
  tree.begin = static_cast<uint16_t>(++value_count_);
  trees_[tree_count_++] = tree;
}

// Makes the last tree one node wider.
[[gnu::always_inline]] inline uint8_t* Forest::next_value() {
  if (const Tree& last = trees_[tree_count_ - 1]; value_count_ == values_.size())
    plant({.subtrees = last.subtrees, .first = last.first + last.count, .level = last.level});
  ++trees_[tree_count_ - 1].count;
  return values_[value_count_++].data();
}

[[gnu::always_inline]] inline Forest::Leaf& Forest::add_leaf(const uint8_t* state, Piece piece, uint8_t* out,
                                                             bool is_root) {
  const bool is_whole = piece.size == chunk_size && out != nullptr && !is_root;
  if (is_whole ? end_ == leaves_.size() : begin_ == 0) hash_leaves(is_whole ? most_of_a_kind : 0);
  // A kernel fetches the later lines itself.
  __builtin_prefetch(piece.data);
  __builtin_prefetch(piece.data + std::min(piece.size, block_size));
  Leaf& leaf = leaves_[is_whole ? end_++ : --begin_];
  std::memcpy(leaf.state.data(), state, spec::tree::state_size);
  leaf.first_block = nullptr;
  leaf.data = piece.data;
  leaf.out = out;
  leaf.is_open = out == nullptr;
  leaf.blocks = static_cast<uint8_t>((std::max<size_t>(piece.size, 1) - 1) / block_size);
  leaf.rest = static_cast<uint8_t>(piece.size - leaf.blocks * block_size);
  leaf.is_root = is_root;
  return leaf;
}

[[gnu::always_inline]] inline Forest::Leaf& Forest::add_chunk(uint64_t length, Piece piece, uint8_t* out) {
  Leaf& leaf = add_leaf(chunk_start_.data(), piece, out);
  spec::tree::set_number(mode_, length / chunk_size, leaf.state.data());
  return leaf;
}

void Forest::add_chunks(uint64_t length, Piece piece) {
  for (; piece.size >= chunk_size; piece.drop(chunk_size), length += chunk_size)
    add_chunk(length, {piece.data, chunk_size}, next_value());
  if (piece.size != 0) add_chunk(length, piece, next_value());
}

bool Forest::add_message(const Prefix* prefix, Piece piece, uint8_t* out) {
  if (piece.size > longest_message) return false;
  // With nothing behind it, the prefix's block is the whole message.
  if (prefix != nullptr && piece.size == 0)
    piece = {std::exchange(prefix, nullptr)->block.data(), block_size};
  const uint8_t* const state = prefix != nullptr ? prefix->state.data() : chunk_start_.data();
  const size_t head = chunk_size - (prefix != nullptr ? block_size : 0);
  if (piece.size <= head) {
    add_leaf(state, piece, out, true);
    return true;
  }
  plant({.out = out}, 2 + (piece.size - head - 1) / chunk_size);
  add_leaf(state, {piece.data, head}, next_value());
  add_chunks(chunk_size, {piece.data + head, piece.size - head});
  return true;
}

void Forest::add_run(uint64_t length, const uint8_t* data, Value& out) {
  plant({.out = out.data()}, run_chunks);
  add_chunks(length, {data, run_size});
}

void Forest::add_update(PartialHash& message, Piece piece, std::span<const Value> runs) {
  if (message.can_keep(call_.hasher(), piece.size)) return message.keep(piece);
  const auto take = [&](size_t size) {
    message.length += size;
    piece.drop(size);
    return Piece{piece.data - size, size};
  };
  const auto add_whole_chunks = [&](size_t size) {
    const uint64_t length = message.length;
    add_chunks(length, take(size));
  };
  Subtrees* const subtrees = message.subtrees.get();
  plant({.subtrees = subtrees, .first = message.finished_chunks(call_.hasher())});

  // The open chunk goes on from its pending block.
  if (const uint8_t* const pending = message.pending.data(); message.length != 0) {
    const size_t missing = block_size - message.pending_size;
    message.keep({piece.data, missing});
    piece.drop(missing);
    const Piece head = take(std::min<size_t>(piece.size, -message.length % chunk_size));
    Leaf& leaf = add_leaf(message.state.data(), head.size != 0 ? head : Piece{pending, block_size},
                          piece.size != 0 ? next_value() : nullptr);
    leaf.first_block = head.size != 0 ? pending : nullptr;
    if (leaf.is_open) return (void)(leaf.message = &message);
  }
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

// A few leaves run until the shortest has only its last block left. Many go in steps of 8, 4, 2 and 1 blocks,
// since each call loads and stores their states.
inline void Forest::hash_up_to_last_blocks(std::span<Leaf> leaves) {
  for (size_t least = 0, most = 1; least < most;) {
    size_t unfinished = 0, least_less_one = SIZE_MAX;  // A finished leaf's count wraps round.
    most = 0;
    for (const Leaf& leaf : leaves) {
      least_less_one = std::min(least_less_one, leaf.blocks - size_t{1});
      most = std::max<size_t>(most, leaf.blocks);
      unfinished += leaf.blocks != 0 ? 1 : 0;
    }
    if (unfinished == 0) return;
    least = least_less_one + 1;
    const size_t step = std::max(least, unfinished > most_lanes ? std::bit_floor(most) : 0);
    size_t count = 0;
    for (Leaf& leaf : leaves) {
      const size_t taken = leaf.blocks >= step ? 1 : 0;
      lanes_[count] = {leaf.state.data(), leaf.data, nullptr, leaf.state.data()};
      count += taken;
      leaf.data += taken * step * block_size;
      leaf.blocks -= taken * step;
    }
    run(count, step);
    call_.count(count * step);
  }
}

// A root's last block is only made ready, and an open chunk's is left alone.
inline void Forest::hash_last_blocks(std::span<Leaf> leaves) {
  const spec::Mode mode = mode_;
  spec::tree::Block* padded = padded_.data();
  size_t count = 0;
  for (Leaf& leaf : leaves) {
    if (leaf.is_open) continue;
    spec::tree::end_chunk(mode, leaf.rest, leaf.state.data());
    // A root's block is copied too, since long output may land on its message.
    if (leaf.rest != block_size || leaf.is_root) {
      *padded = {};
      runtime::copy_short(leaf.data, leaf.rest, padded->data());
      leaf.data = padded++->data();
    }
    if (leaf.is_root) {
      spec::tree::add_flag(mode, spec::tree::root, leaf.state.data());
    } else {
      lanes_[count++] = {leaf.state.data(), leaf.data, nullptr, leaf.state.data()};
    }
  }
  run(count, 1);
}

void Forest::hash_leaves(size_t begin) {
  const std::span<Leaf> leaves(leaves_.data() + begin, end_ - begin);
  const std::span<Leaf> others = leaves.first(most_of_a_kind - begin);
  roots_.flush();  // Earlier roots may still need `padded_`.
  // A pending block goes first, since a later leaf may replace it.
  size_t count = 0;
  for (Leaf& leaf : others) {
    if (leaf.first_block != nullptr)
      lanes_[count++] = {leaf.state.data(), leaf.first_block, nullptr, leaf.state.data()};
  }
  run(count, 1);
  hash_up_to_last_blocks(leaves);
  hash_last_blocks(leaves);
  for (const Leaf& leaf : leaves) {
    if (leaf.is_open) {
      std::ranges::copy(leaf.state, leaf.message->state.begin());
      runtime::copy_short(leaf.data, leaf.rest, leaf.message->pending.data());
      leaf.message->pending_size = leaf.rest;
    } else if (leaf.is_root) {
      roots_.add(leaf.state.data(), leaf.data, 0, {leaf.out, output_});
    } else {
      std::memcpy(leaf.out, leaf.state.data(), sizeof(Value));
    }
  }
  call_.count(leaves.size());
  begin_ += others.size();
  end_ = most_of_a_kind;
}

// Replaces each tree's values with their parents, whose states borrow the leaves' room.
inline void Forest::hash_level() {
  const std::span<Tree> trees(trees_.data(), std::exchange(tree_count_, 0));
  size_t count = 0;
  for (Tree& tree : trees) {
    Value* from = values_.data() + tree.begin;
    if (tree.first % 2 == 1 && tree.count != 0) {
      *--from = tree.subtrees->values[tree.level];
      ++tree.count;
    }
    if (output_ != 0 && tree.count == 2) {
      roots_.add(root_start_.data(), from->data(), 0, {tree.out, output_});
      tree.count = 0;
    }
    for (const size_t end = count + tree.count / 2; count < end; ++count, from += 2)
      lanes_[count] = {parent_start_.data(), from->data(), nullptr, leaves_[count].state.data()};
  }
  run(count, 1);

  const Leaf* parent = leaves_.data();
  for (const Tree tree : trees) {
    Value* const values = values_.data() + tree.begin;
    uint16_t parents = tree.count / 2;
    for (size_t i = 0; i < parents; ++i) std::memcpy(values[i].data(), parent++->state.data(), sizeof(Value));
    if (tree.count % 2 == 1) {
      const Value& last = values[tree.count - 1 - tree.first % 2];
      std::ranges::copy(last, tree.subtrees != nullptr ? tree.subtrees->values[tree.level].data()
                              : parents != 0           ? values[parents++].data()
                                                       : tree.out);
    }
    const auto level = static_cast<uint8_t>(tree.level + 1);
    if (parents != 0)
      trees_[tree_count_++] = {tree.subtrees, tree.out, tree.first / 2, tree.begin, parents, level};
  }
}

void Forest::flush() {
  hash_leaves(begin_);
  for (value_count_ = 0; tree_count_ != 0;) hash_level();
  roots_.flush();
}

}  // namespace hashjit::engine
