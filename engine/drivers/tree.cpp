// The chunk in which a message ends so far is hashed as any other mode's blocks are. All chunks before it are
// finished, and stand as one subtree for each set bit of their count.
//
// Whole chunks come in runs. A run's chaining values are computed in lanes, and then paired level by level,
// also in lanes. At each level, a run that starts at an odd place takes in the subtree that waits there, and
// one that ends at an odd place leaves its last value to wait. More input always follows, so none of these is
// the root.
#include "engine/drivers/tree.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "engine/drivers/jobs.hpp"
#include "engine/drivers/lanes.hpp"

namespace hashjit::engine {
namespace {

namespace tree = spec::tree;

constexpr unsigned run_levels = 8;
constexpr size_t run_chunks = size_t{1} << run_levels;
constexpr size_t blocks_in_a_chunk = tree::chunk_size / tree::block_size;
// Chunks lie 1 KiB apart, so more of them in one call would evict each other from the first cache.
constexpr size_t most_chunks_in_a_call = 32;

struct Chunks {
  uint64_t first;  // its number in the message
  const uint8_t* data;
  size_t count;
  // If set, the last chunk may be the message's last. It joins no subtree, and its state before its last
  // block goes here.
  uint8_t* open_state = nullptr;

  [[nodiscard]] size_t finished() const { return count - (open_state != nullptr ? 1 : 0); }
  [[nodiscard]] Chunks part(size_t from, size_t most) const {
    const size_t taken = std::min(most, count - from);
    return {first + from, data + from * tree::chunk_size, taken,
            from + taken == count ? open_state : nullptr};
  }
};

class RunHasher {
 public:
  RunHasher(const Hasher& hasher, const Ladder& ladder, const Kernel& widest)
      : hasher_(hasher), ladder_(ladder), widest_(widest) {
    tree::start_parent(hasher.spec(), parent_.data());
    tree::start_chunk(hasher.spec(), 0, chunk_.data());
  }

  // Adds whole chunks to those before them, for which `subtrees` stand.
  void add_chunks(Subtrees& subtrees, const Chunks& chunks) {
    for (size_t done = 0; done < chunks.count; done += run_chunks) {
      const Chunks run = chunks.part(done, run_chunks);
      hash_chunks(run);
      reduce(subtrees, 0, run.first, run.finished());
    }
  }

  tree::Value root_of_run(const Chunks& run) {
    Subtrees alone;
    hash_chunks(run);
    reduce(alone, 0, 0, run_chunks);
    return alone.values[run_levels];
  }

  // Adds subtrees of a run each.
  void add_runs(Subtrees& subtrees, uint64_t first, std::span<const tree::Value> roots) {
    for (size_t done = 0; done < roots.size(); done += run_chunks) {
      const size_t run = std::min(run_chunks, roots.size() - done);
      std::copy_n(&roots[done], run, &values_[1]);
      reduce(subtrees, run_levels, first + done, run);
    }
  }

 private:
  uint8_t* state(size_t lane) { return &states_[lane * tree::state_size]; }

  // Calls `work` with several lanes' worth of jobs at a time, since the core overlaps calls that don't wait
  // for each other. It takes the chaining values that `work` leaves in the states.
  void in_lanes(size_t count, const auto& work) {
    const size_t most = max_lanes / widest_.lanes() * widest_.lanes();
    for (size_t done = 0; done < count; done += most) {
      const size_t working = std::min(most, count - done);
      work(done, working);
      for (size_t i = 0; i < working; ++i) std::memcpy(&values_[1 + done + i], state(i), tree::value_size);
    }
  }

  void hash_chunks(const Chunks& run) {
    const spec::Mode& mode = hasher_.mode();
    in_lanes(run.count, [&](size_t done, size_t working) {
      const Chunks chunks = run.part(done, working);
      for (size_t i = 0; i < working; ++i) {
        std::memcpy(state(i), chunk_.data(), tree::state_size);
        tree::set_number(mode, chunks.first + i, state(i));
        lanes_[i] = {state(i), chunks.data + i * tree::chunk_size, nullptr, state(i)};
      }
      run_all(ladder_, widest_, lanes_.begin(), working, blocks_in_a_chunk - 1);
      if (chunks.open_state != nullptr) std::memcpy(chunks.open_state, state(working - 1), tree::state_size);
      for (size_t i = 0; i < working; ++i) {
        tree::set_flags(mode, tree::chunk_end, state(i));
        lanes_[i].input += tree::chunk_size - tree::block_size;
      }
      run_all(ladder_, widest_, lanes_.begin(), working, 1);
    });
  }

  void reduce(Subtrees& subtrees, unsigned level, uint64_t first, size_t count) {
    for (; count != 0; ++level, first /= 2, count /= 2) {
      const tree::Value* values = &values_[1];
      if (first % 2 == 1) values_[0] = subtrees.values[level], --values, ++count;
      if (count % 2 == 1) subtrees.values[level] = values[count - 1];
      in_lanes(count / 2, [&](size_t done, size_t working) {
        for (size_t i = 0; i < working; ++i)
          lanes_[i] = {parent_.data(), values[2 * (done + i)].data(), nullptr, state(i)};
        run_all(ladder_, widest_, lanes_.begin(), working, 1);
      });
    }
  }

