// Probes malloc.
#include "runtime/memory.hpp"

#include <cstdlib>
#include <exception>

namespace hashjit::runtime {

bool has_memory(size_t bytes) {
  void* volatile const probe = std::malloc(bytes);  // volatile, or the compiler assumes success
  const bool had = probe != nullptr;
  std::free(probe);
  return had;
}

bool prepare_to_throw() {
  constexpr size_t ample = 4096;
  if (!has_memory(ample)) return false;
  // Asking touches the storage. The answer is kept, or the compiler would drop the call.
  [[maybe_unused]] volatile const int in_flight = std::uncaught_exceptions();
  return true;
}

}  // namespace hashjit::runtime
