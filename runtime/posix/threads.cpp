// Cancelling, waiting and forking.
#include <pthread.h>

#include "runtime/locks.hpp"
#include "runtime/waiting.hpp"

namespace hashjit::runtime {

NoCancellation::NoCancellation() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
NoCancellation::~NoCancellation() { pthread_setcancelstate(before_, nullptr); }

// Only glibc unwinds a cancelled thread. Elsewhere its stack would vanish under the helpers that use it.
void NoCancellation::lifted_for(const std::function<void()>& callback) const {
#ifdef __GLIBC__
  const NoCancellation again;  // its end puts back the state of now, whatever is thrown
  pthread_setcancelstate(before_, nullptr);
#endif
  callback();
}

void wait_while_equal(const std::atomic<uint32_t>& value, uint32_t old) { value.wait(old); }

bool call_around_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  return pthread_atfork(before, in_parent, in_child) == 0;
}

}  // namespace hashjit::runtime
