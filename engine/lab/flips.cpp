// Compresses groups of samples on the widest `blocks` kernel, once for each input difference. The flips are
// summed in vertical counters: one byte for each output bit, sixteen to an addition.
#include "engine/lab/flips.hpp"

#include <fmt/format.h>

#include <cstring>
#include <mutex>

#include "codegen/compiled.hpp"
#include "engine/run/call.hpp"
#include "runtime/timer.hpp"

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

Chunk chunk_at(const std::vector<uint8_t>& states, size_t offset) {
  Chunk chunk;
  std::memcpy(&chunk, &states[offset], sizeof chunk);
  return chunk;
}

// One thread's buffers and counts.
class Counter {
 public:
  Counter(const Hasher& hasher, const Kernel& kernel, const Differences& differences)
      : spec_(hasher.spec()),
        kernel_(kernel),
        differences_(differences),
        blocks_(room * spec_.block_size()),
        cells_(differences.size() * spec_.digest_bits),
        pitch_(hasher.state_pitch()),
        outputs_(room * pitch_) {
    for (size_t i = 0; i < room; ++i)
      lanes_[i] = {hasher.iv().data(), block(i).data(), nullptr, &outputs_[i * pitch_]};
  }

  void count(uint64_t seed, JobRange samples) {
    size_ = samples.size();
    for (size_t i = 0; i < size_; ++i) sample_block(seed, samples.begin + i, block(i));
    compress();
    plain_ = outputs_;
    for (size_t row = 0; row < differences_.size(); ++row) {
      flip(differences_[row]);
      compress();
      flip(differences_[row]);
      tally(&cells_[row * spec_.digest_bits]);
    }
  }

  [[nodiscard]] const std::vector<uint32_t>& cells() const { return cells_; }
  [[nodiscard]] double speed() const { return speed_; }

 private:
  static constexpr size_t room = group_size + max_lanes;  // the last call's spare lanes run on

  std::span<uint8_t> block(size_t i) { return {&blocks_[i * spec_.block_size()], spec_.block_size()}; }

  void flip(const Difference& difference) {
    const size_t stride = spec_.block_size();
    for (const auto [offset, mask] : difference) {
      for (uint8_t *byte = &blocks_[offset], *end = byte + (size_ * stride); byte != end; byte += stride)
        *byte ^= mask;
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

  const spec::Spec& spec_;
  const Kernel& kernel_;
  const Differences& differences_;
  std::vector<uint8_t> blocks_;
  std::vector<uint32_t> cells_;
  size_t pitch_;  // of the states in the next two
  std::vector<uint8_t> plain_, outputs_;
  std::vector<codegen::Lane> lanes_ = std::vector<codegen::Lane>(room);
  size_t size_ = 0;
  double speed_ = 0;
};

}  // namespace

void sample_block(uint64_t seed, uint64_t sample, std::span<uint8_t> block) {
  constexpr uint64_t golden = 0x9e3779b97f4a7c15;
  constexpr size_t least_stride = 128;  // Published results depend on it.
  const uint64_t start = mix(seed) + (sample * std::max(least_stride, block.size()) * golden);
  for (size_t at = 0; at < block.size(); at += 8) {
    const uint64_t word = mix(start + ((at + 1) * golden));
    for (size_t i = 0; i < 8 && at + i < block.size(); ++i)
      block[at + i] = static_cast<uint8_t>(word >> (8 * i));
  }
}

Difference difference_of(std::span<const uint8_t> block) {
  Difference difference;
  for (size_t offset = 0; offset < block.size(); ++offset) {
    if (block[offset] != 0) difference.push_back({offset, block[offset]});
  }
  return difference;
}

Differences single_bits(size_t first, size_t end) {
  Differences differences;
  for (size_t bit = first; bit < end; ++bit)
    differences.emplace_back(1, ByteChange{bit / 8, static_cast<uint8_t>(0x80 >> (bit % 8))});
  return differences;
}

Flips count_flips(const Hasher& hasher, const Differences& differences, uint64_t samples, uint64_t seed,
                  const std::function<void(uint64_t)>& progress) {
  const spec::Spec& spec = hasher.spec();
  if (const size_t state_bits = spec.own_iv().size() * spec.word_bits; spec.digest_bits > state_bits) {
    throw codegen::Unsupported(fmt::format(
        "digest_bits: the avalanche test measures one compression, which gives at most {} bits", state_bits));
  }
  const auto compressions = static_cast<double>(samples * (differences.size() + 1));
  const Ladder& ladder = hasher.ladder(Hasher::Use::blocks);
  ladder.expect(compressions);
  const Kernel& kernel = ladder.for_jobs(group_size);
  const size_t groups = (samples + group_size - 1) / group_size;
  const size_t each_sample = differences.size() + 1;
  const Progress::Report report = [&](uint64_t done, uint64_t /*total*/) { progress(done / each_sample); };
  Progress watcher(report, 0);
  Call call(hasher, {.jobs = groups, .blocks = compressions, .progress = &watcher});
  call.set_grain(1);

  Flips flips{std::vector<uint32_t>(differences.size() * spec.digest_bits)};
  std::mutex merging;
  call.run([&] {
    Counter counter(hasher, kernel, differences);
    while (const JobRange group = call.take()) {
      const JobRange range = {group.begin * group_size, std::min(group.end * group_size, samples)};
      counter.count(seed, range);
      call.count(range.size() * each_sample);
    }
    const std::lock_guard lock(merging);
    std::ranges::transform(flips.cells, counter.cells(), flips.cells.begin(), std::plus());
    flips.speed = std::max(flips.speed, counter.speed());
  });
  watcher.report();
  return flips;
}

}  // namespace hashjit::engine
