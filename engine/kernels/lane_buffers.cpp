// A region that moves on by itself needs all its iterations' room before the next lane's begins. In the
// others, neighbouring lanes lie one region apart.
#include "engine/kernels/lane_buffers.hpp"

#include <random>

#include "spec/portable.hpp"

namespace hashjit::engine {

uint64_t least_count(const spec::Spec& spec, const codegen::Shape& shape) {
  if (shape.kind != codegen::Shape::Kind::messages) return 1;
  return spec.mode().padded_blocks(0) + spec.mode().squeezes(spec.digest_size());
}

LaneBuffers::LaneBuffers(const spec::Spec& spec, const codegen::Shape& shape, size_t lane_count,
                         uint64_t count, bool spread)
    : regions_(codegen::regions_of(spec, shape)), lane_count_(lane_count), input_pitch_(regions_.input.size) {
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
  guarded_outputs = noisy_bytes(items(regions_.output) * regions_.output.size + 2 * margin);
  counters.resize(items(regions_.counter));
  // Each is about to carry, through a different number of bytes.
  for (size_t i = 0; i < counters.size(); ++i) counters[i] = noise() | ~uint64_t{0} >> 8 * (i % 8);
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

std::vector<codegen::Lane> LaneBuffers::lanes() {
  std::vector<codegen::Lane> lanes(lane_count_);
  for (size_t i = 0; i < lane_count_; ++i) {
    lanes[i] = {states.data() + i * regions_.state.size, inputs.data() + i * input_pitch_,
                ends_.empty() ? &counters[i] : ends_[i].as_counter(), &outputs()[i * regions_.output.size]};
  }
  return lanes;
}

}  // namespace hashjit::engine
