#include "tests/embedding/traces.hpp"

#include <doctest/doctest.h>
#include <windows.h>

#include <atomic>
#include <thread>

#include "runtime/traces.hpp"

namespace hashjit::test {
namespace {

// The general registers, and as much of the vector registers as the system tells.
Bytes registers_of(HANDLE thread) {
  // NOLINTNEXTLINE(misc-redundant-expression): each of these flags has the bit for x86-64
  constexpr DWORD everything = CONTEXT_FULL | 0x40;  // with XSTATE
  Bytes memory(1 << 14);
  auto size = static_cast<DWORD>(memory.size());
  CONTEXT* context = nullptr;
  REQUIRE(InitializeContext(memory.data(), everything, &context, &size));
  SetXStateFeaturesMask(context, GetEnabledXStateFeatures());
  REQUIRE(GetThreadContext(thread, context));
  return memory;
}

}  // namespace

// The thread spins once its work is done, so that nothing covers the traces.
bool first_run_leaves_traces(std::function<void()> work, const std::vector<Bytes>& secrets) {
  std::atomic<const NT_TIB*> idle = nullptr;
  std::atomic<bool> is_dismissed = false;
  HANDLE handle = nullptr;
  runtime::wipe_traces(0);
  std::thread thread([&] {
    handle = OpenThread(THREAD_ALL_ACCESS, FALSE, GetCurrentThreadId());
    const auto* const own = reinterpret_cast<const NT_TIB*>(NtCurrentTeb());
    work();
    for (idle = own; !is_dismissed;) {
    }
  });
  while (idle == nullptr) Sleep(1);
  SuspendThread(handle);
  const Bytes registers = registers_of(handle);
  const auto* const top = static_cast<const uint8_t*>(idle.load()->StackBase);
  const Bytes stack(std::max(static_cast<const uint8_t*>(idle.load()->StackLimit), top - (1 << 17)), top);
  is_dismissed = true;
  ResumeThread(handle);
  thread.join();
  CloseHandle(handle);
  return holds_any(stack, secrets) || holds_any(registers, secrets);
}

}  // namespace hashjit::test
