// The locks, and what `fork` does with each.
#include "runtime/locks.hpp"

#include <pthread.h>

namespace hashjit::runtime {
namespace {

constinit std::mutex process_mutex;
// Each ForkDelay is a reader, and `fork` is the writer, which goes ahead of later readers, or it could
// starve.
constexpr pthread_rwlock_t open_gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
pthread_rwlock_t fork_gate = open_gate;
// One more in each child than in its parent.
constinit std::atomic<uint32_t> generation = 1;

// The slow wait comes first, so that other threads aren't kept from the short lock meanwhile.
void before_fork() {
  pthread_rwlock_wrlock(&fork_gate);
  process_mutex.lock();
}

void after_fork_in_parent() {
  process_mutex.unlock();
  pthread_rwlock_unlock(&fork_gate);
}

// The gate knows its writer by a thread id that the child doesn't have, so it is made anew.
void after_fork_in_child() {
  process_mutex.unlock();
  fork_gate = open_gate;
  ++generation;
}

[[maybe_unused]] const int fork_handlers =
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);

}  // namespace

NoCancellation::NoCancellation() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
NoCancellation::~NoCancellation() { pthread_setcancelstate(before_, nullptr); }

void NoCancellation::lifted_for(const std::function<void()>& callback) const {
  const NoCancellation again;  // its end puts back the state of now, whatever is thrown
  pthread_setcancelstate(before_, nullptr);
  callback();
}

ProcessLock::ProcessLock() { process_mutex.lock(); }
ProcessLock::~ProcessLock() { process_mutex.unlock(); }

ForkDelay::ForkDelay() { pthread_rwlock_rdlock(&fork_gate); }
ForkDelay::~ForkDelay() { pthread_rwlock_unlock(&fork_gate); }

void SlowLock::lock() {
  const uint32_t now = generation.load();
  while (held_in_.exchange(now) == now) held_in_.wait(now);
}

void SlowLock::unlock() {
  held_in_.store(0);
  held_in_.notify_all();
}

bool call_in_forked_children(void (*handler)()) { return pthread_atfork(nullptr, nullptr, handler) == 0; }

}  // namespace hashjit::runtime
