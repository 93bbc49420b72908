#include "tests/embedding/traces.hpp"

#include <doctest/doctest.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "runtime/traces.hpp"

namespace hashjit::test {
namespace {

enum class Stage : uint8_t { working, idle, interrupted, dismissed };
std::atomic<Stage> stage;

}  // namespace

// The thread spins once its work is done, so that nothing covers the traces. A signal then makes the kernel
// write its registers to its stack.
bool first_run_leaves_traces(std::function<void()> work, const std::vector<Bytes>& secrets) {
  Bytes stack(size_t{1} << 18);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  std::signal(SIGUSR1, [](int) { stage = Stage::interrupted; });
  stage = Stage::working;
  // A new thread inherits its maker's registers.
  runtime::wipe_traces(0);
  pthread_t thread{};
  const auto body = [](void* argument) -> void* {
    (*static_cast<std::function<void()>*>(argument))();
    for (stage = Stage::idle; stage != Stage::dismissed;) {
    }
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, body, &work) == 0);
  while (stage != Stage::idle) usleep(100);
  const bool on_stack = holds_any(stack, secrets);
  pthread_kill(thread, SIGUSR1);
  while (stage != Stage::interrupted) usleep(100);
  const bool in_registers = holds_any(stack, secrets);
  stage = Stage::dismissed;
  pthread_join(thread, nullptr);
  return on_stack || in_registers;
}

}  // namespace hashjit::test
