// Cuts work two ways: into pieces of so many jobs as fit the device, and a piece into launches short enough
// that no display's watchdog fires.
#include "engine/run/device_jobs.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "engine/kernels/payback.hpp"
#include "engine/run/one_lane.hpp"
#include "runtime/locks.hpp"
#include "runtime/timer.hpp"
#include "spec/tree.hpp"

namespace hashjit::engine {
namespace {

using codegen::Shape;

// One iteration of every job is the shortest launch. A slow GPU does this many rounds in about 10 ms.
constexpr size_t most_rounds_at_once = size_t{1} << 25;

size_t jobs_in_a_piece(const Hasher& hasher, const Shape& shape) {
  const spec::Spec& spec = hasher.spec();
  const size_t rounds = spec.rounds * codegen::block_count(spec, shape);
  const size_t bytes =
      std::max({spec.block_size(), spec.state_size(), codegen::regions_of(spec, shape).input.size});
  return std::max<size_t>(
      1, std::min(most_rounds_at_once / rounds, hasher.settings().device->buffer_size() / bytes));
}

// The iterations for each launch of a piece, from the time that the last one took. It counts iterations and
// not their sum, since a GPU takes as long for a few jobs as for thousands.
class Pace {
 public:
  [[nodiscard]] uint32_t slice(uint64_t left) const { return static_cast<uint32_t>(std::min(left, slice_)); }

  void launch(const DeviceKernel& kernel, const Launch& launch) {
    constexpr double wanted_seconds = 0.05, most_growth = 4, longest = 1 << 20;
    const runtime::Timer timer;
    kernel.launch(launch);
    const double growth = wanted_seconds / std::max(timer.seconds(), wanted_seconds / most_growth);
    slice_ = static_cast<uint64_t>(std::clamp(std::ranges::max(launch.counts) * growth, 1.0, longest));
  }

