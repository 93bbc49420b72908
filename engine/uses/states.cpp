// Raw blocks, compressed into one state or into many.
#include <algorithm>
#include <memory>

#include "engine/run/lanes.hpp"
#include "engine/uses/status.hpp"

namespace hashjit::engine {
namespace {

// States that lie back to back, each with its own blocks.
struct RawStates {
  uint8_t* states;
  const uint8_t* blocks;
  size_t state_size, block_size, blocks_each;

  [[nodiscard]] Lane lane_of(size_t job, size_t blocks_done) const {
    uint8_t* const state = states + job * state_size;
    return {state, blocks + (job * blocks_each + blocks_done) * block_size, nullptr, state};
  }
};

// All jobs end together, so they need no LaneRunner.
void compress_range(Call& call, const RawStates jobs, JobRange range) {
  const Kernel& widest = call.widest();
  LaneTable<> lanes;
  for (size_t done = 0, slice = 0; done < jobs.blocks_each; done += slice) {
    slice = std::min<uint64_t>(jobs.blocks_each - done, call.slice());
    for (size_t first = range.begin; first < range.end; first += widest.lanes()) {
      const size_t working = std::min(widest.lanes(), range.end - first);
      for (size_t i = 0; i < working; ++i) lanes[i] = jobs.lane_of(first + i, done);
      run_all(call.ladder(), widest, lanes.begin(), working, slice);
    }
    call.count(range.size() * slice);
  }
}

// A call that may be cancelled half way works on a copy.
[[gnu::noinline]] void compress_in_a_call(const Hasher& hasher, RawStates jobs, size_t count) {
  const auto blocks = static_cast<double>(count * jobs.blocks_each);
  Call call(hasher, {.ladder = &hasher.ladder(Hasher::Use::blocks), .jobs = count, .blocks = blocks});
  uint8_t* const states = jobs.states;
  const size_t size = count * jobs.state_size;
  const auto copy = call.may_be_cancelled() ? std::make_unique_for_overwrite<uint8_t[]>(size) : nullptr;
  if (copy) {
    jobs.states = copy.get();
    runtime::prefer_huge_pages(jobs.states, size);
    std::copy_n(states, size, jobs.states);
  }
  call.take_in_sets(call.widest().lanes());
  call.run([&] {
    while (const JobRange range = call.take()) compress_range(call, jobs, range);
  });
  if (copy) std::copy_n(jobs.states, size, states);
}

// Raw blocks take about half as long to set up in lanes as whole messages do.
bool states_share_lanes(const Hasher& hasher, size_t count, double blocks) {
  const Ladder& ladder = hasher.ladder(Hasher::Use::blocks);
  if (hasher.break_even().lanes_pay(ladder, count, 2 * blocks)) return true;
  ladder.expect(blocks);  // A lazy hash earns its lanes in a loop too.
  return false;
}

[[gnu::always_inline]] inline void compress_states(const hashjit_hash* hash, uint8_t* states,
                                                   size_t state_size, const void* blocks, size_t blocks_each,
                                                   size_t count, const char* name) {
  const Hasher& hasher = any_hasher_of(hash);
  require_unbound(hasher, "a raw compression");
  const RawStates jobs{states, as_bytes(blocks), state_size, hasher.mode().block_size(), blocks_each};
  size_t total = 0;
  require_state_size(hasher, state_size);
  if (__builtin_mul_overflow(count, blocks_each, &total)) refuse("blocks", "has a size that overflows");
  require_array(blocks, total, jobs.block_size, "blocks");
  require_array(states, count, state_size, name);
  Results{states, count, state_size, name}.require_apart(blocks, total * jobs.block_size, "blocks");
  if (total == 0) return;
  if (total >= Progress::slice ||
      (count > 1 && states_share_lanes(hasher, count, static_cast<double>(total))))
    return compress_in_a_call(hasher, jobs, count);
  const Kernel& kernel = hasher.single();
  for (size_t i = 0; i < count; ++i) {
    const Lane lane = jobs.lane_of(i, 0);
    kernel(&lane, blocks_each);
  }
}

}  // namespace
}  // namespace hashjit::engine

using namespace hashjit::engine;

int hashjit_compress(const hashjit_hash* hash, uint8_t* state, size_t state_size, const void* blocks,
                     size_t count) {
  return guarded([&] { compress_states(hash, state, state_size, blocks, count, 1, "state"); });
}

int hashjit_compress_many(const hashjit_hash* hash, uint8_t* states, size_t state_size, const void* blocks,
                          size_t blocks_each, size_t count) {
  return guarded([&] { compress_states(hash, states, state_size, blocks, blocks_each, count, "states"); });
}
