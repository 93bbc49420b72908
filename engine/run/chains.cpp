// Refills lanes as chains end, and starts the longest first so that none is left to run alone at the end.
#include "engine/run/chains.hpp"

#include <numeric>
#include <optional>
#include <span>
#include <thread>
#include <vector>

#include "engine/errors.hpp"
#include "engine/run/device_jobs.hpp"
#include "engine/run/jobs.hpp"
#include "engine/run/lanes.hpp"
#include "engine/run/longest_first.hpp"

namespace hashjit::engine {
namespace {

// Among more chains than this, a late long one matters less than the memory for sorting them.
constexpr size_t most_sorted = 4096;
constexpr double least_iterations_to_sort = 64;  // on average
constexpr uint64_t most_iterations_in_step = 8;
constexpr uint64_t watched_slice = 32768;

class ChainJobs {
 public:
  ChainJobs(const Ladder& ladder, const Chains& chains, const uint16_t* order,
            const std::function<void()>* poll)
      : chains_(chains),
        order_(order),
        input_size_(ladder.key().shape.input_size()),
        digest_size_(ladder.key().spec.digest_size()),
        poll_(poll) {}

  static size_t slots() { return max_slots; }

  uint64_t start(size_t place, Lane& lane, size_t slot) {
    const size_t index = order_ != nullptr ? order_[place] : place;
    const JobInputs& inputs = chains_.inputs;
    Job& job = jobs_[slot];
    job = {index, chains_.iterations[index], 0, inputs.counters != nullptr ? inputs.counters[index] : 0};
    lane = {inputs.midstates, inputs.inputs + index * input_size_, &job.counter,
            chains_.values + index * digest_size_};
    return next_slice(job);
  }

  void advance(Lane& /*lane*/, size_t slot, uint64_t count) { jobs_[slot].counter += count; }

  uint64_t resume(Lane& /*lane*/, size_t slot) { return next_slice(jobs_[slot]); }

 private:
  struct Job {
    size_t index;
    uint64_t left, slice, counter;
  };

  uint64_t next_slice(Job& job) const {
    job.left -= job.slice;
    ChainWatcher* const watcher = chains_.watcher;
    if (watcher == nullptr) return job.slice = job.left;
    const bool wanted = watcher->passed(job.index, job.slice, job.left == 0);
    if (poll_ != nullptr) (*poll_)();
    return job.slice = wanted ? std::min(job.left, watched_slice) : 0;
  }

