// The checks of a batch's arguments.
#include <fmt/format.h>

#include "engine/uses/batch.hpp"

namespace hashjit::engine {
namespace {

// From the start of the first of `count` items to the end of the last.
inline size_t require_span(const void* first, size_t count, size_t size, size_t stride, const char* name) {
  size_t span = 0;
  if (size == 0) return span;
  if (__builtin_mul_overflow(count - 1, stride, &span) || __builtin_add_overflow(span, size, &span))
    span = SIZE_MAX;
  require_bytes(first, span, name);
  return span;
}

Extent require_packed(const hashjit_part& part, size_t count, const Results& results) {
  const uint64_t* const offsets = part.offsets;
  require_array(offsets, count, sizeof *offsets, "offsets");
  // Where no offset has its top bit, the difference of two that fall has it.
  uint64_t any_offset = offsets[0], any_size = 0, all_sizes = UINT64_MAX;
  for (size_t i = 0; i < count; ++i) {
    const uint64_t size = offsets[i + 1] - offsets[i];
    any_offset |= offsets[i + 1], any_size |= size, all_sizes &= size;
  }
  for (size_t i = 0; (any_offset | any_size) >> 63 != 0 && i < count; ++i) {
    if (offsets[i + 1] >= offsets[i]) continue;
    throw std::invalid_argument(fmt::format("the offsets fall: number {} is {}, and the one before it is {}",
                                            i + 1, offsets[i + 1], offsets[i]));
  }
  require_bytes(part.data, offsets[count], "data");
  const size_t bytes = offsets[count] - offsets[0];
  results.require_apart(static_cast<const uint8_t*>(part.data) + offsets[0], bytes, "data");
  results.require_apart(offsets, (count + 1) * sizeof *offsets, "offsets");
  return {static_cast<double>(bytes), any_size, any_size == all_sizes};
}

// Whether pieces and results are separate fields of the same records.
bool lie_side_by_side(const hashjit_part& part, const hashjit_output& out) {
  if (part.stride != out.stride) return false;
  const auto piece = reinterpret_cast<uintptr_t>(part.data), result = reinterpret_cast<uintptr_t>(out.data);
  const size_t gap = (result % out.stride + out.stride - piece % out.stride) % out.stride;
  return gap >= part.size && gap + (out.size << out.hex) <= out.stride;
}

Extent require_strided(const Batch& batch, const hashjit_part& part, const Results& results) {
  const size_t span = require_span(part.data, batch.count, part.size, part.stride, "data");
  if (results.lie_on(part.data, span) && !lie_side_by_side(part, batch.out)) {
    if (!batch.is_dense()) results.refuse_overlap("data");
    if (!batch.is_in_place()) refuse("out", "overlaps the data without starting where it does");
    if (batch.out.stride > part.size) refuse("out", "can't replace messages that are shorter than a digest");
  }
  return {static_cast<double>(batch.count) * static_cast<double>(part.size), part.size};
}

}  // namespace

Extent require_batch(const Batch& batch) {
  const hashjit_output& out = batch.out;
  const size_t span = require_span(out.data, batch.count, out.size << out.hex, out.stride, "out");
  // A lone message is read before its digest is written.
  const Results results =
      batch.count > 1 || out.size > spec::max_digest_size ? Results{out.data, 1, span} : Results{};
  if (batch.key != nullptr) results.require_apart(batch.key->data, batch.key->size, "key");
  results.require_apart(batch.parts.data(), batch.parts.size_bytes(), "parts");
  Extent all;
  for (const hashjit_part& part : batch.parts) {
    const Extent own = part.pointers != nullptr
                           ? require_messages(part.pointers, part.sizes, batch.count, "data", results)
                       : part.offsets != nullptr ? require_packed(part, batch.count, results)
                                                 : require_strided(batch, part, results);
    all = {all.bytes + own.bytes, std::min(all.size_bound + own.size_bound, max_message_size),
           all.is_uniform && own.is_uniform};
  }
  return all;
}

}  // namespace hashjit::engine
