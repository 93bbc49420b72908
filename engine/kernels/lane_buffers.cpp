// A region that moves on by itself needs all its iterations' room before the next lane's begins. In the
// others, neighbouring lanes lie one region apart.
#include "engine/kernels/lane_buffers.hpp"

#include <algorithm>
#include <bit>
#include <random>
#include <utility>

#include "engine/kernels/providers/portable.hpp"

namespace hashjit::engine {

uint64_t least_count(const spec::Spec& spec, const codegen::Shape& shape) {
  if (shape.kind != codegen::Shape::Kind::messages) return 1;
  return spec.mode().padded_blocks(0) + spec.mode().squeezes(spec.digest_size());
}

LaneBuffers::LaneBuffers(const spec::Spec& spec, const codegen::Shape& shape, size_t lane_count,
                         uint64_t count, bool spread)
    : regions_(codegen::regions_of(spec, shape)),
      lane_count_(lane_count),
      input_pitch_(regions_.input.size),
      output_pitch_(regions_.output.size * (regions_.output.step == codegen::Region::Step::own ? count : 1)) {
  using Step = codegen::Region::Step;
  constexpr size_t cache_line = 64;
  if (regions_.input.step == Step::own) input_pitch_ = (input_pitch_ * count) | (spread ? cache_line : 0);
  const auto items = [&](const codegen::Region& region) {
    return lane_count * (region.step == Step::shared ? count : 1);
  };

  std::linear_congruential_engine<uint64_t, 6364136223846793005, 1442695040888963407, 0> noise;
  const auto noisy_bytes = [&](size_t size) {
    std::vector<uint8_t> bytes(size);
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(noise() >> 56);
    return bytes;
  };
  states = noisy_bytes(items(regions_.state) * regions_.state.size);
  inputs = noisy_bytes(items(regions_.input) * input_pitch_);
  guarded_outputs = noisy_bytes(items(regions_.output) * output_pitch_ + 2 * margin);
  counters.resize(items(regions_.counter));
  // Each counter is about to carry, through a different number of bytes.
  for (size_t i = 0; i < counters.size(); ++i) counters[i] = noise() | ~uint64_t{0} >> 8 * (i % 8);
  if (shape.has_decimal()) spell_counters();
  if (shape.kind == codegen::Shape::Kind::search) plant_hits(spec, shape);
  if (regions_.end_marker) {
    // The first message is the longest that the count allows, and the others end anywhere before that.
    const size_t room = spec.mode().room(count - spec.mode().squeezes(regions_.output.size));
    for (size_t i = 0; i < lane_count; ++i) {
      const uint64_t size = i == 0 || spread ? room - 1 : (noise() >> 32) % room;
      ends_.push_back({std::min(size, codegen::MessageEnd::max_size), noise() >> 16});
    }
  }
  if (shape.kind != codegen::Shape::Kind::pbkdf2) return;
  // PBKDF2's output starts with a digest, whose spare bits are zero.
  for (const codegen::Lane& lane : lanes()) lane.output[spec.digest_size() - 1] &= spec.last_digest_mask();
}

// Each decimal counter is about to carry, through one to three digits.
void LaneBuffers::spell_counters() {
  using codegen::Counter;
  for (uint64_t value : std::exchange(counters, {})) {
    value += Counter::highest_with(3 - counters.size() % 3) - value % Counter::decimal_lap;
    const auto words =
        std::bit_cast<std::array<uint64_t, sizeof(Counter) / sizeof value>>(Counter::spelt(value));
    counters.insert(counters.end(), words.begin(), words.end());
  }
}

// Without a hit, a wrong digest would give the same result as the right one. So one of each lane's first
// three counters is made a hit.
void LaneBuffers::plant_hits(const spec::Spec& spec, const codegen::Shape& shape) {
  const codegen::Shape batch = {codegen::Shape::Kind::batch, shape.messages};
  std::array<uint8_t, spec::max_digest_size> digest;
  for (size_t i = 0; const codegen::Lane& lane : lanes()) {
    const uint64_t counter = *lane.counter + ++i % 3;
    const codegen::Lane job = {lane.state, lane.input, &counter, digest.data()};
    run_portably(spec, batch, &job, 1, 1);
    std::copy_n(&digest[shape.compared_from], shape.compared_size,
                &inputs[i * input_pitch_ - shape.compared_size]);
  }
}

std::vector<codegen::Lane> LaneBuffers::lanes() {
  const size_t counter_words = regions_.counter.size / sizeof(uint64_t);
  std::vector<codegen::Lane> lanes(lane_count_);
  for (size_t i = 0; i < lane_count_; ++i) {
    lanes[i] = {states.data() + i * regions_.state.size, inputs.data() + i * input_pitch_,
                ends_.empty() ? &counters[i * counter_words] : ends_[i].as_counter(),
                &outputs()[i * output_pitch_]};
  }
  return lanes;
}

}  // namespace hashjit::engine
