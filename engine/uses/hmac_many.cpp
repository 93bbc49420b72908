// Short messages of one size, such as tokens, get a kernel that does both hashes. Any others make two passes:
// the inner hashes are a ragged batch that starts behind the key, and the outer ones, which are all alike, a
// layout. Between the passes the inner digests wait in the output.
#include "engine/uses/hmac_many.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "engine/errors.hpp"
#include "engine/kernels/lane_copies.hpp"
#include "engine/run/lanes.hpp"
#include "engine/run/ragged_batch.hpp"
#include "engine/run/uniform_batch.hpp"
#include "engine/uses/hmac.hpp"
#include "runtime/traces.hpp"

namespace hashjit::engine {
namespace {

// For a layout's inputs. It holds a full set of lanes of the longest that get a kernel.
constexpr size_t gathering_size = 2 * max_lanes * usual_block_size;

// Gives the messages where they lie if that is back to back, and otherwise copies them to `room`.
const uint8_t* back_to_back(const void* const* messages, size_t count, size_t size, uint8_t* room) {
  const auto address = [&](size_t i) { return reinterpret_cast<uintptr_t>(messages[i]); };
  size_t in_place = 1;
  while (in_place < count && address(in_place) == address(0) + in_place * size) ++in_place;
  if (in_place == count) return static_cast<const uint8_t*>(messages[0]);
  copy_to_lanes(room, size, count, size, [&](size_t i) { return static_cast<const uint8_t*>(messages[i]); });
  return room;
}

struct HmacBatch {
  const Hasher& hasher;
  Messages messages;
  uint8_t* out;
  const Ladder* fused = nullptr;  // if the messages have a kernel for both hashes
  const Ladder* last = nullptr;   // that one, or else the outer hash's
  const Kernel* widest_inner = nullptr;
  const Kernel* widest_last = nullptr;

  [[nodiscard]] uint8_t* out_of(size_t index) const { return out + index * hasher.spec().digest_size(); }

  // A lane starts behind the key's block. That can't serve where the key's is the last block and must be
  // marked so, nor where the message grows into a tree.
  [[nodiscard]] bool fits_a_lane(size_t index) const {
    const spec::Mode& mode = hasher.mode();
    const size_t size = messages.size_of(index);
    return !mode.closes() ||
           (size != 0 && !spec::tree::is_needed(mode, mode.block_size() + size, hasher.spec().digest_size()));
  }

  void run_one_by_one(const HmacKey& key, JobRange range, Interruption& interruption) const {
    for (size_t i = range.begin; i < range.end; ++i)
      hmac_with(hasher, hasher.single(true), key, messages.data_of(i), messages.size_of(i), out_of(i),
                interruption);
  }

  void run(const HmacKey& key, JobRange range, Interruption& interruption) const {
    while (range.size() != 0) {
      JobRange fitting{range.begin, range.begin};
      while (fitting.end < range.end && fits_a_lane(fitting.end)) ++fitting.end;
      if (fitting.size() != 0) run_in_lanes(key, fitting);
      range.begin = std::min(fitting.end + 1, range.end);
      run_one_by_one(key, {fitting.end, range.begin}, interruption);
    }
  }

  void run_in_lanes(const HmacKey& key, JobRange range) const {
    if (fused == nullptr)
      digest_messages(hasher, *widest_inner, messages, JobCursor(range), digest_cut(hasher.spec()), out,
                      &key.inner);
    run_last(key, range);
  }

  // Apart, so that its buffer and digest_messages don't take the stack at once.
  [[gnu::noinline]] void run_last(const HmacKey& key, JobRange range) const {
    const size_t state_size = hasher.spec().state_size(), size = last->key().shape.input_size();
    std::array<uint8_t, 2 * spec::max_state_size> states;
    std::copy_n(key.outer.begin(), state_size, std::copy_n(key.inner.begin(), state_size, states.begin()));
    alignas(64) std::array<uint8_t, gathering_size> inputs;
    const size_t lanes = widest_last->lanes(), most = inputs.size() / size / lanes * lanes;
    for (size_t count = 0; range.size() != 0; range.begin += count) {
      count = std::min(range.size(), most);
      const uint8_t* first = inputs.data();
      if (fused == nullptr) {
        std::memcpy(inputs.data(), out_of(range.begin), count * size);
      } else {
        first = back_to_back(messages.pointers + range.begin, count, size, inputs.data());
      }
      run_batch(*last, *widest_last, {&states[fused != nullptr ? 0 : state_size], first}, count,
                out_of(range.begin));
    }
  }
};

}  // namespace

void hmac_many(const Hasher& hasher, const uint8_t* key, size_t key_size, const void* const* data,
               const size_t* sizes, size_t count, uint8_t* out) {
  require_bytes(key, key_size, "key");
  require_key(hasher, key_size);
  const Results results{out, count, hasher.spec().digest_size()};
  const double bytes = require_messages(data, sizes, count, "data", results);
  results.require_apart(key, key_size, "key");
  if (count == 0) return;

  const Ladder& ladder = hasher.ladder(Hasher::Use::keyed_blocks);
  const auto blocks =
      static_cast<double>(count * hasher.mode().padded_blocks(static_cast<uint64_t>(bytes) / count));
  JobQueue queue(hasher.settings().threads, count, blocks + static_cast<double>(count), &ladder);
  const Kernel& single = hasher.single(true);
  HmacBatch batch{hasher, {data, sizes}, out};
  std::shared_ptr<const Ladder> keep;
  const bool in_lanes = queue.threads() > 1 || hasher.break_even().lanes_pay(ladder, count, blocks);
  if (in_lanes) {
    if (sizes[0] != 0 && std::equal(sizes + 1, sizes + count, sizes))
      batch.fused = hasher.fixed_ladder(sizes[0], count, keep, true);
    if (batch.fused == nullptr) batch.widest_inner = &ladder.for_jobs(queue.share());
    batch.last = batch.fused != nullptr ? batch.fused : &hasher.ladder(Hasher::Use::hmac_outer);
    batch.last->expect(static_cast<double>(count));
    batch.widest_last = &batch.last->for_jobs(queue.share());
    // The inner digests of a range are still in the cache for its second pass.
    constexpr size_t longest_range = 4096;
    queue.set_grain(std::min(queue.grain(), longest_range));
  }

  const size_t lanes_stack =
      in_lanes ? std::max(digest_messages_stack(), gathering_size + sizeof(LaneTable<>)) : 0;
  Interruption interruption;
  const auto work = [&] {
    runtime::without_traces(hmac_stack_for(hasher) + lanes_stack, [&] {
      HmacKey states;
      prepare_key(hasher, single, key, key_size, states, interruption);
      for (JobRange range; (range = queue.take()).size() != 0;)
        in_lanes ? batch.run(states, range, interruption) : batch.run_one_by_one(states, range, interruption);
    });
  };
  queue.run(work, [&] { interruption.check(); });
}

}  // namespace hashjit::engine
