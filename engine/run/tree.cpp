#include "engine/run/tree.hpp"

#include <algorithm>

#include "engine/run/forest.hpp"

namespace hashjit::engine {
namespace {

namespace tree = spec::tree;

// The node that joins the open chunk to the subtrees of those levels whose bits are set.
tree::Node climb(const Hasher& hasher, const Kernel& kernel, const PartialHash& message, uint64_t levels) {
  tree::Node node{};
  std::copy_n(message.state.begin(), tree::state_size, node.state.begin());
  runtime::copy_short(message.pending.data(), message.pending_size, node.block.data());
  tree::end_chunk(hasher.mode(), message.length, node.state.data());
  for (; levels != 0; levels &= levels - 1) {
    const tree::Value right = value_of(kernel, node);
    std::ranges::copy(
        right, std::ranges::copy(message.subtrees->values[std::countr_zero(levels)], node.block.begin()).out);
    tree::start_parent(hasher.mode(), hasher.iv().data(), node.state.data());
  }
  return node;
}

// A short update would gain less from lanes than it takes to set a forest up and wipe it.
void update_in_one_lane(const Hasher& hasher, const Kernel& kernel, PartialHash& message, Piece piece) {
  for (size_t taken = 0; piece.size != 0; piece.drop(taken)) {
    if (message.length % tree::chunk_size == 0 && message.length != 0) {
      const uint64_t chunks = message.length / tree::chunk_size;
      message.subtrees->values[std::countr_zero(chunks)] =
          value_of(kernel, climb(hasher, kernel, message, (chunks - 1) & ~chunks));
      tree::start_chunk(hasher.mode(), hasher.iv().data(), chunks, message.state.data());
      message.pending_size = 0;
    }
    taken = std::min<size_t>(piece.size, tree::chunk_size - message.length % tree::chunk_size);
    message.absorb(hasher, kernel, {piece.data, taken});
  }
}

}  // namespace

// Threads take runs that start at a multiple of their size, since each of those is a subtree of its own. The
// last byte is left out, since its chunk may be the message's last.
TreeUpdate::TreeUpdate(Call& call, PartialHash& message, Piece piece) : message_(message), piece_(piece) {
  constexpr size_t run_size = Forest::run_size;
  if (message.length + piece.size > tree::chunk_size) message.make_room_for_subtrees();
  if (piece.size <= 2 * run_size) return;
  if (call.is_secret()) runtime::wipe_traces(0);  // A new thread gets a copy of the registers.
  const size_t head = -message.length % run_size, runs = (piece.size - 1 - head) / run_size;
  const size_t blocks = runs * run_size / tree::block_size;
  Call own(
      call.hasher(),
      {.jobs = runs, .blocks = static_cast<double>(blocks), .is_secret = call.is_secret(), .outer = &call});
  if (own.threads() == 1) return;
  runs_.resize(runs);
  own.set_grain(1);
  own.run([&] {
    Forest::hash(own, 1, runs * run_size, 0, [&](Forest& forest) {
      while (const JobRange run = own.take()) {
        const size_t at = head + run.begin * run_size;
        forest.add_run(message.length + at, piece.data + at, runs_[run.begin]);
      }
    });
  });
}

void TreeUpdate::apply(Call& call, std::span<const TreeUpdate> updates) {
  if (const TreeUpdate& first = updates[0]; updates.size() == 1 && first.piece_.size < 2 * tree::chunk_size)
    return update_in_one_lane(call.hasher(), call.single(), first.message_, first.piece_);
  size_t bytes = 0;
  for (const TreeUpdate& update : updates) bytes += update.piece_.size;
  Forest::hash(call, updates.size(), bytes, 0, [&](Forest& forest) {
    for (const TreeUpdate& update : updates) forest.add_update(update.message_, update.piece_, update.runs_);
  });
}

tree::Node root_of(const Hasher& hasher, const Kernel& kernel, const PartialHash& message) {
  tree::Node node = climb(hasher, kernel, message, message.finished_chunks(hasher));
  tree::make_root(hasher.mode(), 0, node.state.data());
  return node;
}

}  // namespace hashjit::engine
