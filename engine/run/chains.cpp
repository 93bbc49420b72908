// Refills lanes as chains end, and starts the longest first so that none is left to run alone at the end.
#include "engine/run/chains.hpp"

#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "engine/errors.hpp"
#include "engine/run/device_jobs.hpp"
#include "engine/run/lanes.hpp"

namespace hashjit::engine {
namespace {

// Among more chains than this, a late long one matters less than the memory for sorting them.
constexpr size_t most_sorted = 4096;
constexpr double least_iterations_to_sort = 64;  // on average
constexpr uint64_t most_iterations_in_step = 8;

class ChainJobs {
 public:
  ChainJobs(const Ladder& ladder, const Chains& chains, const uint16_t* order)
      : chains_(chains),
        order_(order),
        input_size_(ladder.regions().input.size),
        digest_size_(ladder.key().spec.digest_size()) {}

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
    if (!chains_.is_wanted) return job.slice = job.left;
    return job.slice = chains_.is_wanted(job.index, job.left == 0) ? std::min(job.left, Progress::slice) : 0;
  }

  const Chains& chains_;
  const uint16_t* order_;
  size_t input_size_, digest_size_;
  std::array<Job, max_slots> jobs_;
};

// Chains that all take the same few iterations, or none, need no account of what each has left. Keeping one
// would take as long as the hashing.
void run_in_step(Call& call, const Chains& chains, uint64_t iterations) {
  const Ladder& ladder = call.ladder();
  const Kernel& widest = call.widest();
  const size_t input_size = ladder.regions().input.size, digest_size = ladder.key().spec.digest_size();
  const size_t lane_count = widest.lanes();
  const JobInputs inputs = chains.inputs;
  const uint64_t* const lengths = chains.iterations;
  uint8_t* const values = chains.values;
  LaneTable<> lanes;
  Tally tally(call);
  size_t filled = 0;
  while (const JobRange range = call.take()) {
    for (size_t i = range.begin; i < range.end; ++i) {
      const JobInputs job = inputs.from(i, input_size);
      lanes[filled] = {job.midstates, job.inputs, job.counters, values + i * digest_size};
      filled += lengths[i] != 0 ? 1 : 0;
      if (filled != lane_count) continue;
      widest(lanes.begin(), iterations);
      tally.add(std::exchange(filled, 0) * iterations);
    }
  }
  run_leftovers(ladder, widest, lanes.begin(), filled, iterations);
  tally.add(filled * iterations);
  tally.flush();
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

// A verifier may stop at any chain, and should get to an early one about as soon as a plain loop would. So
// `order`, which comes longest first, becomes the chains' own order. Only a chain that would otherwise run on
// alone at the end goes ahead of its turn, and such chains never take more than half of the lanes.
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

Effort run_on_cpu(Call& call, const Chains& chains, const Lengths& lengths) {
  const size_t count = chains.count;
  const uint64_t* const iterations = chains.iterations;
  const Effort effort = {call.threads(), &call.widest().report()};
  if (!chains.is_wanted && lengths.common && *lengths.common <= most_iterations_in_step) {
    if (lengths.total != 0) call.run([&] { run_in_step(call, chains, *lengths.common); });
    return effort;
  }

  const size_t hand = std::min(call.share(), call.widest().lanes());
  std::array<uint16_t, most_sorted> order;
  const bool sorted =
      count <= most_sorted && lengths.total >= least_iterations_to_sort * static_cast<double>(count);
  if (sorted) {
    std::iota(order.begin(), order.begin() + count, uint16_t{0});
    std::sort(order.begin(), order.begin() + count, [&](size_t a, size_t b) {
      return iterations[a] != iterations[b] ? iterations[a] > iterations[b] : a < b;
    });
    if (chains.is_wanted) keep_mostly_in_order({order.data(), count}, iterations, call.threads() * hand);
    // A thread takes all of its share at once, where that is less than two sets of lanes.
    if (call.threads() > 1)
      deal({order.data(), count}, call.threads(), call.share() < 2 * hand ? call.share() : hand);
    call.set_grain(1);
  }
  const uint16_t* const places = sorted ? order.data() : nullptr;
  const bool keeps_order = sorted || chains.is_wanted;
  const auto length = [=](size_t chain) { return keeps_order ? 0 : iterations[chain]; };
  run_in_lanes<ChainJobs>(call, length, call.ladder(), chains, places);
  return effort;
}

}  // namespace

Effort run_chains(const Hasher& hasher, const Ladder& ladder, Chains chains) {
  const Results values{chains.values, chains.count, hasher.spec().digest_size(), "values"};
  chains.inputs = require_inputs(ladder, chains.inputs, values);
  require_array(chains.iterations, chains.count, sizeof *chains.iterations, "iterations");
  values.require_apart(chains.iterations, chains.count * sizeof *chains.iterations, "iterations");
  if (chains.count == 0) return {};
  const Lengths lengths = survey({chains.iterations, chains.count});
  Call call(hasher, {.ladder = &ladder,
                     .jobs = chains.count,
                     .blocks = lengths.total,
                     .suits_a_device = true,
                     .progress = chains.progress});

  // A call that can stop half way works on a copy.
  uint8_t* const out = chains.values;
  std::vector<uint8_t> copy;
  if ((call.is_on_device() || call.may_be_cancelled()) && !chains.is_wanted && chains.progress == nullptr) {
    copy.assign(out, out + values.count * values.size);
    chains.values = copy.data();
  }
  Effort effort;
  if (call.is_on_device()) {
    chains_on_device(call, chains);
  } else {
    effort = run_on_cpu(call, chains, lengths);
  }
  std::ranges::copy(copy, out);
  return effort;
}

}  // namespace hashjit::engine
