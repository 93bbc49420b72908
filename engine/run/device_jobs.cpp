// Cuts work two ways: into pieces of so many jobs as fit the device, and a piece into launches short enough
// that no display's watchdog fires. Two pieces take turns, so that one is copied while the other is hashed.
#include "engine/run/device_jobs.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <numeric>
#include <optional>
#include <vector>

#include "engine/kernels/payback.hpp"
#include "engine/run/one_lane.hpp"
#include "runtime/locks.hpp"
#include "spec/tree.hpp"

namespace hashjit::engine {
namespace {

using codegen::Shape;

// A piece takes in the outputs of its last launch and gives the next, in which no job has more than `slice`
// iterations or blocks. A piece that is done gives none.
using DevicePiece = std::function<std::optional<Launch>(uint64_t slice)>;

// Where copying takes the time, smaller launches overlap more of it, and stay in the CPU's cache.
constexpr size_t bytes_for_a_copy = size_t{4} << 20;

size_t jobs_in_a_piece(const Device& device, const DeviceKernel& kernel, size_t count) {
  const spec::Spec& spec = kernel.spec;
  const size_t most_rounds = rounds_in_a_first_launch(device);  // which has one iteration of every job
  const size_t rounds = spec.rounds * codegen::block_count(spec, kernel.shape);
  const bool is_batch = kernel.shape.kind == Shape::Kind::batch;
  const size_t room = std::min(device.buffer_size(), is_batch ? bytes_for_a_copy : SIZE_MAX);
  const size_t bytes =
      std::max({spec.block_size(), spec.state_size(), codegen::regions_of(spec, kernel.shape).input.size});
  // A GPU takes as long for a few jobs as for thousands, so only jobs that fill it are halved.
  const size_t share = count >= device.jobs_to_fill() ? (count + 1) / 2 : count;
  return std::max<size_t>(1, std::min({share, most_rounds / rounds, room / bytes}));
}

// The slice that follows a launch whose kernel ran for `seconds`.
uint64_t slice_after(std::span<const uint32_t> counts, double seconds) {
  constexpr double longest = 1 << 20;
  if (counts.empty()) return 1;
  const double growth = growth_after(seconds);
  return static_cast<uint64_t>(std::clamp(std::ceil(std::ranges::max(counts) * growth), 1.0, longest));
}

// `make_piece` gets the first and the number of a piece's jobs.
void run_pieces(const Call& call, const DeviceKernel& kernel, size_t count,
                const std::function<DevicePiece(size_t first, size_t count)>& make_piece) {
  struct Turn {
    DevicePiece piece;
    Launch launch;
    FinishLaunch finish;
  };
  std::deque<Turn> turns;
  const auto go_on = [&](DevicePiece piece, uint64_t slice) {
    if (const std::optional<Launch> launch = piece(slice))
      turns.push_back({std::move(piece), *launch, kernel.start(*launch)});
  };
  const size_t most = jobs_in_a_piece(*call.hasher().settings().device, kernel, count);
  for (size_t first = 0; first < count || !turns.empty();) {
    if (first < count && turns.size() < 2) {
      go_on(make_piece(first, std::min(most, count - first)), 1);
      first += most;
      continue;
    }
    Turn turn = std::move(turns.front());
    turns.pop_front();
    const double seconds = turn.finish();
    const std::span counts = turn.launch.counts;
    call.count(counts.empty() ? turn.launch.jobs
                              : std::accumulate(counts.begin(), counts.end(), uint64_t{0}));
    go_on(std::move(turn.piece), slice_after(counts, seconds));
  }
}

// Ended chains leave the next launch, so the others stay packed together.
class ChainPiece {
 public:
  ChainPiece(const DeviceKernel& kernel, const Chains& chains, size_t first, size_t count)
      : chains_(chains), regions_(codegen::regions_of(kernel.spec, kernel.shape)), counts_(count) {
    const size_t size = regions_.output.size, input_size = regions_.input.size;
    const JobInputs jobs = chains.inputs.from(first, input_size);
    values_.assign(chains.values + first * size, chains.values + (first + count) * size);
    inputs_.assign(jobs.inputs, jobs.inputs + count * input_size);
    if (jobs.counters != nullptr) counters_.resize(count);
    for (size_t index = first; index < first + count; ++index) running_.push_back({index, 0});
  }

