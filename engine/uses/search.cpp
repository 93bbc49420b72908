// Finds the lowest counter whose digest matches a target.
//
// A search goes in stages, each of which is one Call on one ladder. The first is as long as the mask makes a
// hit likely, so an easy search starts no threads and compiles nothing. A stage is cut into runs of
// neighbouring counters, and each lane of a kernel tries one run. Threads take the runs in order, and skip
// only those beyond a known hit, so neither lanes nor threads can change the result. On a device, each
// work item tries one run.
#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>

#include "engine/kernels/cache.hpp"
#include "engine/run/device_search.hpp"
#include "engine/run/lanes.hpp"
#include "engine/uses/layouts.hpp"
#include "engine/uses/status.hpp"

namespace hashjit::engine {
namespace {

using codegen::Part;
using codegen::Shape;

class CounterSearch {
 public:
  CounterSearch(const hashjit_layout& layout, JobInputs job, const uint8_t* mask, const uint8_t* target)
      : hasher_(*layout.hasher),
        spec_(hasher_.spec()),
        shape_(layout.ladder->key().shape),
        is_keyed_(layout.ladder->key().wipe),
        states_(shape_.midstates_size(spec_) + spec_.state_size()),
        bytes_(layout.ladder->blocks() * spec_.block_size() + 2 * spec_.digest_size()) {
    constexpr size_t stack_to_gather = 4096;
    shape_.kind = Shape::Kind::search;
    choose_compared(mask);
    runtime::without_traces(stack_to_gather, [&] { gather_input(job); });
    std::copy_n(mask + shape_.compared_from, shape_.compared_size, input_end_);
    std::copy_n(target + shape_.compared_from, shape_.compared_size, input_end_ + shape_.compared_size);
    hash_leading_blocks();
  }

  [[nodiscard]] std::optional<uint64_t> find(uint64_t first, uint64_t count) const {
    const double blocks = static_cast<double>(count) * static_cast<double>(block_count(spec_, shape_));
    Progress progress(hasher_.settings().progress, blocks < 0x1p63 ? static_cast<uint64_t>(blocks) : 0);
    DeviceSearch device(hasher_, progress);
    for (int stage_bits = std::max(mask_bits_, 8); count != 0;) {
      const uint64_t stage = uint64_t{1} << std::min(stage_bits, 40);
      const size_t digits = shape_.has_decimal() ? Counter::digits_in(first) : Counter::max_digits;
      const uint64_t size = std::min(std::min(stage, count) - 1, Counter::highest_with(digits) - first) + 1;
      const Shape shape = shape_.with_digits(digits);
      const uint64_t misses = suits_the_device(shape, digits)
                                  ? device.run_stage(shape, {states_.data(), input_, &first}, size)
                                  : run_stage(*ladder_for(shape), first, size, progress);
      if (misses < size) return first + misses;
      first += size;
      count = first != 0 ? count - size : 0;
      if (size == stage) ++stage_bits;
    }
    return std::nullopt;
  }

 private:
  using Counter = codegen::Counter;

  // The kernel computes the words from the mask's first to its last.
  void choose_compared(const uint8_t* mask) {
    size_t end = 1;
    for (size_t i = 0; i < spec_.digest_size(); ++i) {
      if (mask[i] == 0) continue;
      if (mask_bits_ == 0) shape_.compared_from = i - i % spec_.word_size();
      mask_bits_ += std::popcount(mask[i]);
      end = i - i % spec_.word_size() + spec_.word_size();
    }
    shape_.compared_size = std::min(end, spec_.digest_size()) - shape_.compared_from;
  }

  // Constants and secrets become input too, since a kernel works on any of them only before its loop. The
  // first message gets a state of its own, to take its leading blocks.
  void gather_input(JobInputs job) {
    const uint8_t* secret = job.midstates + shape_.midstates_size(spec_);
    const size_t iv_size = shape_.messages[0].midstate ? 0 : spec_.state_size();
    std::copy(job.midstates, secret, std::copy_n(hasher_.iv().data(), iv_size, states_.data()));
    if (iv_size != 0) shape_.messages[0].midstate = 0;
    for (codegen::Message& message : shape_.messages) {
      std::vector<Part>& parts = message.parts;
      const auto add_input = [&](const uint8_t* bytes, size_t size) {
        if (parts.empty() || parts.back().kind != Part::Kind::input) parts.push_back({Part::Kind::input});
        parts.back().size += size;
        input_end_ = std::copy_n(bytes, size, input_end_);
        return bytes + size;
      };
      for (const Part& part : std::exchange(parts, {})) {
        switch (part.kind) {
          case Part::Kind::constant: add_input(part.bytes.data(), part.bytes.size()); break;
          case Part::Kind::input: job.inputs = add_input(job.inputs, part.size); break;
          case Part::Kind::secret: secret = add_input(secret, part.size); break;
          default: parts.push_back(part);
        }
      }
    }
  }

