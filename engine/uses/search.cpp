// Finds the lowest counter whose digest matches a target.
//
// A search goes in stages, each of which is one Call on one kernel. The first is as long as the mask makes a
// hit likely, so an easy search starts no threads and compiles nothing. A stage is cut into runs of
// neighbouring counters, and each lane of a kernel tries one run. Threads take the runs in order, and leave
// only those beyond a known hit, so neither lanes nor threads can change the result.
#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>

#include "engine/kernels/cache.hpp"
#include "engine/run/lanes.hpp"
#include "engine/uses/layouts.hpp"
#include "engine/uses/status.hpp"

namespace hashjit::engine {
namespace {

using codegen::Counter;
using codegen::Part;
using codegen::Shape;

class CounterSearch {
 public:
  CounterSearch(const hashjit_layout& layout, JobInputs job, Piece mask, const uint8_t* target)
      : hasher_(*layout.hasher),
        key_(layout.ladder->key()),
        states_(key_.shape.midstates_size(key_.spec) + key_.spec.state_size()),
        bytes_(layout.ladder->blocks() * key_.spec.block_size() + 2 * mask.size) {
    choose_compared(mask);
    runtime::without_traces(4096, [&] {
      uint8_t* const wanted = gather_input(job);
      const size_t from = key_.shape.compared_from, size = key_.shape.compared_size;
      std::copy_n(target + from, size, std::copy_n(mask.data + from, size, wanted));
      wanted_ = wanted;
    });
    hash_leading_blocks();
  }

  std::optional<uint64_t> find(uint64_t first, uint64_t count) const {
    constexpr uint64_t longest_stage = uint64_t{1} << 40;
    const double blocks =
        static_cast<double>(count) * static_cast<double>(block_count(key_.spec, key_.shape));
    Progress progress(hasher_.settings().progress, blocks < 0x1p63 ? static_cast<uint64_t>(blocks) : 0);
    for (uint64_t stage = uint64_t{1} << std::clamp(mask_bits_, 8, 40); count != 0;) {
      const size_t digits = key_.shape.has_decimal() ? Counter::digits_in(first) : Counter::max_digits;
      const uint64_t size = std::min(std::min(stage, count) - 1, Counter::highest_with(digits) - first) + 1;
      const uint64_t misses = run_stage(*ladder_for(digits), first, size, progress);
      if (misses < size) return first + misses;
      first += size;
      count = first != 0 ? count - size : 0;
      if (size == stage) stage = std::min(2 * stage, longest_stage);
    }
    return std::nullopt;
  }

 private:
  // The kernel computes the words from the mask's first to its last.
  void choose_compared(Piece mask) {
    const size_t word = key_.spec.word_size();
    size_t from = 0, end = 1;
    for (size_t i = 0; i < mask.size; ++i) {
      if (mask.data[i] == 0) continue;
      if (mask_bits_ == 0) from = i / word * word;
      mask_bits_ += std::popcount(mask.data[i]);
      end = i + 1;
    }
    key_.shape.compared_from = from;
    key_.shape.compared_size = std::min((end + word - 1) / word * word, mask.size) - from;
  }

  // Constants and secrets become input too, since a kernel works on any of them only before its loop. The
  // first message gets a state. Gives the input's end.
  uint8_t* gather_input(JobInputs job) {
    const size_t midstates_size = key_.shape.midstates_size(key_.spec);
    const uint8_t* secret = job.midstates + midstates_size;
    std::optional<uint64_t>& first_midstate = key_.shape.messages[0].midstate;
    uint8_t* to =
        std::copy_n(hasher_.iv().data(), first_midstate ? 0 : key_.spec.state_size(), states_.data());
    std::copy_n(job.midstates, midstates_size, to);
    first_midstate = first_midstate.value_or(0);
    to = bytes_.data();
    for (codegen::Message& message : key_.shape.messages) {
      for (const Part& part : std::exchange(message.parts, {})) {
        const size_t size = std::max(part.size, part.bytes.size());
        const uint8_t* const from = part.kind == Part::Kind::input
                                        ? std::exchange(job.inputs, job.inputs + size)
                                    : part.kind == Part::Kind::secret ? std::exchange(secret, secret + size)
                                                                      : part.bytes.data();
        if (from == nullptr) {
          message.parts.push_back(part);
          continue;
        }
        if (message.parts.empty() || message.parts.back().kind != Part::Kind::input)
          message.parts.push_back({Part::Kind::input});
        message.parts.back().size += size;
        to = std::copy_n(from, size, to);
      }
    }
    return to;
  }

