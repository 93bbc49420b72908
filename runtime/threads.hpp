// Threads that live for one call, so that the library keeps none for `fork` to trip on.
#pragma once

#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "runtime/locks.hpp"
#include "runtime/quota.hpp"

namespace hashjit::runtime {

// The calling thread and its helpers. They start at once and wait, so that work can be shared out between the
// threads that there really are.
class Crew {
 public:
  // Tries for `wanted` threads in all. With fewer than `needed` it throws std::system_error.
  Crew(unsigned wanted, unsigned needed);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() { dismiss(); }

  [[nodiscard]] unsigned size() const { return static_cast<unsigned>(helpers_.size()) + 1; }

  // Runs `work` on every thread, once, but not on a helper that has got no core by the time that the caller's
  // own is done. The caller then waits for the others, and runs `while_waiting` every so often. The first
  // exception from either is thrown again after they have ended.
  void run(const std::function<void()>& work, const std::function<void()>& while_waiting);

  // On the calling thread, inside either of those.
  void call_back(const std::function<void()>& callback) const { no_cancellation_.lifted_for(callback); }

 private:
  struct Meeting;
  static void help(Meeting& meeting, unsigned number);
  void dismiss();

  NoCancellation no_cancellation_;    // Helpers use the caller's stack.
  std::shared_ptr<Meeting> meeting_;  // A late helper outlives the crew, and touches only this.
  std::vector<std::thread> helpers_;
};

}  // namespace hashjit::runtime
