// A batch goes one of three ways.
//
// - Short messages of one size get a kernel of their own, once enough of them have come to repay it.
// - Any others share the lanes of the `blocks` kernels. Several parts are joined first, a buffer at a time.
// - A few that don't repay lanes go one by one.
//
// With a key, a size's kernel does both of HMAC's hashes. In lanes the inner digests wait in the output, and
// then go through the kernel of the outer hash. Results that can't be computed in their places go through a
// buffer.
#include "engine/uses/batch.hpp"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstring>
#include <hashjit/values.hpp>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/kernels/lane_copies.hpp"
#include "engine/run/device_jobs.hpp"
#include "engine/run/lanes.hpp"
#include "engine/run/ragged_batch.hpp"
#include "engine/uses/hmac.hpp"

namespace hashjit::engine {
namespace {

using Parts = std::span<const hashjit_part>;

constexpr size_t gathering_size = 2 * max_lanes * usual_block_size;  // on the stack, for a size's kernel
constexpr size_t joining_size = size_t{1} << 18;                     // on the heap, for messages in lanes
constexpr size_t result_buffer_size = 2 * max_lanes * spec::max_digest_size;
constexpr size_t most_in_the_cache = 4096;  // messages, between two passes over them

size_t message_size(Parts parts, size_t index) {
  size_t size = 0;
  for (const hashjit_part& part : parts) size += size_of(part, index);
  return size;
}

// Returns the end of what it wrote.
uint8_t* join_message(Parts parts, size_t index, uint8_t* to) {
  for (const hashjit_part& part : parts) to = std::copy_n(data_of(part, index), size_of(part, index), to);
  return to;
}

// The messages have `size` bytes each.
bool lie_back_to_back(Parts parts, JobRange range, size_t size) {
  if (parts.size() != 1) return false;
  const hashjit_part& part = parts[0];
  if (part.pointers == nullptr) return part.offsets != nullptr || part.stride == size;
  const auto address = [&](size_t i) { return reinterpret_cast<uintptr_t>(part.pointers[i]); };
  size_t end = range.begin + 1;
  while (end < range.end && address(end) == address(end - 1) + size) ++end;
  return end == range.end;
}

// Joins the parts of messages, in one thread's buffers.
class Joiner {
 public:
  // Joins the first of these messages that fit, and returns how many. That is 0 where the first is too long.
  [[gnu::noinline]] size_t join(Parts parts, JobRange range) {
    offsets_.assign(1, 0);
    for (size_t i = range.begin; i < range.end; ++i) {
      const size_t total = offsets_.back() + message_size(parts, i);
      if (total > joining_size) break;
      offsets_.push_back(total);
    }
    bytes_.resize(std::max<size_t>(bytes_.size(), offsets_.back()));
    uint8_t* end = bytes_.data();
    for (size_t i = 0; i + 1 < offsets_.size(); ++i) end = join_message(parts, range.begin + i, end);
    return offsets_.size() - 1;
  }

  [[nodiscard]] hashjit_part joined() const { return {.data = bytes_.data(), .offsets = offsets_.data()}; }

 private:
  std::vector<uint8_t> bytes_;
  std::vector<uint64_t> offsets_;
};

class BatchCall {
 public:
  BatchCall(const Hasher& hasher, const Batch& batch, Extent extent)
      : hasher_(hasher), batch_(batch), call_(hasher, work_of(hasher, batch, extent)) {
    if (!call_.is_on_device()) choose_kernels(extent);
  }

  void run() {
    if (call_.is_on_device())
      return fixed_on_device(call_, data_of(batch_.parts[0], 0), batch_.parts[0].size, batch_.count,
                             batch_.out.data);
    if (!batch_.is_in_place())
      return batch_.is_direct() ? run_directly(batch_.out.data) : run_through_buffers();
    const bool may_fail =
        call_.may_be_cancelled() || !fits_a_lane(hasher_.mode(), nullptr, batch_.parts[0].size, batch_.cut);
    if (!may_fail) return run_through_buffers();
    // No message is replaced until all are hashed.
    std::vector<uint8_t> results(batch_.count * batch_.cut.size);
    run_directly(results.data());
    deliver({0, batch_.count}, results.data());
  }

 private:
  // What one thread keeps from range to range.
  struct Worker {
    explicit Worker(BatchCall& owner) {
      if (owner.batch_.key != nullptr) prepare_key(owner.call_, *owner.batch_.key, *(key = &states));
    }

    HmacKey states;
    HmacKey* key = nullptr;
    Joiner joiner;
  };