  // Some byte always stays, since a mode may mark the last block.
  void hash_leading_blocks() {
    codegen::Message& message = key_.shape.messages[0];
    if (message.parts.empty() || message.parts[0].kind != Part::Kind::input ||
        needs_tree(key_.spec, key_.shape))
      return;
    const size_t blocks =
        (message.parts[0].size - (message.parts.size() == 1 ? 1 : 0)) / key_.spec.block_size();
    if (blocks == 0) return;
    const Lane lane = {states_.data(), bytes_.data(), nullptr, states_.data()};
    hasher_.single(key_.wipe)(&lane, blocks);
    hashed_ = blocks * key_.spec.block_size();
    message.midstate = message.midstate.value_or(0) + hashed_;
    message.parts[0].size -= hashed_;
    if (message.parts[0].size == 0) message.parts.erase(message.parts.begin());
  }

  // A long layout has no kernel of its own, so it stays a batch.
  [[nodiscard]] std::shared_ptr<const Ladder> ladder_for(size_t digits) const {
    Shape shape = key_.shape.with_digits(digits);
    shape.kind = Shape::Kind::search;
    if (is_long(key_.spec, shape)) shape = {Shape::Kind::batch, shape.messages};
    return find_ladder({key_.spec, shape, key_.settings, key_.wipe});
  }

  // Gives how many counters miss before the first hit.
  uint64_t run_stage(const Ladder& ladder, uint64_t first, uint64_t count, Progress& progress) const {
    const bool gives_digests = ladder.key().shape.kind == Shape::Kind::batch,
               spells = key_.shape.has_decimal();
    // Short runs repeat the work before the kernel's loop, and long ones go far beyond the hit.
    uint64_t run =
        gives_digests ? 1 : static_cast<uint64_t>(std::sqrt(std::min<uint64_t>(count, 25'000'000)));
    while (Counter::decimal_lap % run != 0) --run;
    // Runs start at multiples of their length, but for the first.
    const uint64_t skipped = first % run;
    const auto start_of = [&](size_t job) { return std::max(job * run, skipped) - skipped; };
    Call call(hasher_, {.ladder = &ladder,
                        .jobs = (skipped + count - 1) / run + 1,
                        .blocks = static_cast<double>(count * ladder.blocks()),
                        .progress = &progress});
    const Kernel& kernel = call.widest();
    call.take_in_sets(kernel.lanes());
    std::atomic<uint64_t> lowest = count;
    call.run([&] {
      constexpr size_t pitch = spec::max_digest_size / sizeof(uint64_t);
      WipedVector<uint64_t> results(kernel.lanes() * pitch);
      std::array<Counter, max_lanes> counters;
      LaneTable<> lanes;
      for (size_t i = 0; i < kernel.lanes(); ++i)
        lanes[i] = {states_.data(), &bytes_[hashed_], &counters[i].value,
                    reinterpret_cast<uint8_t*>(&results[i * pitch])};
      JobCursor cursor(call);
      Tally tally(call);
      for (JobRange jobs; (jobs = cursor.take_range(kernel.lanes())) && start_of(jobs.begin) < lowest;) {
        for (size_t i = 0; i < kernel.lanes(); ++i) {
          counters[i].value = first + start_of(jobs.begin + i);
          if (spells) counters[i] = Counter::spelt(counters[i].value);
        }
        kernel(lanes.begin(), run);
        for (size_t i = 0; i < jobs.size(); ++i) {
          const uint64_t misses = !gives_digests                                ? results[i * pitch]
                                  : key_.shape.is_hit(lanes[i].output, wanted_) ? 0
                                                                                : 1;
          const uint64_t hit = start_of(jobs.begin + i) + misses;
          if (hit >= start_of(jobs.begin + i + 1)) continue;
          uint64_t known = lowest;
          while (hit < known && !lowest.compare_exchange_weak(known, hit)) {
          }
          break;
        }
        tally.add(jobs.size() * run * ladder.blocks());
      }
      tally.flush();
    });
    return lowest;
  }

  const Hasher& hasher_;
  KernelKey key_;  // with the shape that is left to do for each counter
  WipedVector<uint8_t> states_, bytes_;
  size_t hashed_ = 0;                // of the bytes, into the first state
  const uint8_t* wanted_ = nullptr;  // the mask and the target, behind the input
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
    const spec::Spec& spec = layout->hasher->spec();
    require_bytes(midstates, shape.midstates_size(spec), "midstates");
    require_bytes(input, shape.input_size(), "input");
    WipedBytes room;
    const CounterSearch search(*layout, {layout->shared_bytes(midstates, room), as_bytes(input)},
                               {required(mask, "mask"), spec.digest_size()}, required(target, "target"));
    const std::optional<uint64_t> hit = search.find(first, std::min(count, shape.counter_period()));
    *counter = hit.value_or(0);
    *found = hit ? 1 : 0;
  });
}
