// The checks of arguments that are too long to be inline.
#include "engine/errors.hpp"

#include <string>

namespace hashjit::engine {

void refuse(const char* subject, const char* fault) {
  throw std::invalid_argument(std::string(subject) + " " + fault);
}

void Results::refuse_overlap(const char* input_name) const {
  refuse(name, (std::string("overlaps the ") + input_name).c_str());
}

Extent require_messages(const void* const* data, const size_t* sizes, size_t count, const char* name,
                        Results results) {
  require_array(data, count, sizeof *data, name);
  require_array(sizes, count, sizeof *sizes, "the array of sizes");
  results.require();
  results.require_apart(data, count * sizeof *data, "pointers");
  results.require_apart(sizes, count * sizeof *sizes, "sizes");
  // Any doubt sets a top bit: a null or huge address, or a message that starts before the results end and
  // ends after they start. The loop has no comparison, so that any CPU runs it in vectors.
  const auto first = reinterpret_cast<uintptr_t>(results.data), last = first + results.count * results.size;
  uint64_t total = 0, any_bits = 0, all_bits = UINT64_MAX, doubts = first | last;
  for (size_t i = 0; i < count; ++i) {
    const auto address = reinterpret_cast<uintptr_t>(data[i]);
    doubts |= (address - 1) | ((address - last) & (first - address - sizes[i]));
    total += sizes[i], any_bits |= sizes[i], all_bits &= sizes[i];
  }
  const bool is_plain = doubts >> 63 == 0 && any_bits <= UINT32_MAX;
  for (size_t i = 0; !is_plain && i < count; ++i) {
    if (fits_memory(data[i], sizes[i]) && !results.lie_on(data[i], sizes[i])) continue;
    require_bytes(data[i], sizes[i], (name + ("[" + std::to_string(i)) + "]").c_str());
    results.refuse_overlap(name);
  }
  return {static_cast<double>(total), any_bits, any_bits == all_bits};
}

}  // namespace hashjit::engine