  std::optional<Launch> operator()(uint64_t slice) {
    const size_t size = regions_.output.size, input_size = regions_.input.size;
    size_t kept = 0;
    for (size_t job = 0; job < running_.size(); ++job) {
      const size_t index = running_[job].index;
      const uint64_t done = running_[job].done + counts_[job], left = chains_.iterations[index] - done;
      if (left == 0) std::memcpy(chains_.values + index * size, &values_[job * size], size);
      if ((chains_.is_wanted && !chains_.is_wanted(index, left == 0)) || left == 0) continue;
      if (kept != job) {
        std::copy_n(values_.data() + job * size, size, values_.data() + kept * size);
        std::copy_n(inputs_.data() + job * input_size, input_size, inputs_.data() + kept * input_size);
      }
      if (!counters_.empty()) counters_[kept] = chains_.inputs.counters[index] + done;
      counts_[kept] = static_cast<uint32_t>(std::min(left, slice));
      running_[kept++] = {index, done};
    }
    running_.resize(kept);
    if (chains_.after_asking) chains_.after_asking();
    if (kept == 0) return std::nullopt;
    return Launch{.jobs = kept,
                  .states = {chains_.inputs.midstates, regions_.state.size},
                  .inputs = {inputs_.data(), kept * input_size},
                  .counters = {counters_.data(), std::min(kept, counters_.size())},
                  .counts = {counts_.data(), kept},
                  .outputs = {values_.data(), kept * size}};
  }

 private:
  struct Running {
    size_t index;
    uint64_t done;  // before the last launch
  };

  const Chains& chains_;
  codegen::Regions regions_;
  std::vector<Running> running_;
  std::vector<uint8_t> values_, inputs_;
  std::vector<uint64_t> counters_;
  std::vector<uint32_t> counts_;
};

// Messages of any one size, on the `blocks` kernel: each launch takes the same stretch of every padded
// message.
class MessagePiece {
 public:
  MessagePiece(const Hasher& hasher, const DeviceKernel& kernel, const uint8_t* data, size_t size,
               size_t count, uint8_t* out)
      : hasher_(hasher), kernel_(kernel), data_(data), size_(size), count_(count), out_(out) {
    const uint8_t* const iv = hasher.iv().data();
    for (size_t job = 0; job < count; ++job) states_.insert(states_.end(), iv, iv + kernel.spec.state_size());
  }

  std::optional<Launch> operator()(uint64_t slice) {
    const size_t block = kernel_.spec.block_size();
    const size_t body = size_ - hasher_.mode().split(size_).rest;
    const size_t padded = hasher_.mode().padded_blocks(size_) * block;
    if (at_ == padded) {
      write_digests();
      return std::nullopt;
    }
    // In a mode that closes, the last block has a launch of its own.
    const size_t end = hasher_.mode().closes() && at_ < body ? body : padded;
    for (size_t job = 0; at_ == body && job < count_; ++job) closed(hasher_, state(job), size_, state(job));
    const size_t fitting = std::max<size_t>(1, hasher_.settings().device->buffer_size() / count_ / block);
    // The states travel with each launch, which 16 blocks repay.
    const size_t enough = std::max<size_t>(16, bytes_for_a_copy / count_ / block);
    const size_t blocks = std::min<uint64_t>({slice, (end - at_) / block, fitting, enough});
    const size_t stretch = blocks * block, from_body = at_ < body ? std::min(stretch, body - at_) : 0;
    inputs_.resize(count_ * stretch);
    for (size_t job = 0; job < count_; ++job) {
      const uint8_t* const message = data_ + job * size_;
      if (from_body != 0) std::memcpy(&inputs_[job * stretch], message + at_, from_body);
      if (from_body == stretch) continue;
      std::array<uint8_t, max_tail_size> tail;
      hasher_.tail_writer().write(message + body, size_ - body, size_, (padded - body) / block, tail.data());
      std::memcpy(&inputs_[job * stretch + from_body], &tail[at_ + from_body - body], stretch - from_body);
    }
    at_ += stretch;
    return launch_of(blocks);
  }

