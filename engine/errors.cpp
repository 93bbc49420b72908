// The checks of arguments that are too long to be inline.
#include "engine/errors.hpp"

#include <algorithm>
#include <string>

namespace hashjit::engine {

void refuse(const char* subject, const char* fault) {
  throw std::invalid_argument(std::string(subject) + " " + fault);
}

void Results::refuse_overlap(const char* input_name) const {
  refuse(name, (std::string("overlaps the ") + input_name).c_str());
}

double require_messages(const void* const* data, const size_t* sizes, size_t count, const char* name,
                        Results results) {
  require_array(data, count, sizeof *data, name);
  require_array(sizes, count, sizeof *sizes, "the array of sizes");
  results.require();
  results.require_apart(data, count * sizeof *data, "pointers");
  results.require_apart(sizes, count * sizeof *sizes, "sizes");
  uint64_t total = 0;
  for (size_t i = 0; i < count; ++i) {
    if (!fits_memory(data[i], sizes[i]) || results.lie_on(data[i], sizes[i])) [[unlikely]] {
      require_bytes(data[i], sizes[i], (name + ("[" + std::to_string(i)) + "]").c_str());
      results.refuse_overlap(name);
    }
    total = std::min(total + sizes[i], max_message_size);
  }
  return static_cast<double>(total);
}

}  // namespace hashjit::engine
