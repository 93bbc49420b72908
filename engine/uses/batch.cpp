// A batch goes one of three ways.
//
// - Short messages of one size get a kernel of their own, once enough of them have come to repay it.
// - Any others share lanes. Several parts are joined first, a buffer at a time.
// - A few that don't repay lanes go one by one.
//
// With a key, a size's kernel does all of the framing. In lanes, a head and a tail are two more parts, and
// HMAC's inner digests wait in the output for the kernel of the outer hash. Results that can't be computed in
// their places go through a buffer.
#include "engine/uses/batch.hpp"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstring>
#include <hashjit/values.hpp>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/run/device_jobs.hpp"
#include "engine/run/forest.hpp"
#include "engine/run/ragged_batch.hpp"
#include "engine/uses/hmac.hpp"

namespace hashjit::engine {
namespace {

constexpr size_t result_buffer_size = 2 * max_lanes * spec::max_digest_size;
constexpr size_t most_in_the_cache = 4096;  // messages, between two passes over them

// A keyed hash's results may be keys too.
struct WipedIfSecret {
  const Call& call;
  std::span<uint8_t> bytes;
  ~WipedIfSecret() {
    if (call.is_secret()) spec::wipe(bytes.data(), bytes.size());
  }
};

// As detail::write_hex, sixteen bytes at a time. A comparison of vectors gives a mask, and no branch.
void write_long_hex(const uint8_t* bytes, size_t size, uint8_t* text) {
  using Sixteen [[gnu::vector_size(16)]] = uint8_t;
  const auto write = [&](Sixteen values) {
    values += '0' + (reinterpret_cast<Sixteen>(values > 9) & ('a' - '0' - 10));
    text = std::copy_n(reinterpret_cast<const uint8_t*>(&values), sizeof values, text);
  };
  for (Sixteen next; size >= sizeof next; size -= sizeof next, bytes += sizeof next) {
    std::memcpy(&next, bytes, sizeof next);
    const Sixteen high = next >> 4, low = next & 15;
    write(__builtin_shufflevector(high, low, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
    write(__builtin_shufflevector(high, low, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31));
  }
  detail::write_hex(bytes, size, reinterpret_cast<char*>(text));
}

class BatchCall {
 public:
  BatchCall(const Hasher& hasher, const Batch& batch, Parts parts, Extent extent)
      : hasher_(hasher),
        batch_(batch),
        parts_(parts),
        binding_(hasher.binding().get()),
        is_keyed_(batch.key != nullptr || binding_ != nullptr),
        has_outer_(batch.key != nullptr || (binding_ != nullptr && binding_->has_outer())),
        endings_(hasher, batch.cut, is_keyed_, extent.bytes / static_cast<double>(batch.count)),
        call_(hasher, work(extent)) {
    if (!call_.is_on_device()) choose_kernels(extent);
  }

  void run() {
    if (call_.is_on_device())
      return fixed_on_device(call_, data_of(batch_.parts[0], 0), batch_.parts[0].size, batch_.count,
                             batch_.out.data);
    if (!batch_.is_in_place())
      return batch_.is_direct() ? run_directly(batch_.out.data) : run_through_buffers();
    const bool may_fail = call_.may_be_cancelled() || is_keyed_ ||
                          !fits_a_lane(hasher_.mode(), nullptr, batch_.parts[0].size, batch_.cut);
    if (!may_fail) return run_through_buffers();
    // No message is replaced until all are hashed.
    std::vector<uint8_t> results(batch_.count * batch_.cut.size);
    const WipedIfSecret wiped{call_, results};
    run_directly(results.data());
    deliver({0, batch_.count}, results.data());
  }

 private:
  // What one thread keeps from range to range.
  struct Worker {
    explicit Worker(BatchCall& owner)
        : key(owner.batch_.key != nullptr ? &own_key : owner.binding_),
          joiner(key != nullptr && key->has_bytes()) {
      if (owner.batch_.key != nullptr) prepare_key(owner.call_, *owner.batch_.key, own_key);
    }

    Framing own_key;
    const Framing* key;
    Joiner joiner;
  };

  [[nodiscard]] Work work(Extent extent) const {
    const auto count = static_cast<double>(batch_.count);
    // The estimate takes all messages to be of the average size.
    uint64_t each = hasher_.mode().padded_blocks(endings_.average_size);
    if (batch_.cut.size > spec::max_digest_size) each += hasher_.mode().split(batch_.cut.size).blocks;
    const bool fills_lanes_alone =
        hasher_.is_tree() && each >= Forest::most_lanes * spec::tree::chunk_size / spec::tree::block_size;
    return {.ladder = fills_lanes_alone ? nullptr
                      : extent.size_bound < endings_.short_size
                          ? &endings_.ladder
                          : &hasher_.ladder(is_keyed_ ? Hasher::Use::keyed_blocks : Hasher::Use::blocks),
            .jobs = batch_.count,
            .blocks = count * static_cast<double>(each),
            .is_secret = is_keyed_,
            .suits_a_device = !is_keyed_ && batch_.is_dense() && batch_.is_direct() &&
                              batch_.cut == digest_cut(hasher_.spec()),
            .outer = batch_.outer};
  }

  // All that can fail to compile does so here, before any result is written, but for what a forest needs.
  void choose_kernels(Extent extent) {
    const size_t size = message_size(batch_.parts, 0);
    const auto count = static_cast<double>(batch_.count);
    const auto choose = [&](const Ladder& ladder) {
      const Kernel* const widest = &ladder.for_jobs(call_.share());
      lanes_ = std::max(lanes_, widest->lanes());
      return widest;
    };
    if (batch_.count > 1 && extent.is_uniform && size != 0 && batch_.cut == digest_cut(hasher_.spec()))
      own_size_.ladder = hasher_.fixed_ladder(size, batch_.count, keep_, batch_.key != nullptr);
    if (own_size_.ladder != nullptr) own_size_.widest = choose(*own_size_.ladder);
    as_trees_ = spec::tree::is_needed(
        hasher_.mode(), extent.size_bound + (has_outer_ ? spec::tree::block_size : 0), batch_.cut.size);
    in_lanes_ = own_size_.ladder == nullptr && (as_trees_ || call_.lanes_pay());
    if (is_keyed_ || hasher_.spec().finish || (own_size_.ladder == nullptr && !in_lanes_))
      (void)call_.single();
    if (!in_lanes_) return;
    if (as_trees_) {
      lanes_ = 1 + Forest::longest_message / std::max(endings_.average_size, 2 * spec::tree::chunk_size);
    } else {
      lanes_ = call_.widest().lanes();
      if (&endings_.ladder != &call_.ladder()) endings_.ladder.expect(call_.blocks());
      endings_.widest = choose(endings_.ladder);
    }
    if (!has_outer_) return;
    outer_hash_.ladder = &hasher_.ladder(Hasher::Use::hmac_outer);
    outer_hash_.ladder->expect(count);
    outer_hash_.widest = choose(*outer_hash_.ladder);
  }

  // For Call::run. The two passes of an HMAC don't take the stack at once.
  [[nodiscard]] size_t frames() const {
    if (!is_keyed_) return 0;
    if (own_size_.ladder != nullptr) return own_size_.stack(batch_.count);
    if (!in_lanes_) return spec::max_block_size + sizeof(PartialHash);
    return std::max(as_trees_ ? 0 : digest_messages_stack(call_, endings_),
                    has_outer_ ? outer_hash_.stack(batch_.count) : 0);
  }

  void run_directly(uint8_t* out) {
    const bool has_one_pass = parts_.size() == 1 && !has_outer_;
    if (in_lanes_ && has_one_pass && !as_trees_) {
      // Lanes stay full from one range to the next.
      call_.set_grain(std::max(call_.grain(), std::min(call_.share() / 8, sorting_window)));
      const Messages messages{binding_ != nullptr ? binding_->prefix() : nullptr, parts_[0], out};
      return call_.run([&] { digest_messages(call_, endings_, messages, JobCursor(call_)); }, frames());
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
    // Threads take long turns, since waiting for one costs a system call. Keyed work has less stack to spare.
    const size_t size = batch_.cut.size;
    const size_t room =
        call_.threads() > 1 ? 64 * result_buffer_size : result_buffer_size / (is_keyed_ ? 2 : 1);
    call_.set_grain(batch_.count);
    call_.take_in_sets(std::clamp<size_t>(Joiner::room / size, 1, lanes_), room / size);
    const size_t buffer_size = call_.grain() * size;
    const bool fits_the_stack = call_.threads() == 1 && buffer_size <= result_buffer_size;
    auto* const on_stack = static_cast<uint8_t*>(__builtin_alloca(fits_the_stack ? buffer_size : 1));
    std::vector<uint8_t> on_heap(fits_the_stack ? 0 : call_.threads() * buffer_size);
    const WipedIfSecret wiped{call_, fits_the_stack ? std::span(on_stack, buffer_size) : on_heap};
    std::atomic<size_t> buffers_taken = 0;
    std::mutex mutex;
    std::condition_variable turn_passed;
    size_t read = 0;
    const auto work = [&] {
      Worker worker(*this);
      uint8_t* const buffer = fits_the_stack ? on_stack : &on_heap[buffers_taken++ * buffer_size];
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
    if (out.hex != 0 && out.size == batch_.cut.size && out.stride == 2 * out.size)
      return write_long_hex(results, range.size() * out.size, place);
    for (size_t i = 0; i < range.size(); ++i, results += batch_.cut.size, place += out.stride) {
      if (out.hex != 0) {
        write_long_hex(results, out.size, place);
      } else {
        std::memcpy(place, results, out.size);
      }
    }
  }

  // Writes the range's results back to back.
  void hash(Worker& worker, JobRange range, uint8_t* out) {
    const size_t size = batch_.cut.size;
    if (own_size_.ladder != nullptr) return hash_own_size(worker.key, range, out);
    for (size_t count = 0; range; range.begin += count, out += count * size) {
      count = !in_lanes_ ? 0 : parts_.size() == 1 ? range.size() : worker.joiner.join(parts_, range);
      if (count < range.size() && count > lanes_) count -= count % lanes_;
      if (count == 0) {
        hash_alone(worker.key, range.begin, out);
        count = 1;
        continue;
      }
      const Prefix* const prefix = worker.key != nullptr ? worker.key->prefix() : nullptr;
      const hashjit_part part = parts_.size() == 1 ? parts_[0] : worker.joiner.joined();
      const JobRange jobs = parts_.size() == 1 ? range : JobRange{0, count};
      const Messages messages{prefix, part, out, jobs.begin};
      as_trees_ ? digest_trees(call_, endings_, messages, jobs)
                : digest_messages(call_, endings_, messages, JobCursor(jobs));
      const hashjit_part inner_digests{.data = out, .size = size, .stride = size};
      if (has_outer_) outer_hash_.run(worker.key->outer.state.data(), {&inner_digests, 1}, {0, count}, out);
    }
  }

  [[gnu::noinline]] void hash_alone(const Framing* key, size_t index, uint8_t* out) {
    const Parts parts = batch_.parts;
    std::array<uint8_t, spec::max_block_size> joined;
    const Piece whole{parts.size() == 1 ? data_of(parts[0], index) : joined.data(),
                      message_size(parts, index)};
    if (parts.size() == 1 || whole.size <= joined.size()) {
      if (parts.size() != 1) join_message(parts, index, joined.data());
      return digest_framed(call_, key, whole, batch_.cut, out);
    }
    PartialHash message;
    begin_framed(hasher_, key, message);
    for (const hashjit_part& part : parts)
      update(call_, message, {data_of(part, index), size_of(part, index)});
    finish_framed(call_, key, message, batch_.cut, out);
  }

  void hash_own_size(const Framing* key, JobRange range, uint8_t* out) {
    std::array<uint8_t, spec::max_state_size + 2 * spec::max_block_size> shared;
    if (key != nullptr) copy_bytes(*key, {}, copy_states(hasher_, *key, shared.data()));
    own_size_.run(shared.data(), batch_.parts, range, out);
    if (call_.may_be_cancelled())
      call_.count(range.size() * hasher_.mode().padded_blocks(message_size(batch_.parts, 0)));
  }

  const Hasher& hasher_;
  const Batch& batch_;
  Parts parts_;  // the batch's, between any head and tail
  const Binding* binding_;
  bool is_keyed_, has_outer_;
  EndingKernels endings_;
  Call call_;
  bool in_lanes_ = false, as_trees_ = false;  // Trees are in lanes too.
  SizedKernels own_size_, outer_hash_;        // `outer_hash_` is for an HMAC in lanes.
  std::shared_ptr<const Ladder> keep_;
  size_t lanes_ = 1;
};

// The parts between a framing's head and its tail, which `extent` then counts too.
[[gnu::noinline]] std::vector<hashjit_part> framed_parts(const Framing& framing, const Batch& batch,
                                                         Extent& extent) {
  const auto [head, tail] = std::pair(framing.head, framing.tail);
  std::vector<hashjit_part> parts(batch.parts.begin(), batch.parts.end());
  if (head.size != 0) parts.insert(parts.begin(), {.data = head.data, .size = head.size});
  if (tail.size != 0) parts.push_back({.data = tail.data, .size = tail.size});
  extent.bytes += static_cast<double>(batch.count) * static_cast<double>(head.size + tail.size);
  extent.size_bound += head.size + tail.size;
  return parts;
}

}  // namespace

[[gnu::flatten]] void hash_batch(const Hasher& hasher, const Batch& batch) {
  if (batch.count == 0) return;
  Extent extent = require_batch(batch);
  std::vector<hashjit_part> framed;
  if (hasher.binding() && hasher.binding()->has_bytes())
    framed = framed_parts(*hasher.binding(), batch, extent);
  BatchCall(hasher, batch, framed.empty() ? batch.parts : framed, extent).run();
}

}  // namespace hashjit::engine
