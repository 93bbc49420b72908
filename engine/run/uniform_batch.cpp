// A batch kernel steps through its items by itself, so a whole range of them is one call.
#include "engine/run/uniform_batch.hpp"

#include <condition_variable>
#include <cstring>
#include <mutex>
#include <vector>

#include "engine/errors.hpp"
#include "engine/run/device_jobs.hpp"
#include "engine/run/lanes.hpp"
#include "engine/run/ragged_batch.hpp"
#include "spec/tree.hpp"

namespace hashjit::engine {
namespace {

JobInputs skip(JobInputs jobs, size_t count, size_t input_size) {
  jobs.inputs += count * input_size;
  if (jobs.counters != nullptr) jobs.counters += count;
  return jobs;
}

size_t whole_calls(size_t jobs, const Kernel& kernel) {
  return (jobs + kernel.lanes() - 1) / kernel.lanes() * kernel.lanes();
}

// Hashes ranges of equally long messages, with the kernels for their size if those are given.
class FixedHasher {
 public:
  FixedHasher(const Hasher& hasher, const uint8_t* data, size_t size, const Ladder* fixed, size_t share)
      : hasher_(hasher),
        data_(data),
        size_(size),
        fixed_(fixed),
        kernel_((fixed_ != nullptr ? *fixed_ : hasher.ladder(Hasher::Use::blocks)).for_jobs(share)) {}

  [[nodiscard]] const Kernel& kernel() const { return kernel_; }

  void operator()(JobRange range, uint8_t* out) const {
    const uint8_t* const first = data_ + range.begin * size_;
    if (fixed_ != nullptr) return run_batch(*fixed_, kernel_, {.inputs = first}, range.size(), out);
    digest_messages(hasher_, kernel_, {.first = first, .size = size_}, JobCursor({0, range.size()}),
                    digest_cut(hasher_.spec()), out);
  }

