// The environment, exceptions and threads.
#include "runtime/process.hpp"

#include <windows.h>

#include <filesystem>

#include "runtime/locks.hpp"
#include "runtime/waiting.hpp"
#include "runtime/windows/utf16.hpp"

namespace hashjit::runtime {
namespace {

// The cache, and a thread that got no core in time, outlive FreeLibrary.
HMODULE own_module = nullptr;
[[maybe_unused]] const BOOL is_pinned =
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       reinterpret_cast<LPCWSTR>(&own_module), &own_module);

}  // namespace

// The C library's own copy of the environment misses what a program with another C library sets.
std::string environment_variable(const char* name) {
  const std::wstring wide_name = to_utf16(name);
  std::wstring value(GetEnvironmentVariableW(wide_name.c_str(), nullptr, 0), 0);
  const DWORD size =
      GetEnvironmentVariableW(wide_name.c_str(), value.data(), static_cast<DWORD>(value.size()));
  return size < value.size() ? from_utf16({value.data(), size}) : "";
}

std::string cache_folder() {
  std::string named = environment_variable("XDG_CACHE_HOME");
  return std::filesystem::path(to_utf16(named)).has_root_directory() ? named
                                                                     : environment_variable("LOCALAPPDATA");
}

size_t signal_frame_size() { return 5120; }  // enough for a CONTEXT with AVX-512's registers
std::span<char> signal_stack() { return {}; }

// Without a futex, GCC 12's `atomic::wait` can miss its waking, and then sleeps for ever.
void wait_while_equal(const std::atomic<uint32_t>& value, uint32_t old) {
  while (value == old) Sleep(1);
}

// Windows neither cancels threads nor forks.
NoCancellation::NoCancellation() = default;
NoCancellation::~NoCancellation() = default;
void NoCancellation::lifted_for(const std::function<void()>& callback) const { callback(); }
bool call_around_fork(void (* /*before*/)(), void (* /*in_parent*/)(), void (* /*in_child*/)()) {
  return true;
}

}  // namespace hashjit::runtime
