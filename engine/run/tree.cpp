#include "engine/run/tree.hpp"

#include <algorithm>

#include "engine/run/forest.hpp"

namespace hashjit::engine {

namespace tree = spec::tree;

// Threads take runs that start at a multiple of their size, since each of those is a subtree of its own. The
// last byte is left out, since its chunk may be the message's last.
TreeUpdate::TreeUpdate(Call& call, PartialHash& message, Piece piece) : message_(message), piece_(piece) {
  constexpr size_t run_size = Forest::run_size;
  if (message.length + piece.size > tree::chunk_size) message.make_room_for_subtrees();
  if (piece.size <= 2 * run_size || call.is_secret()) return;
  const size_t head = -message.length % run_size, runs = (piece.size - 1 - head) / run_size;
  const size_t blocks = runs * run_size / tree::block_size;
  Call own(call.hasher(), {.jobs = runs, .blocks = static_cast<double>(blocks), .outer = &call});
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

void TreeUpdate::apply(const Call& call, std::span<const TreeUpdate> updates) {
  size_t bytes = 0;
  for (const TreeUpdate& update : updates) bytes += update.piece_.size;
  Forest::hash(call, updates.size(), bytes, 0, [&](Forest& forest) {
    for (const TreeUpdate& update : updates) forest.add_update(update.message_, update.piece_, update.runs_);
  });
}

tree::Node root_of(const Hasher& hasher, const Kernel& kernel, const PartialHash& message) {
  tree::Node node{};
  std::copy_n(message.state.begin(), tree::state_size, node.state.begin());
  runtime::copy_short(message.pending.data(), message.pending_size, node.block.data());
  tree::end_chunk(hasher.mode(), message.length, node.state.data());
  const Lane lane{node.state.data(), node.block.data(), nullptr, node.state.data()};
  for (uint64_t chunks = message.finished_chunks(hasher); chunks != 0; chunks &= chunks - 1) {
    kernel(&lane, 1);
    const tree::Value& left = message.subtrees->values[std::countr_zero(chunks)];
    std::copy_n(node.state.begin(), tree::value_size, std::ranges::copy(left, node.block.begin()).out);
    tree::start_parent(hasher.spec(), node.state.data());
  }
  tree::make_root(hasher.mode(), 0, node.state.data());
  return node;
}

}  // namespace hashjit::engine