  const Chains& chains_;
  const uint16_t* order_;
  size_t input_size_, digest_size_;
  const std::function<void()>* poll_;  // null on a helper's thread
  std::array<Job, max_slots> jobs_;
};

// Chains that all take the same few iterations, or none, need no account of what each has left. Keeping one
// would take as long as the hashing.
void run_in_step(const Ladder& ladder, const Kernel& widest, const Chains chains, uint64_t iterations,
                 JobQueue& queue) {
  const size_t input_size = ladder.key().shape.input_size(), digest_size = ladder.key().spec.digest_size();
  const size_t lane_count = widest.lanes();
  const JobInputs& inputs = chains.inputs;
  LaneTable<> lanes;
  size_t filled = 0;
  for (JobRange range; (range = queue.take()).size() != 0;) {
    for (size_t i = range.begin; i < range.end; ++i) {
      lanes[filled] = {inputs.midstates, inputs.inputs + i * input_size,
                       inputs.counters != nullptr ? inputs.counters + i : nullptr,
                       chains.values + i * digest_size};
      filled += chains.iterations[i] != 0 ? 1 : 0;
      if (filled != lane_count) continue;
      widest(lanes.begin(), iterations);
      filled = 0;
    }
  }
  run_leftovers(ladder, widest, lanes.begin(), filled, iterations);
}

struct Lengths {
  double total;
  std::optional<uint64_t> common;  // of all the chains that have any iterations
};

Lengths survey(std::span<const uint64_t> iterations) {
  uint64_t high = 0, low = 0, any_bits = 0, all_bits = UINT64_MAX;
  for (const uint64_t count : iterations) {
    high += count >> 32, low += count & UINT32_MAX;
    any_bits |= count, all_bits &= count != 0 ? count : UINT64_MAX;
  }
  return {0x1p32 * static_cast<double>(high) + static_cast<double>(low),
          (any_bits & ~all_bits) == 0 ? std::optional(any_bits) : std::nullopt};
}

// A watcher may end the call at any chain, and should get to an early one about as soon as a plain loop
// would. So `order`, which comes longest first, becomes the chains' own order. Only a chain that would
// otherwise run on alone at the end goes ahead of its turn, and such chains never take more than half of the
// lanes.
void keep_mostly_in_order(std::span<uint16_t> order, const uint64_t* iterations, size_t lanes) {
  const std::vector<uint16_t> longest_first(order.begin(), order.end());
  std::vector<bool> placed(order.size());
  const auto length = [&](size_t chain) { return static_cast<double>(iterations[chain]); };
  double work_left = std::accumulate(iterations, iterations + order.size(), 0.0);
  auto longest = longest_first.begin();
  size_t in_turn = 0, ahead = 0;
  for (uint16_t& next : order) {
    for (; placed[in_turn]; ++in_turn) --ahead;
    while (placed[*longest]) ++longest;
    const bool cannot_wait = length(*longest) * static_cast<double>(lanes) >= work_left - length(in_turn);
    next = cannot_wait && ahead < lanes / 2 ? *longest : static_cast<uint16_t>(in_turn);
    placed[next] = true;
    work_left -= length(next);
    ++ahead;
  }
}

// A thread fills its lanes with neighbours in the order, and full lanes slow each other. So the first chains
// are dealt out like cards, which keeps the longest apart.
void deal(std::span<uint16_t> order, size_t threads, size_t hand) {
  const std::span<uint16_t> dealt = order.first(std::min(order.size(), threads * hand));
  const std::vector<uint16_t> cards(dealt.begin(), dealt.end());
  for (size_t round = 0, next = 0; round < hand; ++round) {
    for (size_t at = round; at < dealt.size(); at += hand) dealt[at] = cards[next++];
  }
}

}  // namespace

Effort run_chains(const Hasher& hasher, const Ladder& ladder, Chains chains) {
  const size_t count = chains.count;
  const uint64_t* const iterations = chains.iterations;
  const Results values{chains.values, count, hasher.spec().digest_size(), "values"};
  chains.inputs = require_inputs(ladder, chains.inputs, values);
  require_array(iterations, count, sizeof *iterations, "iterations");
  values.require_apart(iterations, count * sizeof *iterations, "iterations");
  if (count == 0) return {};
  if (hasher.settings().device != nullptr) {
    chains_on_device(hasher, ladder.key().shape, chains);
    return {};
  }
  const Lengths lengths = survey({iterations, count});

  JobQueue queue(hasher.settings().threads, count, lengths.total, &ladder);
  const Kernel& widest = ladder.for_jobs(queue.share());
  if (chains.watcher == nullptr && lengths.common && *lengths.common <= most_iterations_in_step) {
    if (lengths.total != 0) queue.run([&] { run_in_step(ladder, widest, chains, *lengths.common, queue); });
    return {queue.threads(), &widest.report()};
  }

  const size_t hand = std::min(queue.share(), widest.lanes());
  std::array<uint16_t, most_sorted> order;
  const bool sorted =
      count <= most_sorted && lengths.total >= least_iterations_to_sort * static_cast<double>(count);
  if (sorted) {
    std::iota(order.begin(), order.begin() + count, uint16_t{0});
    std::sort(order.begin(), order.begin() + count, [&](size_t a, size_t b) {
      return iterations[a] != iterations[b] ? iterations[a] > iterations[b] : a < b;
    });
    if (chains.watcher != nullptr)
      keep_mostly_in_order({order.data(), count}, iterations, queue.threads() * hand);
    // A thread takes all of its share at once, where that is less than two sets of lanes.
    if (queue.threads() > 1)
      deal({order.data(), count}, queue.threads(), queue.share() < 2 * hand ? queue.share() : hand);
    queue.set_grain(1);
  }

  const std::thread::id caller = std::this_thread::get_id();
  std::function<void()> poll;
  if (chains.watcher != nullptr) poll = [&] { queue.call_back([&] { chains.watcher->poll(); }); };
  queue.run(
      [&] {
        ChainJobs jobs(ladder, chains, sorted ? order.data() : nullptr,
                       std::this_thread::get_id() == caller ? &poll : nullptr);
        const bool keeps_order = sorted || chains.watcher != nullptr;
        const auto length = [=](size_t chain) { return keeps_order ? 0 : iterations[chain]; };
        run_lanes(ladder, widest, LongestFirst(JobCursor(queue), widest.lanes(), length), jobs);
      },
      poll);
  return {queue.threads(), &widest.report()};
}

}  // namespace hashjit::engine