  const Hasher& hasher_;
  const Ladder& ladder_;
  const Kernel& widest_;
  LaneTable<> lanes_;
  alignas(16) std::array<uint8_t, tree::state_size> parent_, chunk_;
  alignas(64) std::array<uint8_t, max_lanes * tree::state_size> states_;
  alignas(64) std::array<tree::Value, 1 + run_chunks> values_;  // The first is for a subtree that waited.
};

// Threads take runs that start at a multiple of their size, since each of those is a subtree of its own.
[[gnu::noinline]] void add_chunks(const Hasher& hasher, Subtrees& subtrees, const Chunks& chunks,
                                  bool may_use_threads) {
  const Ladder& ladder = hasher.ladder(Hasher::Use::blocks);
  ladder.expect(static_cast<double>(chunks.count * blocks_in_a_chunk));
  const Kernel& widest = ladder.for_jobs(std::min(chunks.count, most_chunks_in_a_call));
  const size_t head = std::min<size_t>(-chunks.first % run_chunks, chunks.finished());
  const size_t runs = (chunks.finished() - head) / run_chunks;
  JobQueue queue(may_use_threads ? hasher.settings().threads : ThreadBudget{.asked = 1}, runs,
                 static_cast<double>(runs * run_chunks * blocks_in_a_chunk));
  if (queue.threads() == 1) return RunHasher(hasher, ladder, widest).add_chunks(subtrees, chunks);

  std::vector<tree::Value> roots(runs);
  queue.set_grain(1);
  queue.run([&] {
    RunHasher own(hasher, ladder, widest);
    for (JobRange run; (run = queue.take()).size() != 0;)
      roots[run.begin] = own.root_of_run(chunks.part(head + run.begin * run_chunks, run_chunks));
  });
  RunHasher rest(hasher, ladder, widest);
  rest.add_chunks(subtrees, chunks.part(0, head));
  rest.add_runs(subtrees, (chunks.first + head) / run_chunks, roots);
  rest.add_chunks(subtrees, chunks.part(head + runs * run_chunks, run_chunks));
}

tree::Node last_block(const Hasher& hasher, const PartialHash& message) {
  tree::Node node{};
  std::copy_n(message.state.begin(), tree::state_size, node.state.begin());
  std::copy_n(message.pending.begin(), message.pending_size(hasher), node.block.begin());
  tree::end_chunk(hasher.mode(), message.length, node.state.data());
  return node;
}

void compress(const Kernel& kernel, tree::Node& node) {
  const Lane lane{node.state.data(), node.block.data(), nullptr, node.state.data()};
  kernel(&lane, 1);
}

// Replaces a node with the parent whose right child it is.
void climb(const Hasher& hasher, const Kernel& kernel, const tree::Value& left, tree::Node& node) {
  compress(kernel, node);
  std::copy_n(node.state.begin(), tree::value_size, std::ranges::copy(left, node.block.begin()).out);
  tree::start_parent(hasher.spec(), node.state.data());
}

void finish_chunk(const Hasher& hasher, const Kernel& kernel, PartialHash& message) {
  tree::Node node = last_block(hasher, message);
  const uint64_t chunks = message.length / tree::chunk_size;
  size_t level = 0;
  for (; (chunks >> level & 1) == 0; ++level) climb(hasher, kernel, message.subtrees->values[level], node);
  compress(kernel, node);
  std::copy_n(node.state.begin(), tree::value_size, message.subtrees->values[level].begin());
}

}  // namespace

void update_tree(const Hasher& hasher, const Kernel& kernel, PartialHash& message, Piece piece,
                 Spread spread) {
  // What may fail comes before the message changes.
  if (!message.subtrees) message.subtrees = std::make_unique<Subtrees>();
  if (spread != Spread::none)
    (void)hasher.ladder(Hasher::Use::blocks)
        .for_jobs(std::min(piece.size / tree::chunk_size + 1, most_chunks_in_a_call));

  while (piece.size != 0) {
    const bool starts_chunk = message.length % tree::chunk_size == 0;
    if (starts_chunk && message.length != 0) finish_chunk(hasher, kernel, message);
    if (starts_chunk && piece.size >= 2 * tree::chunk_size && spread != Spread::none) {
      const bool ends_whole = piece.size % tree::chunk_size == 0;
      const Chunks chunks = {message.length / tree::chunk_size, piece.data, piece.size / tree::chunk_size,
                             ends_whole ? message.state.data() : nullptr};
      add_chunks(hasher, *message.subtrees, chunks, spread == Spread::lanes_and_threads);
      message.length += chunks.count * tree::chunk_size;
      piece.drop(chunks.count * tree::chunk_size);
      if (ends_whole) {
        std::copy_n(piece.data - tree::block_size, tree::block_size, message.pending.data());
        return;
      }
    }
    if (starts_chunk)
      tree::start_chunk(hasher.spec(), message.length / tree::chunk_size, message.state.data());
    const size_t taken = std::min<size_t>(piece.size, tree::chunk_size - message.length % tree::chunk_size);
    message.absorb(hasher, kernel, {piece.data, taken, starts_chunk});
    piece.drop(taken);
  }
}

tree::Node root_of(const Hasher& hasher, const Kernel& kernel, const PartialHash& message) {
  tree::Node node = last_block(hasher, message);
  const uint64_t chunks = message.finished_chunks(hasher);
  for (size_t level = 0; chunks >> level != 0; ++level) {
    if ((chunks >> level & 1) != 0) climb(hasher, kernel, message.subtrees->values[level], node);
  }
  return node;
}

}  // namespace hashjit::engine