  static Work work_of(const Hasher& hasher, const Batch& batch, Extent extent) {
    const auto count = static_cast<double>(batch.count);
    // The estimate takes all messages to be of the average size.
    uint64_t each =
        hasher.mode().padded_blocks(static_cast<uint64_t>(std::min(extent.bytes / count, 0x1p61)));
    if (batch.cut.size > spec::max_digest_size) each += hasher.mode().split(batch.cut.size).blocks;
    const bool is_keyed = batch.key != nullptr;
    return {.ladder = &hasher.ladder(is_keyed ? Hasher::Use::keyed_blocks : Hasher::Use::blocks),
            .jobs = batch.count,
            .blocks = count * static_cast<double>(each),
            .suits_a_device =
                !is_keyed && batch.is_dense() && batch.is_direct() && batch.cut == digest_cut(hasher.spec()),
            .outer = batch.outer};
  }

  // All that can fail to compile does so here, before any result is written.
  void choose_kernels(Extent extent) {
    const size_t size = message_size(batch_.parts, 0);
    if (batch_.count > 1 && extent.is_uniform && size != 0 && batch_.cut == digest_cut(hasher_.spec()))
      sized_ = hasher_.fixed_ladder(size, batch_.count, keep_, batch_.key != nullptr);
    in_lanes_ = sized_ == nullptr && call_.lanes_pay();
    if (in_lanes_) lanes_ = call_.widest().lanes();
    if (batch_.key != nullptr || (sized_ == nullptr && !in_lanes_)) (void)call_.single();
    if (in_lanes_ && batch_.key != nullptr) {
      sized_ = &hasher_.ladder(Hasher::Use::hmac_outer);
      sized_->expect(static_cast<double>(batch_.count));
    }
    if (sized_ == nullptr) return;
    widest_sized_ = &sized_->for_jobs(call_.share());
    lanes_ = std::max(lanes_, widest_sized_->lanes());
  }

  // For Call::run. The buffer for gathering and `digest_messages` don't take the stack at once.
  [[nodiscard]] size_t frames() const {
    if (in_lanes_) return digest_messages_stack();
    return sized_ != nullptr ? gathering_size + 2 * sizeof(LaneTable<>) : spec::max_block_size;
  }

  void run_directly(uint8_t* out) {
    const bool has_one_pass = batch_.parts.size() == 1 && batch_.key == nullptr;
    if (in_lanes_ && has_one_pass) {
      // Lanes stay full from one range to the next.
      return call_.run(
          [&] { digest_messages(call_, nullptr, batch_.parts[0], JobCursor(call_), batch_.cut, out); });
    }
    call_.take_in_sets(lanes_, has_one_pass ? SIZE_MAX : most_in_the_cache);
    const auto work = [&] {
      Worker worker(*this);
      while (const JobRange range = call_.take()) hash(worker, range, out + range.begin * batch_.cut.size);
    };
    call_.run(work, frames());
  }

  // In place, a result lands on its own message or an earlier one. So a range's results wait in the buffer
  // until every earlier range has been read.
  [[gnu::noinline]] void run_through_buffers() {
    // Threads take long turns, since waiting for one costs a system call.
    const size_t size = batch_.cut.size, room = result_buffer_size * (call_.threads() > 1 ? 64 : 1);
    call_.set_grain(batch_.count);
    call_.take_in_sets(std::clamp<size_t>(joining_size / size, 1, lanes_), room / size);
    const size_t buffer_size = call_.grain() * size;
    const bool fits_the_stack = call_.threads() == 1 && buffer_size <= result_buffer_size;
    std::array<uint8_t, result_buffer_size> on_stack;
    std::vector<uint8_t> on_heap(fits_the_stack ? 0 : call_.threads() * buffer_size);
    std::atomic<size_t> buffers_taken = 0;
    std::mutex mutex;
    std::condition_variable turn_passed;
    size_t read = 0;
    const auto work = [&] {
      Worker worker(*this);
      uint8_t* const buffer = fits_the_stack ? on_stack.data() : &on_heap[buffers_taken++ * buffer_size];
      while (const JobRange range = call_.take()) {
        hash(worker, range, buffer);
        if (call_.threads() > 1 && batch_.is_in_place()) {
          std::unique_lock lock(mutex);
          turn_passed.wait(lock, [&] { return read == range.begin; });
          read = range.end;
          turn_passed.notify_all();
        }
        deliver(range, buffer);
      }
    };
    call_.run(work, frames());
  }

  [[gnu::noinline]] void deliver(JobRange range, const uint8_t* results) const {
    const hashjit_output& out = batch_.out;
    uint8_t* place = out.data + range.begin * out.stride;
    if (batch_.is_direct()) return (void)std::copy_n(results, range.size() * out.size, place);
    for (size_t i = 0; i < range.size(); ++i, results += batch_.cut.size, place += out.stride) {
      if (out.hex != 0) {
        detail::write_hex(results, out.size, reinterpret_cast<char*>(place));
      } else {
        std::memcpy(place, results, out.size);
      }
    }
  }

