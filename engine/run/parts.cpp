#include "engine/run/parts.hpp"

#include <algorithm>
#include <array>

#include "engine/kernels/lane_copies.hpp"
#include "engine/run/lanes.hpp"
#include "engine/run/uniform_batch.hpp"

namespace hashjit::engine {
namespace {

constexpr size_t gathering_size = 2 * max_lanes * usual_block_size;

// The messages have `size` bytes each.
bool lie_back_to_back(Parts parts, JobRange range, size_t size) {
  if (parts.size() != 1) return false;
  const hashjit_part& part = parts[0];
  if (part.pointers == nullptr) return part.offsets != nullptr || part.stride == size;
  const auto address = [&](size_t i) { return reinterpret_cast<uintptr_t>(part.pointers[i]); };
  size_t end = range.begin + 1;
  while (end < range.end && address(end) == address(end - 1) + size) ++end;
  return end == range.end;
}

}  // namespace

uint8_t* join_message(Parts parts, size_t index, uint8_t* to) {
  for (const hashjit_part& part : parts) to = std::copy_n(data_of(part, index), size_of(part, index), to);
  return to;
}

size_t Joiner::join(Parts parts, JobRange range) {
  offsets_.assign(1, 0);
  for (size_t i = range.begin; i < range.end; ++i) {
    const size_t total = offsets_.back() + message_size(parts, i);
    if (total > room) break;
    offsets_.push_back(total);
  }
  bytes_.resize(std::max<size_t>(bytes_.size(), offsets_.back()));
  uint8_t* end = bytes_.data();
  for (size_t i = 0; i + 1 < offsets_.size(); ++i) end = join_message(parts, range.begin + i, end);
  return offsets_.size() - 1;
}

constinit const size_t SizedKernels::stack = gathering_size + 2 * sizeof(LaneTable<>);

void SizedKernels::run(const uint8_t* midstates, Parts parts, JobRange range, uint8_t* out) const {
  const size_t size = ladder->key().shape.input_size(), digest_size = ladder->key().spec.digest_size();
  alignas(64) std::array<uint8_t, gathering_size> gathered;
  const bool gathers = !lie_back_to_back(parts, range, size) || data_of(parts[0], range.begin) == out;
  size_t most = range.size();
  if (gathers && most * size > gathered.size()) {
    most = gathered.size() / size;
    most -= most % std::min(most, widest->lanes());
  }
  for (size_t count = 0; range; range.begin += count, out += count * digest_size) {
    count = std::min(range.size(), most);
    uint8_t* place = gathered.data();
    for (const hashjit_part& part : gathers ? parts : Parts{}) {
      const size_t own = size_of(part, range.begin);
      if (own != 0)
        copy_to_lanes(place, size, count, own, [&](size_t i) { return data_of(part, range.begin + i); });
      place += own;
    }
    run_batch(*ladder, *widest, {midstates, gathers ? gathered.data() : data_of(parts[0], range.begin)},
              count, out);
  }
}

}  // namespace hashjit::engine