  // A message keeps at least a byte, since a mode may mark its last block.
  void hash_leading_blocks() {
    auto& [midstate, parts] = shape_.messages[0];
    if (parts.empty() || parts[0].kind != Part::Kind::input || needs_tree(spec_, shape_)) return;
    const size_t blocks = (parts[0].size - (parts.size() == 1 ? 1 : 0)) / spec_.block_size();
    const size_t size = blocks * spec_.block_size();
    const Lane lane = {states_.data(), input_, nullptr, states_.data()};
    if (blocks != 0) hasher_.single(is_keyed_)(&lane, blocks);
    input_ += size;
    midstate = midstate.value_or(0) + size;
    if ((parts[0].size -= size) == 0) parts.erase(parts.begin());
  }

  // Each count of digits has its own kernel, and the CPU tries a million counters sooner than a driver
  // compiles.
  [[nodiscard]] bool suits_the_device(const Shape& shape, size_t digits) const {
    constexpr size_t least_digits = 7;
    return hasher_.settings().device != nullptr && (shape == shape_ || digits >= least_digits);
  }

  // A long layout has no kernel of its own, so it stays a batch.
  [[nodiscard]] std::shared_ptr<const Ladder> ladder_for(Shape shape) const {
    if (is_long(spec_, shape)) shape = {Shape::Kind::batch, shape.messages};
    return find_ladder({spec_, shape, hasher_.settings().kernels, is_keyed_});
  }

  // Gives how many counters miss before the first hit.
  uint64_t run_stage(const Ladder& ladder, uint64_t first, uint64_t count, Progress& progress) const {
    const bool gives_digests = ladder.key().shape.kind == Shape::Kind::batch;
    const bool has_decimal = shape_.has_decimal();
    // Short runs repeat the work before the kernel's loop, and long ones go far beyond the hit.
    const uint64_t run = gives_digests ? 1 : run_within(std::min(std::sqrt(count), 5000.0));
    // Runs start at multiples of their length, but for the first.
    const uint64_t skipped = first % run;
    const auto start_of = [&](size_t job) { return std::max(job * run, skipped) - skipped; };
    Call call(hasher_, {.ladder = &ladder,
                        .jobs = (skipped + count - 1) / run + 1,
                        .blocks = static_cast<double>(count * ladder.blocks()),
                        .progress = &progress});
    const Kernel& widest = call.widest();
    call.take_in_sets(widest.lanes());
    std::atomic<uint64_t> lowest = count;
    call.run([&] {
      WipedVector<std::array<uint64_t, spec::max_digest_size / sizeof(uint64_t)>> results(widest.lanes());
      std::array<Counter, max_lanes> counters;
      LaneTable<> lanes;
      JobCursor cursor(call);
      Tally tally(call);
      for (JobRange jobs; (jobs = cursor.take_range(widest.lanes())) && start_of(jobs.begin) < lowest;) {
        for (size_t i = 0; i < jobs.size(); ++i) {
          counters[i].value = first + start_of(jobs.begin + i);
          if (has_decimal) counters[i] = Counter::spelt(counters[i].value);
          lanes[i] = {states_.data(), input_, &counters[i].value, reinterpret_cast<uint8_t*>(&results[i])};
        }
        run_all(ladder, widest, lanes.begin(), jobs.size(), run);
        for (size_t i = 0; i < jobs.size(); ++i) {
          if (gives_digests) results[i][0] = shape_.is_hit(lanes[i].output, input_end_) ? 0 : 1;
          const uint64_t hit = start_of(jobs.begin + i) + results[i][0];
          if (hit >= start_of(jobs.begin + i + 1)) continue;
          for (uint64_t known = lowest; hit < known; known = lowest) lowest.compare_exchange_weak(known, hit);
        }
        tally.add(jobs.size() * run * ladder.blocks());
      }
      tally.flush();
    });
    return lowest;
  }

  const Hasher& hasher_;
  const spec::Spec& spec_;
  Shape shape_;  // what is left to do for each counter
  bool is_keyed_;
  WipedVector<uint8_t> states_, bytes_;
  const uint8_t* input_ = bytes_.data();
  uint8_t* input_end_ = bytes_.data();  // The mask and the target follow.
  int mask_bits_ = 0;
};

}  // namespace
}  // namespace hashjit::engine

using namespace hashjit;
using namespace hashjit::engine;

int hashjit_layout_search(const hashjit_layout* layout, const uint8_t* midstates, const void* input,
                          uint64_t first, uint64_t count, const uint8_t* mask, const uint8_t* target,
                          uint64_t* counter, int* found) {
  return guarded([&] {
    *required(found, "found") = 0;
    required(counter, "counter");
    const codegen::Shape& shape = required(layout, "layout")->shape;
    if (shape.kind != codegen::Shape::Kind::batch)
      refuse("the layout", "is a chain, since its first message has `digest`");
    if (!shape.has_counter()) refuse("the layout", "has no `counter` to search");
    require_bytes(midstates, shape.midstates_size(layout->hasher->spec()), "midstates");
    require_bytes(input, shape.input_size(), "input");
    WipedBytes room;
    const JobInputs job = {layout->shared_bytes(midstates, room), as_bytes(input)};
    const CounterSearch search(*layout, job, required(mask, "mask"), required(target, "target"));
    const std::optional<uint64_t> hit = search.find(first, std::min(count, shape.counter_period()));
    *counter = hit.value_or(0);
    *found = hit ? 1 : 0;
  });
}