 private:
  const Hasher& hasher_;
  const uint8_t* data_;
  size_t size_;
  const Ladder* fixed_;
  const Kernel& kernel_;
};

// A digest lands on its own message or an earlier one. So a range's digests wait in a buffer until every
// earlier range has been read.
void digest_in_place(const FixedHasher& hash, JobQueue& queue, size_t digest_size, uint8_t* out) {
  const size_t lanes = hash.kernel().lanes();
  if (queue.threads() == 1) {
    std::array<uint8_t, 2 * max_lanes * spec::max_digest_size> buffer;
    queue.set_grain(buffer.size() / digest_size / lanes * lanes);
    for (JobRange range; (range = queue.take()).size() != 0;) {
      hash(range, buffer.data());
      std::memcpy(out + range.begin * digest_size, buffer.data(), range.size() * digest_size);
    }
    return;
  }
  // Long turns, since waiting for one costs a system call.
  queue.set_grain(whole_calls(std::min(16 * queue.grain(), queue.share()), hash.kernel()));
  const size_t buffer_size = queue.grain() * digest_size;
  std::vector<uint8_t> buffers(queue.threads() * buffer_size);
  std::atomic<size_t> buffers_taken = 0;
  std::mutex mutex;
  std::condition_variable turn_passed;
  size_t read = 0;
  queue.run([&] {
    uint8_t* const buffer = &buffers[buffers_taken++ * buffer_size];
    for (JobRange range; (range = queue.take()).size() != 0;) {
      hash(range, buffer);
      std::unique_lock lock(mutex);
      turn_passed.wait(lock, [&] { return read == range.begin; });
      read = range.end;
      lock.unlock();
      turn_passed.notify_all();
      std::memcpy(out + range.begin * digest_size, buffer, range.size() * digest_size);
    }
  });
}

}  // namespace

JobInputs require_inputs(const Ladder& ladder, JobInputs jobs, const Results& results) {
  const auto require = [&](const void* items, size_t count, size_t size, const char* name) {
    require_array(items, count, size, name);
    results.require_apart(items, count * size, name);
  };
  const codegen::Shape& shape = ladder.key().shape;
  results.require();
  require(jobs.midstates, results.count != 0 ? shape.midstates() : 0, ladder.key().spec.state_size(),
          "midstates");
  require(jobs.inputs, results.count, shape.input_size(), "inputs");
  if (!shape.has_counter()) return {jobs.midstates, jobs.inputs, nullptr};
  require(jobs.counters, results.count, sizeof *jobs.counters, "counters");
  return jobs;
}

void run_batch(const Ladder& ladder, const Kernel& widest, JobInputs jobs, size_t count, uint8_t* out) {
  const size_t input_size = ladder.key().shape.input_size(), digest_size = ladder.key().spec.digest_size();
  LaneTable<> lanes;
  for (const Kernel* kernel = &widest; count != 0;) {
    if (count < kernel->lanes()) kernel = &ladder.narrower(count, *kernel);
    const size_t working = std::min(count, kernel->lanes()), rounds = count / working;
    for (size_t i = 0; i < working; ++i) {
      const JobInputs job = skip(jobs, i, input_size);
      lanes[i] = {job.midstates, job.inputs, job.counters, out + i * digest_size};
    }
    run_kernel(*kernel, lanes.begin(), working, rounds);
    const size_t done = working * rounds;
    jobs = skip(jobs, done, input_size);
    out += done * digest_size;
    count -= done;
  }
}

void digest_layout(const Hasher& hasher, const Ladder& ladder, const JobInputs& jobs, size_t count,
                   uint8_t* out) {
  const codegen::Shape& shape = ladder.key().shape;
  const size_t input_size = shape.input_size(), digest_size = hasher.spec().digest_size();
  const JobInputs used = require_inputs(ladder, jobs, {out, count, digest_size});
  if (count == 0) return;
  if (hasher.settings().device != nullptr) return layout_on_device(hasher, shape, used, count, out);
  JobQueue queue(hasher.settings().threads, count,
                 static_cast<double>(count) * static_cast<double>(codegen::block_count(hasher.spec(), shape)),
                 &ladder);
  const Kernel& widest = ladder.for_jobs(queue.share());
  queue.set_grain(whole_calls(queue.grain(), widest));
  queue.run([&] {
    for (JobRange range; (range = queue.take()).size() != 0;) {
      run_batch(ladder, widest, skip(used, range.begin, input_size), range.size(),
                out + range.begin * digest_size);
    }
  });
}

void digest_fixed(const Hasher& hasher, const uint8_t* data, size_t size, size_t count, uint8_t* out) {
  const size_t digest_size = hasher.spec().digest_size();
  require_array(data, count, size, "data");
  require_array(out, count, digest_size, "out");
  const bool in_place = overlap(data, count * size, out, count * digest_size);
  if (in_place && out != data) refuse("out", "overlaps the data without starting where it does");
  if (in_place && digest_size > size) refuse("out", "can't replace messages that are shorter than a digest");
  if (count == 0) return;
  if (hasher.settings().device != nullptr) return fixed_on_device(hasher, data, size, count, out);
  if (in_place && count > 1 && spec::tree::is_needed(hasher.mode(), size, digest_size)) {
    // A tree can fail in mid-batch, so no message is replaced until all are hashed.
    std::vector<uint8_t> digests(count * digest_size);
    digest_fixed(hasher, data, size, count, digests.data());
    std::ranges::copy(digests, out);
    return;
  }
  const Messages messages{.first = data, .size = size};
  if (count == 1) return digest_one_by_one(hasher, messages, count, out);

  const Ladder& ladder = hasher.ladder(Hasher::Use::blocks);
  const double blocks = static_cast<double>(count) * static_cast<double>(hasher.mode().padded_blocks(size));
  JobQueue queue(hasher.settings().threads, count, blocks, &ladder);
  std::shared_ptr<const Ladder> keep;
  const Ladder* const fixed = size != 0 ? hasher.fixed_ladder(size, count, keep) : nullptr;
  if (fixed == nullptr && queue.threads() == 1 && !hasher.break_even().lanes_pay(ladder, count, blocks))
    return digest_one_by_one(hasher, messages, count, out);
  const FixedHasher hash(hasher, data, size, fixed, queue.share());
  if (in_place) return digest_in_place(hash, queue, digest_size, out);
  queue.set_grain(std::min(whole_calls(queue.grain(), hash.kernel()), queue.share()));
  queue.run([&] {
    for (JobRange range; (range = queue.take()).size() != 0;) hash(range, out + range.begin * digest_size);
  });
}

}  // namespace hashjit::engine
