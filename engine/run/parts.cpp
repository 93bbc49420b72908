#include "engine/run/parts.hpp"

#include <algorithm>
#include <cstring>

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
  uintptr_t gaps = 0;
  for (size_t i = range.begin + 1; i < range.end; ++i) gaps |= address(i) - address(i - 1) - size;
  return gaps == 0;
}

// Copies from `width` bytes up to four times as many, in moves that may overlap.
template <size_t width>
void copy_in_four_moves(uint8_t* to, const uint8_t* from, size_t size) {
  const size_t second = size / (2 * width) * width, last = size - width;
  std::memcpy(to, from, width);
  std::memcpy(to + second, from + second, width);
  std::memcpy(to + last - second, from + last - second, width);
  std::memcpy(to + last, from + last, width);
}

}  // namespace

uint8_t* join_message(Parts parts, size_t index, uint8_t* to) {
  for (const hashjit_part& part : parts) to = std::copy_n(data_of(part, index), size_of(part, index), to);
  return to;
}

// A short piece of a column is copied with the bytes behind it, so that its size decides no branch. Those
// bytes are later pieces', and the next copy overwrites them.
size_t Joiner::join(Parts parts, JobRange range) {
  constexpr size_t stride = 32;
  if (!bytes_) bytes_.reset(new uint8_t[room + stride]);
  offsets_.resize(std::min(range.size(), room) + 1);
  uint8_t* const bytes = bytes_.get();
  size_t count = 0;
  for (size_t used = 0; count + 1 < offsets_.size(); offsets_[++count] = used) {
    const size_t index = range.begin + count;
    for (const hashjit_part& part : parts) {
      const uint8_t* const piece = data_of(part, index);
      const size_t size = size_of(part, index);
      if (size > room - used) {
        most_used_ = room;
        return count;
      }
      if (part.offsets != nullptr && size <= stride &&
          part.offsets[range.end] - part.offsets[index] >= stride) {
        std::memcpy(bytes + used, piece, stride);
      } else if (size > 64) {
        std::memcpy(bytes + used, piece, size);
      } else if (size > 16) {
        copy_in_four_moves<16>(bytes + used, piece, size);
      } else if (size >= 4) {
        copy_in_four_moves<4>(bytes + used, piece, size);
      } else if (size != 0) {
        copy_in_four_moves<1>(bytes + used, piece, size);
      }
      used += size;
    }
  }
  most_used_ = std::max<size_t>(most_used_, offsets_[count]);
  return count;
}

size_t SizedKernels::stack(size_t count) const {
  const size_t size = ladder->key().shape.input_size();
  return std::min(std::min(count, gathering_size) * size, gathering_size) + 2 * sizeof(LaneTable<>);
}

void SizedKernels::run(const uint8_t* midstates, Parts parts, JobRange range, uint8_t* out) const {
  const size_t size = ladder->key().shape.input_size(), digest_size = ladder->key().spec.digest_size();
  const bool gathers = !lie_back_to_back(parts, range, size) || data_of(parts[0], range.begin) == out;
  size_t most = range.size();
  if (gathers && most * size > gathering_size) {
    most = gathering_size / size;
    most -= most % std::min(most, widest->lanes());
  }
  // A keyed call wipes its frames, so a few messages get a small one.
  auto* const gathered = static_cast<uint8_t*>(__builtin_alloca_with_align(gathers ? most * size : 1, 512));
  for (size_t count = 0; range; range.begin += count, out += count * digest_size) {
    count = std::min(range.size(), most);
    uint8_t* place = gathered;
    for (const hashjit_part& part : gathers ? parts : Parts{}) {
      const size_t own = size_of(part, range.begin);
      if (own != 0)
        copy_to_lanes(place, size, count, own, [&](size_t i) { return data_of(part, range.begin + i); });
      place += own;
    }
    run_batch(*ladder, *widest, {midstates, gathers ? gathered : data_of(parts[0], range.begin)}, count, out);
  }
}

}  // namespace hashjit::engine