 private:
  uint64_t slice_ = 1;
};

// Ended chains leave the next launch, so the others stay packed together.
void run_piece(const Call& call, const DeviceKernel& kernel, const Chains& chains, size_t first,
               size_t count) {
  struct Running {
    size_t index;
    uint64_t done;
  };
  const codegen::Regions regions = codegen::regions_of(kernel.spec, kernel.shape);
  const size_t size = regions.output.size, input_size = regions.input.size;
  const std::span midstates(chains.inputs.midstates, regions.state.size);
  const auto goes_on = [&](const Running& chain) {
    const bool at_end = chain.done == chains.iterations[chain.index];
    return (!chains.is_wanted || chains.is_wanted(chain.index, at_end)) && !at_end;
  };
  std::vector<Running> running;
  for (size_t index = first; index < first + count; ++index) {
    if (goes_on({index, 0})) running.push_back({index, 0});
  }

  for (Pace pace; !running.empty();) {
    std::vector<uint8_t> values, inputs;
    std::vector<uint64_t> counters;
    std::vector<uint32_t> counts;
    for (const auto& [index, done] : running) {
      values.insert(values.end(), chains.values + index * size, chains.values + (index + 1) * size);
      const uint8_t* const input = chains.inputs.inputs + index * input_size;
      inputs.insert(inputs.end(), input, input + input_size);
      if (chains.inputs.counters != nullptr) counters.push_back(chains.inputs.counters[index] + done);
      counts.push_back(pace.slice(chains.iterations[index] - done));
    }
    pace.launch(kernel, {running.size(), midstates, inputs, counters, counts, values});

    size_t kept = 0;
    for (size_t job = 0; job < counts.size(); ++job) {
      const Running chain = {running[job].index, running[job].done + counts[job]};
      std::memcpy(chains.values + chain.index * size, &values[job * size], size);
      if (goes_on(chain)) running[kept++] = chain;
    }
    running.resize(kept);
    call.count(std::accumulate(counts.begin(), counts.end(), uint64_t{0}));
  }
}

// Messages of any one size, on the `blocks` kernel: each launch takes the same stretch of every padded
// message.
void digest_piece(const Call& call, const DeviceKernel& kernel, const uint8_t* data, size_t size,
                  size_t count, uint8_t* out) {
  const Hasher& hasher = call.hasher();
  const spec::Spec& spec = hasher.spec();
  const size_t block = spec.block_size(), state_size = spec.state_size();
  const size_t body = size - hasher.mode().split(size).rest,
               padded = hasher.mode().padded_blocks(size) * block;
  const size_t blocks_that_fit = std::max<size_t>(1, hasher.settings().device->buffer_size() / count / block);
  std::vector<uint8_t> states(count * state_size), next(states.size()), inputs;
  for (size_t job = 0; job < count; ++job)
    std::memcpy(&states[job * state_size], hasher.iv().data(), state_size);

  Pace pace;
  for (size_t at = 0, stretch = 0; at < padded; at += stretch) {
    // In a mode that closes, the last block has a launch of its own.
    const size_t end = hasher.mode().closes() && at < body ? body : padded;
    for (size_t job = 0; at == body && job < count; ++job)
      closed(hasher, &states[job * state_size], size, &states[job * state_size]);
    const std::vector<uint32_t> counts(count, pace.slice(std::min((end - at) / block, blocks_that_fit)));
    stretch = counts[0] * block;
    const size_t from_body = at < body ? std::min(stretch, body - at) : 0;
    inputs.resize(count * stretch);
    for (size_t job = 0; job < count; ++job) {
      const uint8_t* const message = data + job * size;
      if (from_body != 0) std::memcpy(&inputs[job * stretch], message + at, from_body);
      if (from_body == stretch) continue;
      std::array<uint8_t, max_tail_size> tail;
      hasher.tail_writer().write(message + body, size - body, size, (padded - body) / block, tail.data());
      std::memcpy(&inputs[job * stretch + from_body], &tail[at + from_body - body], stretch - from_body);
    }
    pace.launch(kernel, {count, states, inputs, {}, counts, next});
    states.swap(next);
    call.count(count * counts[0]);
  }
  std::vector<codegen::Lane> lanes;
  for (size_t job = 0; job < count; ++job) lanes.push_back({.output = &states[job * state_size]});
  write_outputs(
      spec, digest_cut(spec), lanes, [&](size_t job) { return out + job * spec.digest_size(); },
      [&] {
        const std::vector<uint32_t> once(count, 1);
        inputs.assign(count * block, 0);
        kernel.launch({count, states, inputs, {}, once, next});
        std::ranges::copy(next, states.begin());
      });
}

// `work` gets the kernel, and the first and the number of each piece's jobs.
template <class Work>
void for_each_piece(const Hasher& hasher, const Shape& shape, size_t count, const Work& work) {
  const runtime::NoCancellation no_cancellation;  // a driver waits in system calls
  const auto kernel = hasher.device_kernel(shape);
  const size_t piece = jobs_in_a_piece(hasher, shape);
  for (size_t first = 0; first < count; first += piece) work(*kernel, first, std::min(piece, count - first));
}

}  // namespace

void chains_on_device(const Call& call, const Chains& chains) {
  for_each_piece(call.hasher(), call.ladder().key().shape, chains.count,
                 [&](const DeviceKernel& kernel, size_t first, size_t count) {
                   run_piece(call, kernel, chains, first, count);
                 });
}

void layout_on_device(const Call& call, const Shape& shape, const JobInputs& jobs, size_t count,
                      uint8_t* out) {
  const Hasher& hasher = call.hasher();
  const codegen::Regions regions = codegen::regions_of(hasher.spec(), shape);
  const size_t size = regions.output.size, input_size = regions.input.size;
  std::vector<uint8_t> digests(count * size);
  for_each_piece(hasher, shape, count, [&](const DeviceKernel& kernel, size_t first, size_t piece) {
    Launch launch{.jobs = piece,
                  .states = {jobs.midstates, regions.state.size},
                  .inputs = {jobs.inputs + first * input_size, piece * input_size},
                  .outputs = {&digests[first * size], piece * size}};
    if (jobs.counters != nullptr) launch.counters = {jobs.counters + first, piece};
    kernel.launch(launch);
    call.count(piece);
  });
  std::ranges::copy(digests, out);
}

void fixed_on_device(const Call& call, const uint8_t* data, size_t size, size_t count, uint8_t* out) {
  const Hasher& hasher = call.hasher();
  if (spec::tree::is_needed(hasher.mode(), size, hasher.spec().digest_size()))
    codegen::require_unrollable(hasher.spec(), Shape::fixed(size), "a kernel on a device");
  if (count >= messages_to_repay_a_device && hasher.mode().padded_blocks(size) <= most_blocks_of_own_size)
    return layout_on_device(call, Shape::fixed(size), {.inputs = data}, count, out);
  const size_t digest_size = hasher.spec().digest_size();
  std::vector<uint8_t> digests(count * digest_size);
  for_each_piece(hasher, Shape::blocks(), count, [&](const DeviceKernel& kernel, size_t first, size_t piece) {
    digest_piece(call, kernel, data + first * size, size, piece, &digests[first * digest_size]);
  });
  std::ranges::copy(digests, out);
}

}  // namespace hashjit::engine
