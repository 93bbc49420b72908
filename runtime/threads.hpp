// Threads that live for one call, so that the library leaves none behind for `fork` or `dlclose` to trip on.
#pragma once

#include <functional>

namespace hashjit::runtime {

// The cores that this thread may run on.
unsigned core_count();

// Runs `work` on `threads` threads, the caller's among them. If one can't be started, this throws
// std::system_error and no work was begun. Once the caller's own work is done, it runs `while_waiting` every
// so often. The first exception from either is thrown again after every thread has ended.
void run_on_threads(unsigned threads, const std::function<void()>& work,
                    const std::function<void()>& while_waiting = {});

}  // namespace hashjit::runtime
