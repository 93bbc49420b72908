// Waits for an atomic value to change, in the way that is safe on each system.
#pragma once

#include <atomic>
#include <cstdint>

namespace hashjit::runtime {

// Whoever changes the value calls its `notify_all`.
void wait_while_equal(const std::atomic<uint32_t>& value, uint32_t old);

}  // namespace hashjit::runtime
