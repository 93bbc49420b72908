// RFC 8018. Each output block of each password is one job.
#include "engine/uses/pbkdf2.hpp"

#include <utility>

#include "engine/errors.hpp"
#include "engine/run/interruption.hpp"
#include "engine/run/jobs.hpp"
#include "engine/run/lanes.hpp"
#include "engine/uses/hmac.hpp"
#include "runtime/traces.hpp"

namespace hashjit::engine {
namespace {

class Pbkdf2Jobs {
 public:
  Pbkdf2Jobs(const Hasher& hasher, const Pbkdf2& request, size_t blocks, Interruption& interruption)
      : hasher_(hasher),
        single_(hasher.single(true)),
        request_(request),
        blocks_(blocks),
        digest_size_(hasher.spec().digest_size()),
        state_size_(hasher.spec().state_size()),
        slot_size_(2 * (state_size_ + std::max(state_size_, digest_size_))),
        interruption_(interruption),
        salted_(hasher) {}

  [[nodiscard]] size_t slots() const { return std::min(max_slots, secrets_.size() / slot_size_); }

  uint64_t start(size_t index, Lane& lane, size_t slot) {
    uint8_t* const states = &secrets_[slot * slot_size_];
    lane = {states, nullptr, nullptr, states + 2 * state_size_};
    jobs_[slot] = {index, request_.iterations - 1};
    first_iteration(index, states, lane.output);
    const uint64_t count = next_slice(jobs_[slot]);
    if (count == 0) deliver(index, lane.output);
    return count;
  }

  static void advance(Lane& /*lane*/, size_t /*slot*/, uint64_t /*count*/) {}

  uint64_t resume(Lane& lane, size_t slot) {
    if (jobs_[slot].left != 0) return next_slice(jobs_[slot]);
    deliver(jobs_[slot].index, lane.output);
    return 0;
  }

 private:
  struct Job {
    size_t index;
    uint64_t left;  // iterations not yet given to a lane
  };

  uint64_t next_slice(Job& job) {
    if (!Interruption::possible()) return std::exchange(job.left, 0);
    const uint64_t count = std::min<uint64_t>(job.left, Interruption::slice_blocks);
    job.left -= count;
    unchecked_ += count + 1;
    if (unchecked_ >= Interruption::slice_blocks) {
      unchecked_ = 0;
      runtime::wipe_traces(0);  // the hook's frames lie deeper than the stack that is wiped
      interruption_.check();
    }
    return count;
  }

  void first_iteration(size_t index, uint8_t* states, uint8_t* u_and_sum) {
    if (const size_t password = index / blocks_; password != password_) {
      password_ = password;
      prepare_key(hasher_, single_, static_cast<const uint8_t*>(request_.passwords[password]),
                  request_.password_sizes[password], key_, interruption_);
      start_hmac(hasher_, key_, salted_);
      update_keyed(hasher_, single_, salted_, static_cast<const uint8_t*>(request_.salts[password]),
                   request_.salt_sizes[password], interruption_);
    }
    const size_t number = index % blocks_ + 1;
    const std::array<uint8_t, 4> suffix = {static_cast<uint8_t>(number >> 24),
                                           static_cast<uint8_t>(number >> 16),
                                           static_cast<uint8_t>(number >> 8), static_cast<uint8_t>(number)};
    PartialHash inner(hasher_, salted_);
    update_keyed(hasher_, single_, inner, suffix.data(), suffix.size(), interruption_);
    finish_hmac(hasher_, single_, key_, inner, u_and_sum);
    std::copy_n(u_and_sum, digest_size_, u_and_sum + digest_size_);
    std::copy_n(key_.inner.data(), state_size_, states);
    std::copy_n(key_.outer.data(), state_size_, states + state_size_);
  }

  void deliver(size_t index, const uint8_t* u_and_sum) const {
    const size_t offset = index % blocks_ * digest_size_;
    std::copy_n(u_and_sum + digest_size_, std::min(digest_size_, request_.out_size - offset),
                request_.out + index / blocks_ * request_.out_size + offset);
  }

  const Hasher& hasher_;
  const Kernel& single_;
  const Pbkdf2& request_;
  size_t blocks_, digest_size_, state_size_, slot_size_;
  Interruption& interruption_;
  uint64_t unchecked_ = 0;      // iterations since the last check for an interruption
  size_t password_ = SIZE_MAX;  // whose key and salt the next two hold
  HmacKey key_;
  PartialHash salted_;
  std::array<Job, max_slots> jobs_;
  // For each slot, the key's two states, then U and the sum. Only small states leave room for every slot.
  alignas(16) std::array<uint8_t, 4 * lane_states_size> secrets_;
};

}  // namespace

void pbkdf2(const Hasher& hasher, const Pbkdf2& request) {
  if (request.iterations == 0) refuse("PBKDF2", "needs at least one iteration");
  const size_t digest_size = hasher.spec().digest_size();
  const uint64_t blocks = request.out_size / digest_size + (request.out_size % digest_size != 0 ? 1 : 0);
  if (blocks > UINT32_MAX) refuse("PBKDF2", "gives at most 2^32 - 1 digests of output");
  const Results results{request.out, request.count, request.out_size};
  results.require();
  // A single job reads all before it writes, so a key may replace its password.
  const size_t count = request.count * blocks;
  const Results in_the_way = count > 1 ? results : Results{};
  require_messages(request.passwords, request.password_sizes, request.count, "passwords", in_the_way);
  require_messages(request.salts, request.salt_sizes, request.count, "salts", in_the_way);
  for (size_t i = 0; i < request.count; ++i) require_key(hasher, request.password_sizes[i]);
  if (count == 0) return;

  // One iteration needs no fused kernel, and its jobs end before they reach a lane.
  const bool in_lanes = request.iterations > 1;
  const Ladder& ladder = hasher.ladder(in_lanes ? Hasher::Use::pbkdf2 : Hasher::Use::keyed_blocks);
  const Kernel& single = hasher.single(true);
  JobQueue queue(hasher.settings().threads, count,
                 2 * static_cast<double>(count) * static_cast<double>(request.iterations),
                 in_lanes ? &ladder : nullptr);
  const Kernel& widest = in_lanes ? ladder.for_jobs(queue.share()) : single;
  Interruption interruption;
  const auto work = [&] {
    runtime::without_traces(sizeof(Pbkdf2Jobs) + sizeof(LaneRunner<JobCursor, Pbkdf2Jobs>) +
                                sizeof(LaneTable<>) + hmac_stack_for(hasher),
                            [&] {
                              Pbkdf2Jobs jobs(hasher, request, blocks, interruption);
                              run_lanes(ladder, widest, JobCursor(queue), jobs);
                            });
  };
  queue.run(work, [&] { interruption.check(); });
}

}  // namespace hashjit::engine
