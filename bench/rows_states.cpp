// Many states at once: raw blocks, the outputs of streams, and a differential's pairs.
#include <hashjit/lab.hpp>

#include "bench/jobs.hpp"
#include "engine/lab/flips.hpp"
#include "engine/uses/status.hpp"

namespace hashjit::bench {
namespace {

// The widest kernel on long runs of blocks, so that loading and storing its states counts for nothing.
Entry bare_kernel(const Hash& hash, double blocks) {
  constexpr size_t blocks_each = 63;
  const engine::Hasher& hasher = *hash.handle()->hasher;
  const engine::Kernel& kernel = hasher.ladder(engine::Hasher::Use::blocks).for_jobs(engine::max_lanes);
  const auto states = std::make_shared<std::vector<engine::State>>(kernel.lanes());
  std::vector<codegen::Lane> lanes;
  for (engine::State& state : *states)
    lanes.push_back({state.data(), input() + lanes.size() * hash.block_size(), nullptr, state.data()});
  const auto job = [hash, states, lanes, &kernel](uint8_t*) { kernel(lanes.data(), blocks_each); };
  return {"bare kernel", Role::floor, job, {}, blocks / static_cast<double>(lanes.size() * blocks_each)};
}

Job compressions(const Hash& hash, size_t count, size_t blocks_each, bool together) {
  return [=, size = hash.state_size(), step = blocks_each * hash.block_size()](uint8_t* out) {
    std::copy_n(input(), count * size, out);
    if (together) return hash.compress_many({out, count * size}, {input(), count * step});
    for (size_t i = 0; i < count; ++i)
      detail::check(hashjit_compress(hash.handle(), out + i * size, size, input() + i * step, blocks_each));
  };
}

// Each stream starts again, with a seed of 34 bytes as ML-KEM's have.
Job squeezes(const Hash& hash, size_t count, size_t size, bool together) {
  const auto streams = std::make_shared<std::vector<Stream>>(count, hash.stream());
  std::vector<Stream*> all;
  for (Stream& stream : *streams) all.push_back(&stream);
  return [streams, all, count, size, together](uint8_t* out) {
    for (size_t i = 0; i < count; ++i) {
      all[i]->reset();
      all[i]->update({input() + i, 34});
      if (!together) all[i]->squeeze({out + i * size, size});
    }
    if (together) Stream::squeeze_many(all, {out, count * size});
  };
}

Row states_row(const std::string& spec, const std::string& work, size_t blocks, size_t output_size,
               const std::function<Job(const Hash&, bool together)>& job) {
  const Hash hash = eager(spec);
  return {.group = "states",
          .name = spec + ", " + work,
          .unit = "block",
          .units = static_cast<double>(blocks),
          .output_size = output_size,
          .expected = job(portable(spec), false),
          .entries = {{"hashjit", Role::subject, job(hash, true)},
                      {"a loop of single calls", Role::rival, job(hash, false)},
                      bare_kernel(hash, static_cast<double>(blocks))}};
}

Row compress_row(const std::string& spec, size_t count, size_t each) {
  const std::string work = "compress " + std::to_string(count) + " states by " +
                           (each == 1 ? "a block" : std::to_string(each) + " blocks");
  return states_row(
      spec, work, count * each, count * portable(spec).state_size(),
      [=](const Hash& hash, bool together) { return compressions(hash, count, each, together); });
}

Row squeeze_row(const std::string& spec, size_t count, size_t each) {
  const size_t size = each * portable(spec).block_size();
  const std::string work = "squeeze " + std::to_string(count) + " streams of " + size_text(size);
  return states_row(spec, work, count * each, count * size,
                    [=](const Hash& hash, bool together) { return squeezes(hash, count, size, together); });
}

// Den Boer and Bosselaers' differential for MD5: the top bit of each word of a random state, and a collision.
Row differential_row() {
  constexpr size_t pairs = 1 << 15, block_size = 64, state_size = 16;
  const std::string spec = "md5,rounds=8";
  Sweep sweep = {.first_rounds = 8, .samples = pairs, .random_states = true, .expected = Bytes(state_size)};
  for (size_t i = 0; i < state_size; ++i) sweep.state_difference.push_back(i % 4 == 3 ? 0x80 : 0);
  const auto job = [=](const Hash& hash, bool together) -> Job {
    return [=](uint8_t* out) {
      uint64_t matches = together ? avalanche(spec, sweep, {.compile = "eager"}).counts[0].matches : 0;
      for (size_t pair = 0; pair < pairs && !together; ++pair) {
        std::array<uint8_t, block_size + state_size> sample;
        std::array<uint8_t, state_size> other;
        engine::sample_block(0, pair, sample);
        const std::span state = std::span(sample).last(state_size);
        std::ranges::transform(state, sweep.state_difference, other.begin(), std::bit_xor());
        for (uint8_t* const each : {state.data(), other.data()})
          detail::check(hashjit_compress(hash.handle(), each, state_size, sample.data(), 1));
        matches += std::ranges::equal(state, other) ? 1 : 0;
      }
      std::memcpy(out, &matches, sizeof matches);
    };
  };
  Row row = states_row(spec, "a differential from random states", 2 * pairs, sizeof(uint64_t), job);
  row.unit = "pair";
  row.units = pairs;
  return row;
}

}  // namespace

void add_state_rows(Rows& rows) {
  for (const char* spec : {"sha256", "sha3-256", "blake3"}) {
    for (const size_t each : {1, 4}) rows.push_back(compress_row(spec, 960, each));
  }
  rows.push_back(compress_row("sha256", 4, 4));
  rows.push_back(squeeze_row("shake128", 4, 3));
  rows.push_back(squeeze_row("shake128", 48, 24));
  rows.push_back(squeeze_row("ascon-xof128", 64, 128));
  rows.push_back(squeeze_row("blake3", 64, 3));
  rows.push_back(squeeze_row("blake3", 16, 64));
  rows.push_back(differential_row());
}

}  // namespace hashjit::bench
