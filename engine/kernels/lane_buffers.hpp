// Arguments for a trial call of any kernel, sized from its shape's regions alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "codegen/shape.hpp"

namespace hashjit::engine {

// The fewest iterations that a kernel of the shape can be called for.
uint64_t least_count(const spec::Spec& spec, const codegen::Shape& shape);

// The buffers hold bytes without a pattern, which differ in every lane and are the same on every run.
class LaneBuffers {
 public:
  // There is room for `count` iterations. Lanes lie back to back, unless `spread` keeps long inputs an odd
  // number of cache lines apart, so that a timing doesn't suffer from their sharing the cache's sets.
  // `spread` also gives all messages the longest size.
  LaneBuffers(const spec::Spec& spec, const codegen::Shape& shape, size_t lane_count, uint64_t count,
              bool spread = false);

  [[nodiscard]] std::vector<codegen::Lane> lanes();
  [[nodiscard]] std::span<uint8_t> outputs() {
    return {guarded_outputs.data() + margin, guarded_outputs.size() - 2 * margin};
  }

  static constexpr size_t margin = 64;
  std::vector<uint8_t> states, inputs;
  std::vector<uint64_t> counters;
  std::vector<uint8_t> guarded_outputs;  // a margin at each end shows a store that strays

 private:
  void spell_counters();
  void plant_hits(const spec::Spec& spec, const codegen::Shape& shape);

  codegen::Regions regions_;
  std::vector<codegen::MessageEnd> ends_;  // empty unless the shape is `messages`
  size_t lane_count_, input_pitch_, output_pitch_;
};

}  // namespace hashjit::engine
