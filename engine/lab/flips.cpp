// Compresses groups of samples on the widest `blocks` kernel, once for each input difference. The flips are
// summed in vertical counters: one byte for each output bit, sixteen to an addition.
#include "engine/lab/flips.hpp"

#include <fmt/format.h>

#include <cstring>
#include <mutex>

#include "codegen/compiled.hpp"
#include "engine/run/call.hpp"
#include "runtime/timer.hpp"
#include "spec/words.hpp"

namespace hashjit::engine {
namespace {

// Few enough for a byte to count, and a multiple of the usual lane counts.
constexpr size_t group_size = 240;

using Chunk [[gnu::vector_size(16)]] = uint8_t;

// SplitMix64's output function.
uint64_t mix(uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

uint64_t word_at(const uint8_t* bytes) { return spec::load_word<uint64_t>(false, bytes); }

Chunk chunk_at(const std::vector<uint8_t>& states, size_t offset) {
  Chunk chunk;
  std::memcpy(&chunk, &states[offset], sizeof chunk);
  return chunk;
}

// One thread's buffers and counts.
class Counter {
 public:
  Counter(const Hasher& hasher, const Kernel& kernel, const Trial& trial)
      : spec_(hasher.spec()),
        kernel_(kernel),
        trial_(trial),
        stride_(trial.input.size()),
        inputs_(room * stride_),
        cells_(trial.differences.size() * spec_.digest_bits),
        pitch_(hasher.state_pitch()),
        outputs_(room * pitch_) {
    for (size_t i = 0; i < room; ++i) {
      uint8_t* const block = &inputs_[i * stride_];
      std::ranges::copy(trial.input, block);
      lanes_[i] = {block + spec_.block_size(), block, nullptr, &outputs_[i * pitch_]};
    }
  }

  [[gnu::flatten]] void count(uint64_t seed, JobRange samples) {
    size_ = samples.size();
    for (size_t i = 0; i < size_; ++i)
      sample_block(seed, samples.begin + i, {&inputs_[i * stride_], trial_.random_size});
    compress();
    plain_ = outputs_;
    for (size_t row = 0; row < trial_.differences.size(); ++row) {
      flip(trial_.differences[row]);
      compress();
      flip(trial_.differences[row]);
      tally(&cells_[row * spec_.digest_bits]);
    }
    if (!trial_.expected.empty()) count_matches();
  }

  [[nodiscard]] const std::vector<uint32_t>& cells() const { return cells_; }
  [[nodiscard]] double speed() const { return speed_; }
  [[nodiscard]] uint64_t matches() const { return matches_; }

 private:
  static constexpr size_t room = group_size + max_lanes;  // the last call's spare lanes run on

  void flip(const Difference& difference) {
    const size_t stride = stride_;
    for (const auto [offset, mask] : difference) {
#pragma GCC unroll 4
      for (uint8_t *at = &inputs_[offset], *end = at + (size_ * stride); at != end; at += stride)
        spec::store_word(false, word_at(at) ^ mask, at);
    }
  }

  // The fastest pass is the one that nothing interrupted.
  void compress() {
    const runtime::Timer timer;
    for (size_t i = 0; i < size_; i += kernel_.lanes()) kernel_(&lanes_[i], 1);
    if (const double seconds = timer.seconds(); seconds > 0)
      speed_ = std::max(speed_, static_cast<double>(size_) / seconds);
  }

  void tally(uint32_t* row) const {
    for (size_t offset = 0; offset < spec_.digest_size(); offset += sizeof(Chunk)) {
      Chunk sums[8] = {};  // for each bit of a byte, the top one first
      for (size_t i = 0; i < size_; ++i) {
        Chunk changed = chunk_at(plain_, (i * pitch_) + offset) ^ chunk_at(outputs_, (i * pitch_) + offset);
#pragma GCC unroll 8
        for (Chunk& sum : sums) {
          sum -= reinterpret_cast<Chunk>(changed > 127);
          changed += changed;
        }
      }
      const size_t bits = std::min(8 * sizeof(Chunk), spec_.digest_bits - (8 * offset));
      for (size_t bit = 0; bit < bits; ++bit) row[(8 * offset) + bit] += sums[bit % 8][bit / 8];
    }
  }

  void count_matches() {
    std::array<uint64_t, group_size> misses{};
    for (size_t offset = 0; offset < trial_.expected.size(); offset += sizeof(uint64_t)) {
      const uint64_t expected = word_at(&trial_.expected[offset]), mask = word_at(&trial_.mask[offset]);
      for (size_t i = 0, at = offset; i < size_; ++i, at += pitch_)
        misses[i] |= (word_at(&plain_[at]) ^ word_at(&outputs_[at]) ^ expected) & mask;
    }
    matches_ += std::count(misses.begin(), misses.begin() + size_, 0);
  }

  const spec::Spec& spec_;
  const Kernel& kernel_;
  const Trial& trial_;
  size_t stride_;  // of the inputs
  std::vector<uint8_t> inputs_;
  std::vector<uint32_t> cells_;
  size_t pitch_;  // of the states in the next two
  std::vector<uint8_t> plain_, outputs_;
  std::vector<codegen::Lane> lanes_ = std::vector<codegen::Lane>(room);
  size_t size_ = 0;
  double speed_ = 0;
  uint64_t matches_ = 0;
};

}  // namespace

void sample_block(uint64_t seed, uint64_t sample, std::span<uint8_t> block) {
  constexpr uint64_t golden = 0x9e3779b97f4a7c15;
  constexpr size_t least_stride = 128;  // Published results depend on it.
  const uint64_t start = mix(seed) + (sample * std::max(least_stride, block.size()) * golden);
  const size_t whole = block.size() / 8 * 8;
#pragma GCC unroll 2
  for (size_t at = 0; at < whole; at += 8)
    spec::store_word(false, mix(start + ((at + 1) * golden)), &block[at]);
  for (size_t at = whole; at < block.size(); ++at)
    block[at] = static_cast<uint8_t>(mix(start + ((whole + 1) * golden)) >> (8 * (at - whole)));
}

Difference difference_of(std::span<const uint8_t> input) {
  Difference difference;
  for (size_t offset = 0; offset < input.size(); offset += sizeof(uint64_t)) {
    uint64_t mask = 0;
    std::memcpy(&mask, &input[offset], std::min(sizeof mask, input.size() - offset));
    if (mask != 0) difference.push_back({offset, mask});
  }
  return difference;
}

Differences single_bits(size_t first, size_t end) {
  Differences differences;
  for (size_t bit = first; bit < end; ++bit) differences.push_back({{bit / 8, uint64_t{0x80} >> (bit % 8)}});
  return differences;
}

Flips count_flips(const Hasher& hasher, const Trial& trial, uint64_t samples, uint64_t seed,
                  const std::function<void(uint64_t)>& progress) {
  const spec::Spec& spec = hasher.spec();
  if (const size_t state_bits = spec.own_iv().size() * spec.word_bits; spec.digest_bits > state_bits) {
    throw codegen::Unsupported(fmt::format(
        "digest_bits: the avalanche test measures one compression, which gives at most {} bits", state_bits));
  }
  const size_t each_sample = trial.differences.size() + 1;
  const auto compressions = static_cast<double>(samples * each_sample);
  const Ladder& ladder = hasher.ladder(Hasher::Use::blocks);
  ladder.expect(compressions);
  const Kernel& kernel = ladder.for_jobs(group_size);
  const size_t groups = (samples + group_size - 1) / group_size;
  const Progress::Report report = [&](uint64_t done, uint64_t /*total*/) { progress(done / each_sample); };
  Progress watcher(report, 0);
  Call call(hasher, {.jobs = groups, .blocks = compressions, .progress = &watcher});
  call.set_grain(1);

  Flips flips{std::vector<uint32_t>(trial.differences.size() * spec.digest_bits)};
  std::mutex merging;
  call.run([&] {
    Counter counter(hasher, kernel, trial);
    while (const JobRange group = call.take()) {
      const JobRange range = {group.begin * group_size, std::min<uint64_t>(group.end * group_size, samples)};
      counter.count(seed, range);
      call.count(range.size() * each_sample);
    }
    const std::lock_guard lock(merging);
    std::ranges::transform(flips.cells, counter.cells(), flips.cells.begin(), std::plus());
    flips.speed = std::max(flips.speed, counter.speed());
    flips.matches += counter.matches();
  });
  watcher.report();
  return flips;
}

}  // namespace hashjit::engine
