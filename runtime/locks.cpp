// The locks, and what `fork` does with each.
#include "runtime/locks.hpp"

#include "runtime/lasting.hpp"
#include "runtime/waiting.hpp"

namespace hashjit::runtime {
namespace {

struct Mutexes {
  std::mutex process;
  std::mutex fork_gate;  // `fork` holds it while it waits for the delays, so that no new one can starve it.
};

// mingw's mutex has no constant initialiser, and a global's constructor might run too late.
Mutexes& mutexes() {
  static Lasting<Mutexes> lasting;
  return lasting.value;
}

constinit std::atomic<int> fork_delays = 0;
// One more in each child than in its parent.
constinit std::atomic<uint32_t> generation = 1;

// The slow wait comes first, so that other threads aren't kept from the short lock meanwhile.
void before_fork() {
  mutexes().fork_gate.lock();
  while (const int delays = fork_delays) fork_delays.wait(delays);
  mutexes().process.lock();
}

void after_fork() {
  mutexes().process.unlock();
  mutexes().fork_gate.unlock();
}

void after_fork_in_child() {
  after_fork();
  ++generation;
}

[[maybe_unused]] const bool fork_handlers = call_around_fork(before_fork, after_fork, after_fork_in_child);

}  // namespace

ProcessLock::ProcessLock() { mutexes().process.lock(); }
ProcessLock::~ProcessLock() { mutexes().process.unlock(); }

ForkDelay::ForkDelay() {
  const std::lock_guard passing(mutexes().fork_gate);
  ++fork_delays;
}

ForkDelay::~ForkDelay() {
  --fork_delays;
  fork_delays.notify_all();
}

void SlowLock::lock() {
  const uint32_t now = generation.load();
  while (held_in_.exchange(now) == now) wait_while_equal(held_in_, now);
}

void SlowLock::unlock() {
  held_in_.store(0);
  held_in_.notify_all();
}

}  // namespace hashjit::runtime