  // Writes the range's results back to back.
  void hash(Worker& worker, JobRange range, uint8_t* out) {
    const size_t size = batch_.cut.size;
    if (!in_lanes_ && sized_ != nullptr) return run_sized(worker.key, batch_.parts, range, out);
    for (size_t count = 0; range; range.begin += count, out += count * size) {
      count = !in_lanes_                 ? 0
              : batch_.parts.size() == 1 ? range.size()
                                         : worker.joiner.join(batch_.parts, range);
      if (count == 0) {
        hash_alone(worker.key, range.begin, out);
        count = 1;
        continue;
      }
      const Prefix* const prefix = worker.key != nullptr ? &worker.key->inner : nullptr;
      if (batch_.parts.size() == 1) {
        digest_messages(call_, prefix, batch_.parts[0], JobCursor(range), batch_.cut, out, range.begin);
      } else {
        digest_messages(call_, prefix, worker.joiner.joined(), JobCursor({0, count}), batch_.cut, out);
      }
      const hashjit_part inner_digests{.data = out, .size = size, .stride = size};
      if (worker.key != nullptr) run_sized(worker.key, {&inner_digests, 1}, {0, count}, out);
    }
  }

  [[gnu::noinline]] void hash_alone(const HmacKey* key, size_t index, uint8_t* out) {
    const Parts parts = batch_.parts;
    std::array<uint8_t, spec::max_block_size> joined;
    const Piece whole{parts.size() == 1 ? data_of(parts[0], index) : joined.data(),
                      message_size(parts, index)};
    if (parts.size() == 1 || whole.size <= joined.size()) {
      if (parts.size() != 1) join_message(parts, index, joined.data());
      return key != nullptr ? hmac_with(call_, *key, whole, out)
                            : digest_alone(call_, nullptr, whole, batch_.cut, out);
    }
    PartialHash message(hasher_, key != nullptr ? &key->inner : nullptr);
    for (const hashjit_part& part : parts)
      update(call_, message, {data_of(part, index), size_of(part, index)});
    key != nullptr ? finish_hmac(call_, *key, message, out) : finish(call_, message, batch_.cut, out);
  }

  // Runs the kernel for the messages' size. It reads them where they lie, unless they are apart or in its
  // way.
  [[gnu::noinline]] void run_sized(const HmacKey* key, Parts parts, JobRange range, uint8_t* out) {
    const size_t size = sized_->key().shape.input_size(), state_size = hasher_.spec().state_size();
    std::array<uint8_t, 2 * spec::max_state_size> states;
    if (key != nullptr) {
      uint8_t* const outer =
          in_lanes_ ? states.data() : std::copy_n(key->inner.state.data(), state_size, states.data());
      std::copy_n(key->outer.state.data(), state_size, outer);
    }
    alignas(64) std::array<uint8_t, gathering_size> gathered;
    const bool gathers = in_lanes_ || !lie_back_to_back(parts, range, size);
    size_t most = range.size();
    if (gathers && most * size > gathered.size()) {
      most = gathered.size() / size;
      most -= most % std::min(most, widest_sized_->lanes());
    }
    for (size_t count = 0; range; range.begin += count, out += count * batch_.cut.size) {
      count = std::min(range.size(), most);
      uint8_t* place = gathered.data();
      for (const hashjit_part& part : gathers ? parts : Parts{}) {
        const size_t own = size_of(part, range.begin);
        if (own != 0)
          copy_to_lanes(place, size, count, own, [&](size_t i) { return data_of(part, range.begin + i); });
        place += own;
      }
      run_batch(*sized_, *widest_sized_,
                {states.data(), gathers ? gathered.data() : data_of(parts[0], range.begin)}, count, out);
      call_.count(count * hasher_.mode().padded_blocks(size));
    }
  }

  const Hasher& hasher_;
  const Batch& batch_;
  Call call_;
  bool in_lanes_ = false;          // of the `blocks` kernels
  const Ladder* sized_ = nullptr;  // for the messages' size; or for an HMAC in lanes, for the outer hash
  const Kernel* widest_sized_ = nullptr;
  std::shared_ptr<const Ladder> keep_;
  size_t lanes_ = 1;
};

}  // namespace

[[gnu::flatten]] void hash_batch(const Hasher& hasher, const Batch& batch) {
  if (batch.count != 0) BatchCall(hasher, batch, require_batch(batch)).run();
}

}  // namespace hashjit::engine