 private:
  uint8_t* state(size_t job) { return &states_[job * kernel_.spec.state_size()]; }

  Launch launch_of(size_t blocks) {
    counts_.assign(count_, static_cast<uint32_t>(blocks));
    return {count_, states_, inputs_, {}, counts_, states_, false};
  }

  void write_digests() {
    const spec::Spec& spec = kernel_.spec;
    std::vector<codegen::Lane> lanes(count_);
    for (size_t job = 0; job < count_; ++job) lanes[job].output = state(job);
    write_outputs(
        spec, digest_cut(spec), lanes, [&](size_t job) { return out_ + job * spec.digest_size(); },
        [&] {
          inputs_.assign(count_ * spec.block_size(), 0);
          kernel_.launch(launch_of(1));
        });
  }

  const Hasher& hasher_;
  const DeviceKernel& kernel_;
  const uint8_t* data_;
  size_t size_, count_, at_ = 0;
  uint8_t* out_;
  std::vector<uint8_t> states_, inputs_;
  std::vector<uint32_t> counts_;
};

// `make_piece` also gets the kernel, and the place for its piece's digests. None reaches `out` until nothing
// can fail.
template <class MakePiece>
void run_digests(const Call& call, const Shape& shape, size_t count, uint8_t* out,
                 const MakePiece& make_piece) {
  const runtime::NoCancellation no_cancellation;  // a driver waits in system calls
  const auto kernel = call.hasher().device_kernel(shape);
  const size_t size = kernel->spec.digest_size();
  const auto digests = std::make_unique_for_overwrite<uint8_t[]>(count * size);
  run_pieces(call, *kernel, count, [&](size_t first, size_t jobs) {
    return make_piece(*kernel, first, jobs, &digests[first * size]);
  });
  std::copy_n(digests.get(), count * size, out);
}

}  // namespace

// A slow GPU does this many in about 10 ms.
size_t rounds_in_a_first_launch(const Device& device) {
  return std::max(size_t{1} << 25, 1024 * device.jobs_to_fill());
}

double growth_after(double seconds) {
  constexpr double wanted_seconds = 0.05, most_growth = 4;
  return wanted_seconds / std::max(seconds, wanted_seconds / most_growth);
}

void chains_on_device(const Call& call, const Chains& chains) {
  const runtime::NoCancellation no_cancellation;
  const auto kernel = call.hasher().device_kernel(call.ladder().key().shape);
  run_pieces(call, *kernel, chains.count,
             [&](size_t first, size_t count) { return ChainPiece(*kernel, chains, first, count); });
}

void layout_on_device(const Call& call, const Shape& shape, const JobInputs& jobs, size_t count,
                      uint8_t* out) {
  const codegen::Regions regions = codegen::regions_of(call.hasher().spec(), shape);
  run_digests(call, shape, count, out,
              [&](const DeviceKernel&, size_t first, size_t piece, uint8_t* digests) {
                const JobInputs own = jobs.from(first, regions.input.size);
                std::optional launch = Launch{.jobs = piece,
                                              .states = {own.midstates, regions.state.size},
                                              .inputs = {own.inputs, piece * regions.input.size},
                                              .counters = {own.counters, own.counters != nullptr ? piece : 0},
                                              .outputs = {digests, piece * regions.output.size},
                                              .reads_outputs = false};
                return [launch](uint64_t /*slice*/) mutable { return std::exchange(launch, std::nullopt); };
              });
}

void fixed_on_device(const Call& call, const uint8_t* data, size_t size, size_t count, uint8_t* out) {
  const Hasher& hasher = call.hasher();
  if (spec::tree::is_needed(hasher.mode(), size, hasher.spec().digest_size()))
    codegen::require_unrollable(hasher.spec(), Shape::fixed(size), "a kernel on a device");
  if (count >= messages_to_repay_a_device && hasher.mode().padded_blocks(size) <= most_blocks_of_own_size)
    return layout_on_device(call, Shape::fixed(size), {.inputs = data}, count, out);
  run_digests(call, Shape::blocks(), count, out,
              [&](const DeviceKernel& kernel, size_t first, size_t piece, uint8_t* digests) {
                return MessagePiece(hasher, kernel, data + first * size, size, piece, digests);
              });
}

}  // namespace hashjit::engine
