// The chunk in which a message ends so far is hashed as any other mode's blocks are. All chunks before it are
// finished, and stand as one subtree for each set bit of their count.
//
// Whole chunks come in runs. A run's chaining values are computed in lanes, and then paired level by level,
// also in lanes. At each level, a run that starts at an odd place takes in the subtree that waits there, and
// one that ends at an odd place leaves its last value to wait. More input always follows, so none of these is
// the root.
#include "engine/run/tree.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "engine/run/lanes.hpp"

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
  RunHasher(const Call& call, const Kernel& widest)
      : call_(call), ladder_(call.hasher().ladder(Hasher::Use::blocks)), widest_(widest) {
    tree::start_parent(call.hasher().spec(), parent_.data());
    tree::start_chunk(call.hasher().spec(), 0, chunk_.data());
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
    const spec::Mode& mode = call_.hasher().mode();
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
    call_.count(run.count * blocks_in_a_chunk);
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

  const Call& call_;
  const Ladder& ladder_;
  const Kernel& widest_;
  LaneTable<> lanes_;
  alignas(16) std::array<uint8_t, tree::state_size> parent_, chunk_;
  alignas(64) std::array<uint8_t, max_lanes * tree::state_size> states_;
  alignas(64) std::array<tree::Value, 1 + run_chunks> values_;  // The first is for a subtree that waited.
};

// The chunks that lie wholly in a piece that follows `length` bytes.
Chunks whole_chunks(uint64_t length, Piece piece) {
  piece.drop(std::min<size_t>(piece.size, -length % tree::chunk_size));
  return {(length + tree::chunk_size - 1) / tree::chunk_size, piece.data, piece.size / tree::chunk_size};
}

// Threads take runs that start at a multiple of their size, since each of those is a subtree of its own.
size_t chunks_before_runs(const Chunks& chunks) {
  return std::min<size_t>(-chunks.first % run_chunks, chunks.count - 1);
}

tree::Node last_block(const Hasher& hasher, const PartialHash& message) {
  tree::Node node{};
  std::copy_n(message.state.begin(), tree::state_size, node.state.begin());
  std::copy_n(message.pending.begin(), message.pending_size, node.block.begin());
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
  message.pending_size = 0;
}

}  // namespace

// Keyed work stays in one lane, since only one lane's traces are wiped.
TreeUpdate::TreeUpdate(Call& call, PartialHash& message, Piece piece)
    : call_(call), hasher_(call.hasher()), kernel_(call.single()), message_(message), piece_(piece) {
  message.make_room_for_subtrees();
  const size_t count = whole_chunks(message.length, piece).count;
  if (count < 2 || call.is_secret()) return;
  const Ladder& ladder = hasher_.ladder(Hasher::Use::blocks);
  ladder.expect(static_cast<double>(count * blocks_in_a_chunk));
  widest_ = &ladder.for_jobs(std::min(count, most_chunks_in_a_call));
  if (count > run_chunks) hash_runs_on_threads();
}

// The last chunk is left out, since it may be the message's last.
[[gnu::noinline]] void TreeUpdate::hash_runs_on_threads() {
  const Chunks chunks = whole_chunks(message_.length, piece_);
  const size_t head = chunks_before_runs(chunks), runs = (chunks.count - 1 - head) / run_chunks;
  Call call(
      hasher_,
      {.jobs = runs, .blocks = static_cast<double>(runs * run_chunks * blocks_in_a_chunk), .outer = &call_});
  if (call.threads() == 1) return;
  run_roots_.resize(runs);
  call.set_grain(1);
  call.run([&] {
    RunHasher own(call, *widest_);
    while (const JobRange run = call.take())
      run_roots_[run.begin] = own.root_of_run(chunks.part(head + run.begin * run_chunks, run_chunks));
  });
}

[[gnu::noinline]] void TreeUpdate::add_whole_chunks() {
  Chunks chunks = whole_chunks(message_.length, piece_);
  message_.length += chunks.count * tree::chunk_size;
  piece_.drop(chunks.count * tree::chunk_size);
  if (piece_.size == 0) {
    chunks.open_state = message_.state.data();
    std::copy_n(piece_.data - tree::block_size, tree::block_size, message_.pending.data());
    message_.pending_size = tree::block_size;
  }
  RunHasher own(call_, *widest_);
  if (!run_roots_.empty()) {
    const size_t head = chunks_before_runs(chunks);
    own.add_chunks(*message_.subtrees, chunks.part(0, head));
    own.add_runs(*message_.subtrees, (chunks.first + head) / run_chunks, run_roots_);
    chunks = chunks.part(head + run_roots_.size() * run_chunks, chunks.count);
  }
  own.add_chunks(*message_.subtrees, chunks);
}

void TreeUpdate::apply() {
  while (piece_.size != 0) {
    const bool starts_chunk = message_.length % tree::chunk_size == 0;
    if (starts_chunk && message_.length != 0) finish_chunk(hasher_, kernel_, message_);
    if (starts_chunk && widest_ != nullptr) add_whole_chunks();
    if (piece_.size == 0) return;
    if (starts_chunk)
      tree::start_chunk(hasher_.spec(), message_.length / tree::chunk_size, message_.state.data());
    const size_t taken = std::min<size_t>(piece_.size, tree::chunk_size - message_.length % tree::chunk_size);
    message_.absorb(hasher_, kernel_, {piece_.data, taken});
    piece_.drop(taken);
    call_.count(taken / tree::block_size);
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
